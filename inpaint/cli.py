"""The command line: thin commands over the API."""

import argparse
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .errors import InpaintError
from .tasks import TASKS
from .tasks.options import Choice, Flag, Number, Option, Point, Points
from .training.commands import add_training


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
            else "A photo, or a folder of photos."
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
    add_training(commands)
    return parser


def _repair(args: argparse.Namespace) -> int:
    task = TASKS[args.command]
    options = task.checked(vars(args))
    from .batch import Batch  # imports torch

    batch, failed = Batch(task, args.inputs, args.out, args.mask, args.save_masks, args.overwrite), False
    for outcome in batch.run(options):
        if isinstance(outcome, InpaintError):
            failed = True
            print(f"error: {outcome}", file=sys.stderr)
        else:
            print(outcome, flush=True)
    return int(failed)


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
