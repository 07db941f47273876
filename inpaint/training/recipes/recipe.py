"""What all recipes share."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..samples import Sample, Samples

Figures = dict[str, Tensor]
Runner = Callable[..., Any]
COVERED = 0.2  # coverage from which a pixel counts as damaged


def dilate(mask: Tensor, radius: int) -> Tensor:
    side = 2 * radius + 1
    return F.max_pool2d(F.max_pool2d(mask, (1, side), 1, (0, radius)), (side, 1), 1, (radius, 0))


def per_sample(x: Tensor) -> Tensor:
    return x.sum((1, 2, 3))


class Recipe:
    rate: float
    helpers: tuple[str, ...] = ()  # frozen networks that `loss` runs
    # (crop side, batch size), in turn. Small crops teach most per second; large ones teach context.
    shapes: tuple[tuple[int, int], ...]

    def __init__(self, samples: Samples, device: torch.device, net: Runner, *helpers: Runner) -> None:
        self.samples, self.rng, self.device = samples, samples.rng, device
        self.net, self.frozen = net, helpers

    def stacked(self, samples: list[Sample]) -> dict[str, Tensor]:
        batch = {key: torch.from_numpy(np.stack([s[key] for s in samples])).to(self.device) for key in samples[0]}
        return {k: v.permute(0, 3, 1, 2) / 255 if v.ndim == 4 else v[..., None, None] for k, v in batch.items()}

    def loss(self, side: int, count: int) -> tuple[Tensor, Figures]:
        raise NotImplementedError
