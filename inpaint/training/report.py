"""A run's log, loss curves and sample sheet."""

from collections.abc import Sequence
from pathlib import Path

import torch
import torch.nn.functional as F
from matplotlib.figure import Figure
from PIL import Image
from torch import Tensor

Row = dict[str, float]  # a step's number, and the mean of each figure since the row before
COLUMNS = 8


def curves(rows: list[Row], path: Path) -> None:
    names = list(dict.fromkeys(name for row in rows for name in row if name != "step"))
    figure = Figure((7, 1.8 * len(names)), layout="constrained")
    for axes, name in zip(figure.subplots(len(names), sharex=True, squeeze=False)[:, 0], names, strict=True):
        axes.plot(*zip(*((row["step"], row[name]) for row in rows if name in row), strict=True), marker=".")
        axes.set_ylabel(name)
    figure.supxlabel("step")
    figure.savefig(path)


def sheet(batches: Sequence[Tensor], path: Path) -> None:
    """A row per batch of pictures or masks, all at the size of the largest."""
    size = max(batch.shape[2:] for batch in batches)
    rows = [F.interpolate(batch[:COLUMNS].float(), size).expand(-1, 3, -1, -1) for batch in batches]
    image = torch.cat([torch.cat(list(row), 2) for row in rows], 1).clamp(0, 1) * 255
    Image.fromarray(image.byte().permute(1, 2, 0).cpu().numpy()).save(path)
