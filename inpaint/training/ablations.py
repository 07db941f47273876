"""Table 3 of Wang et al.: trains the SIN without each of its parts, and scores it on held-out photos."""

import argparse
import json
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torchmetrics.functional.image import peak_signal_noise_ratio, structural_similarity_index_measure

from .losses import PATCH
from .recipes.filling import FillBlind
from .run import Run, train
from .settings import Settings
from .team import Team

SIDE, BATCH = 8 * PATCH, 16


@torch.no_grad()
def scored(settings: Settings, batches: int) -> dict[str, float]:
    """Every variant, of any seed, gets the same pictures."""
    run = Run(settings, Team())
    run.net.eval()
    recipe, rows = run.recipe, []
    assert isinstance(recipe, FillBlind)
    likeness = recipe.likeness
    for _ in range(batches):
        batch = recipe.batch(SIDE, BATCH)
        output, target = recipe.repaired(batch).clamp(0, 1), batch["target"]
        psnr = peak_signal_noise_ratio(output, target, 1.0, dim=(1, 2, 3))
        ssim = structural_similarity_index_measure(output, target, data_range=1.0)
        rows.append(torch.tensor([psnr, ssim, likeness.distances(*map(likeness.features, (output, target)))[-1]]))
    return dict(zip(("psnr", "ssim", "features"), np.mean(rows, 0, float).round(4).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("held_out", type=Path)
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--batches", type=int, default=12, help=f"Of {BATCH} held-out crops.")
    parser.add_argument(
        "--fresh", action="store_true", help="Start anew, not from the shipped SIN. Give it more steps."
    )
    parser.add_argument("--workers", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rows", nargs="+", choices=(rows := ("full", *FillBlind.switches)), default=rows)
    args = parser.parse_args()
    for row in args.rows:
        with tempfile.TemporaryDirectory() as out:
            without = () if row == "full" else (row,)
            settings = Settings("filler-blind", args.photos, Path(out), steps=args.steps, eager=True, without=without)
            train(replace(settings, fresh=args.fresh, seed=args.seed, workers=args.workers))
            scores = scored(replace(settings, photos=args.held_out), args.batches)
            print(json.dumps({"without": without} | scores), flush=True)


if __name__ == "__main__":
    main()
