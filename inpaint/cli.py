"""The command line: thin commands over the API."""

import argparse
import contextlib
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .errors import InpaintError
from .tasks import TASKS
from .tasks.options import Choice, Flag, Number, Option, Point, Points
from .training.commands import add_training

BAR = "{percentage:3.0f}%|{bar:20}| {elapsed}<{remaining} {desc}"


def _point(text: str) -> Point:
    try:
        x, y = map(float, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"must be X,Y, not {text}") from None
    return x, y


def _argument(option: Option) -> dict[str, Any]:
    stated = {"help": f"{option.help} Default: {option.default}."}
    match option:
        case Number():
            return {"type": float, **stated}
        case Choice():
            return {"type": type(option.default), "choices": option.values, **stated}
        case Flag():
            return {"action": "store_true"}
        case Points():
            return {"type": _point, "action": "append", "metavar": "X,Y"}
    return {}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("inpaint", description="Repairs photos without a drawn mask.")
    parser.set_defaults(run=_repair, mask=None, save_masks=None)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for task in TASKS.values():
        add = commands.add_parser(
            task.name, help=task.summary, description=f"{task.summary} {task.notice}"
        ).add_argument
        inputs = (
            "A video, a GIF, a photo, a folder of frames or of videos."
            if task.clips
            else "A photo, or a folder of photos, with its subfolders."
        )
        add("inputs", nargs="+", type=Path, metavar="INPUT", help=inputs)
        add("-o", "--out", required=True, help="A folder, or a file name when there is one input.")
        if task.mask:
            add("--mask", type=Path, help=f"{task.mask}, or a folder of them, matched by stem.")
            add("--save-masks", type=Path, metavar="FOLDER", help="Write the damage there: PNG, or MP4 for a clip.")
        for option in task.options:
            add(
                f"--{option.name.replace('_', '-')}",
                **{"default": option.default, "help": option.help} | _argument(option),
            )
        add("--overwrite", action="store_true", help="Replace files in the output folders; inputs are still kept.")
        add("--ray", metavar="ADDRESS", help="Run on this Ray cluster: host:port, or auto. Needs the ray extra.")
    commands.add_parser("serve", help="Opens the app in your browser.").set_defaults(run=_serve)
    add_training(commands)
    publishing = commands.add_parser("publish", help="Creates or updates a Hugging Face Space and its weights.")
    publishing.set_defaults(run=_publish)
    publishing.add_argument("repository", metavar="OWNER/NAME", help="Of both the model repository and the Space.")
    publishing.add_argument("--hardware", default="zero-a10g", help="Of a new Space. Default: ZeroGPU.")
    publishing.add_argument("--dry-run", action="store_true", help="List the files, and send nothing.")
    return parser


def _repair(args: argparse.Namespace) -> int:
    task = TASKS[args.command]
    options = task.checked(vars(args))
    from tqdm import tqdm

    from .batch import Batch, Done, workers_at  # imports torch

    batch, failed = Batch(task, args.inputs, args.out, args.mask, args.save_masks, args.overwrite), False
    results = sys.stdout
    with (
        contextlib.redirect_stdout(sys.stderr),  # Ray prints notices, which do not belong among the results
        workers_at(args.ray) as workers,
        tqdm(total=1, leave=False, disable=None, bar_format=BAR) as bar,
    ):

        def listener(share: float, label: str) -> None:
            bar.set_description_str(label, refresh=False)
            bar.update(share - bar.n)

        for outcome in batch.run(options, listener, workers):
            with bar.external_write_mode():
                if isinstance(outcome, Done):
                    print(f"{outcome.source} -> {outcome.result}: {outcome.summary}", file=results, flush=True)
                else:
                    failed = True
                    print(f"error: {outcome}", file=sys.stderr)
    return int(failed)


def _serve(_: argparse.Namespace) -> int:
    from .ui import build, launch

    launch(build(), open_browser=sys.stdout.isatty())
    return 0


def _publish(args: argparse.Namespace) -> int:
    from .publish import publish

    for line in publish(args.repository, args.hardware, args.dry_run):
        print(line, flush=True)
    return 0


def main(arguments: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(arguments)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that no half-written file stays
    try:
        return args.run(args)
    except InpaintError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
