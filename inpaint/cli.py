"""The command line: thin commands over the API."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from .errors import InpaintError
from .tasks import OPTION_HELP, SENSITIVITY, TASKS


def _share(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"must be from 0 to 1, not {text}")
    return float(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("inpaint", description="Repairs photos without a drawn mask.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for task in TASKS.values():
        add = commands.add_parser(
            task.name, help=task.summary, description=f"{task.summary} {task.notice}"
        ).add_argument
        add("inputs", nargs="+", type=Path, metavar="INPUT", help="A photo, or a folder of photos.")
        add("-o", "--out", required=True, help="A folder, or a file name when there is one photo.")
        add("--mask", type=Path, help="A mask to use in place of detection, or a folder of them, matched by stem.")
        add("--save-masks", type=Path, metavar="FOLDER", help="Write each photo's damage there, as PNG.")
        add("--sensitivity", type=_share, default=SENSITIVITY, help=OPTION_HELP["sensitivity"])
        add("--erase", action="store_true", help=OPTION_HELP["erase"])
        add("--overwrite", action="store_true", help="Replace files in the output folders; inputs are still kept.")
    return parser


def _repair(args: argparse.Namespace) -> int:
    from .batch import Batch

    batch, failed = Batch(args.inputs, args.out, args.mask, args.save_masks, args.overwrite), False
    for outcome in batch.run(TASKS[args.command], args.sensitivity, args.erase):
        if isinstance(outcome, InpaintError):
            failed = True
            print(f"error: {outcome}", file=sys.stderr)
        else:
            print(outcome, flush=True)
    return int(failed)


def main(arguments: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(arguments)
    try:
        return _repair(args)
    except InpaintError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
