"""What all recipes share."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ...engine.device import device, precision
from ..portraits import Portraits
from ..samples import Sample, Samples
from ..settings import Settings
from ..supply import Batch, Kind, Orders, Supply, collated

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
    network: str
    needs: tuple[str, ...] = ()  # the folders that it must be given besides the photos
    remembers: tuple[str, ...] = ()  # the attributes that a checkpoint keeps
    partners: tuple[str, ...] = ()  # networks that learn along with the main one
    helpers: tuple[str, ...] = ()  # frozen networks that `loss` runs
    switches: tuple[str, ...] = ()  # the parts that `--without` can take out
    # (crop side, batch size), in turn. Small crops teach most per second; large ones teach context.
    shapes: tuple[tuple[int, int], ...]
    large: tuple[int, int] | None = None  # the one shape on CUDA, which such small batches would leave idle

    def __init__(self, samples: Samples, settings: Settings, modules: dict[str, nn.Module]) -> None:
        """`modules` has the main network first."""
        self.samples, self.rng, self.settings, self.device = samples, samples.rng, settings, device()
        self.modules, self.progress = modules, 0.0
        self.supply = Supply(samples, settings)
        self.net = self.fast(next(iter(modules.values())))
        self.others = [self.fast(modules[name]) for name in self.partners]
        self.frozen = [self.fast(modules[name]) for name in self.helpers]

    @staticmethod
    def critics(helpers: Mapping[str, nn.Module]) -> dict[str, nn.Module]:
        """Networks that learn along with the main one, and end with the run."""
        return {}

    def shape(self, step: int) -> tuple[int, int]:
        return self.large if self.large and self.device.type == "cuda" else self.shapes[step % len(self.shapes)]

    def uses(self, part: str) -> bool:
        return part not in self.settings.without

    def halved(self, net: Runner) -> Runner:
        return torch.autocast(self.device.type, torch.bfloat16, precision() == torch.bfloat16)(net)

    def fast(self, net: Runner) -> Runner:
        return self.halved(torch.compile(net, dynamic=False, disable=self.settings.eager))

    @functools.cached_property
    def portraits(self) -> Portraits:
        assert self.settings.faces, "see `needs`"
        return Portraits(self.settings.faces, self.rng)

    def show(self, *batches: Tensor) -> None:
        """The rows of the sample sheet: what goes in, what comes out, and what should."""
        self.sheet = [batch.detach() for batch in batches]

    def drawn(self, kind: Kind, orders: Orders) -> Batch:
        return self._placed(self.supply.batch(kind, orders))

    def stacked(self, samples: list[Sample]) -> Batch:
        return self._placed(collated(samples))

    def _placed(self, batch: Batch) -> Batch:
        """Images become (B, C, H, W) in [0, 1], and vectors (B, C, 1, 1)."""
        batch = {key: value.to(self.device, non_blocking=self.device.type == "cuda") for key, value in batch.items()}
        batch |= {key: value[..., None, None] for key, value in batch.items() if value.ndim == 2}
        return batch | {key: v.permute(0, 3, 1, 2) / 255 for key, v in batch.items() if v.dtype == torch.uint8}

    def loss(self, side: int, count: int) -> tuple[Tensor, Figures]:
        raise NotImplementedError
