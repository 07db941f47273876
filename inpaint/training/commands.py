"""The commands `train` and `evaluate`. They import torch only when they run."""

import argparse
import dataclasses
import json
import sys
from pathlib import Path
from typing import Any

from ..errors import require
from .settings import Settings


def _evaluate(args: argparse.Namespace) -> int:
    require("torchmetrics", extra="train")
    from .evaluate import evaluate

    evaluation = evaluate(args.results, args.truth, args.masks, args.detected, not args.quick)
    for name, cause in evaluation.missing.items():
        print(f"no {name}: {cause}", file=sys.stderr)
    table = {group: {name: round(x, 4) for name, x in row.items()} for group, row in evaluation.table().items()}
    print(json.dumps(table, indent=2))
    return 0


def _train(args: argparse.Namespace) -> int:
    require("matplotlib", extra="train")
    from .run import train

    if train(Settings(**{field.name: getattr(args, field.name) for field in dataclasses.fields(Settings)})):
        print(f"done; use the weights with INPAINT_WEIGHTS={args.out}")
        return 0
    print("stopped; the same command resumes the run", file=sys.stderr)
    return 130


def add_training(commands: Any) -> None:
    parser = commands.add_parser("train", help="Trains a network further on your photos.")
    parser.set_defaults(run=_train)
    add = parser.add_argument
    add("recipe", metavar="RECIPE", help="A network's name, such as detector, filler or upscaler.")
    add("--photos", type=Path, required=True, metavar="FOLDER", help="Undamaged photos; subfolders are searched.")
    add("-o", "--out", type=Path, default=Settings.out, help="A weights folder; a new one starts as a copy of ours.")
    add("--fonts", type=Path, metavar="FOLDER", help="Fonts in text/, cjk/, icons/ and emoji/, to make marks from.")
    add("--faces", type=Path, metavar="FOLDER", help="Portraits, for the face recipes.")
    add("--minutes", type=float, default=Settings.minutes, help="The time budget. Default: %(default)s.")
    add("--steps", type=int, help="A budget in steps, in place of minutes, which makes a run repeatable.")
    add("--rate", type=float, default=Settings.rate, help="Multiplies the learning rate.")
    add("--decay", type=float, default=Settings.decay, help="The final share of the run with a falling rate.")
    add("--seed", type=int, default=Settings.seed)
    add("--workers", type=int, default=0, help="Processes that draw samples, for a GPU. The run is not repeatable.")
    add("--fresh", action="store_true", help="Start from untrained weights, not from those in the folder.")
    add("--without", nargs="+", default=(), metavar="PART", help="Losses or inputs to leave out, such as semantic.")
    add("--eager", action="store_true", help="Skip compilation, which needs a C++ compiler.")
    add("--restart", action="store_true", help="Go on from an unfinished run's weights, without resuming it.")

    parser = commands.add_parser("evaluate", help="Scores a folder of results against the truth.")
    parser.set_defaults(run=_evaluate)
    add = parser.add_argument
    add("results", type=Path, metavar="RESULTS", help="A folder of repaired photos or clips.")
    add("--truth", type=Path, required=True, metavar="FOLDER", help="The undamaged ones, matched by stem.")
    add("--masks", type=Path, metavar="FOLDER", help="The true masks, for figures by mask ratio.")
    add("--detected", type=Path, metavar="FOLDER", help="The detected masks, hard or soft, for F1, AUC and MAE.")
    add("--quick", action="store_true", help="Skip LPIPS, FID and IS, which download networks.")
