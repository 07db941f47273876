"""Redraws a whole picture, at its size or larger, in tiles that leave no seam."""

import copy
import functools
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise, product

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..nets import STRIDE
from ..nets.blocks import box_blur
from . import run
from .memory import tile_side
from .progress import Progress
from .regions import Box, floats, grown, integers, is_grey, transparent, within
from .tuned import Tuned, network
from .weights import load_all

FADE = 4  # pixels over which a tile fades in, for models that look further than the margin


@dataclass(frozen=True)
class Step:
    """A network that redraws a batch of images, and how to tile for it. Both sizes are multiples of `STRIDE`."""

    net: Callable[[Tensor], Tensor]
    side: int
    margin: int


def _even_kept(image: Tensor, result: Tensor) -> Tensor:
    """Exactly even areas, such as a logo's white ground, keep their exact colour."""
    steps = F.pad(image.diff(dim=2), (0, 0, 0, 1)).abs() + F.pad(image.diff(dim=3), (0, 1)).abs()
    even = box_blur(steps.sum(1, keepdim=True), 2) == 0
    if not even.any():
        return result
    both = F.interpolate(torch.cat([image, even], 1), result.shape[2:], mode="bilinear")
    return torch.lerp(result, both[:, :3], both[:, 3:])


RESTORER = Step(lambda image: _even_kept(image, network("restorer")(image)), side=768, margin=64)


@functools.lru_cache(maxsize=2)
def _between(faithful: nn.Module, sharp: nn.Module, detail: float) -> Tuned:
    net = copy.deepcopy(faithful)
    for weight, other in zip(net.parameters(), sharp.parameters(), strict=True):
        weight.lerp_(other, detail)
    return Tuned(net)


def upscaler(detail: float) -> Step:
    net = _between(load_all()["upscaler"], load_all()["upscaler-sharp"], detail)
    return Step(lambda image: _even_kept(image, net(image)), side=384, margin=32)


def sparse_grid(scale: int) -> Step:
    """The paper's section 6.6.2: the pixels are set apart on a grid, and the SIN fills the gaps."""

    def net(image: Tensor) -> Tensor:
        # Resampled, since at an even scale no pixel of the result has the centre of one of the photo's.
        smooth = F.interpolate(image, scale_factor=float(scale), mode="bicubic")
        hole = torch.ones_like(smooth[:, :1])
        hole[..., scale // 2 :: scale, scale // 2 :: scale] = 0
        layout = network("layout")(smooth, torch.zeros_like(hole)).softmax(1)
        return torch.lerp(smooth, network("filler")(smooth, hole, layout), hole)

    return Step(net, side=128, margin=16)


def _tiles(shape: tuple[int, ...], side: int) -> list[Box]:
    """They start on the networks' own grid, so that striding meets the same pixels as in the whole picture."""
    cuts = [[*range(0, n, -(-n // (-(-n // side) * STRIDE)) * STRIDE), n] for n in shape[:2]]
    return [(slice(*rows), slice(*columns)) for rows, columns in product(*map(pairwise, cuts))]


def _scaled(box: Box, scale: int) -> Box:
    rows, columns = (slice(s.start * scale, s.stop * scale) for s in box)
    return rows, columns


@torch.inference_mode()
def _redrawn(image: np.ndarray, step: Step, scale: int, grey: bool) -> np.ndarray:
    """A network that enlarges by more than `scale` has its result shrunk to fit."""
    pixels = run.tensor(floats(image))
    result, size = step.net(pixels.expand(-1, 3, -1, -1)), [n * scale for n in pixels.shape[2:]]
    result = result.mean(1, keepdim=True) if grey else result
    if list(result.shape[2:]) != size:
        result = F.interpolate(result.cpu(), size, mode="bicubic", antialias=True)
    return run.array(result, (len(image) * scale, image.shape[1] * scale))


def applied(image: np.ndarray, step: Step, scale: int, progress: Progress) -> np.ndarray:
    """`image`, which has one channel or three, redrawn at `scale` times its size. Grey stays grey."""
    grey = is_grey(image)
    result = np.empty((len(image) * scale, image.shape[1] * scale, 1 if grey else 3), image.dtype)
    ramp = (np.arange(FADE * scale, dtype=np.float32) + 0.5) / (FADE * scale)
    for tile in progress.over(_tiles(image.shape, tile_side(step.side))):
        window = grown(tile, step.margin, image.shape)
        rows, columns = (slice(max(0, s.start - FADE), s.stop) for s in tile)
        box = _scaled((rows, columns), scale)
        new = _redrawn(image[window], step, scale, grey)[within(box, _scaled(window, scale))]
        for axis in (0, 1):
            if tile[axis].start:
                ours, earlier = (x.swapaxes(0, axis)[: len(ramp)] for x in (new, result[box]))
                ours += (floats(earlier) - ours) * (1 - ramp)[:, None, None]
        result[box] = integers(new, image.dtype)
    return result if result.shape[2] == image.shape[2] else cv2.cvtColor(result, cv2.COLOR_GRAY2RGB)


def bled(photo: np.ndarray, void: np.ndarray | None) -> np.ndarray:
    """`photo` with the nearest visible colour under transparent pixels. What hid there would show as a halo."""
    if void is None or void.all():
        return photo
    nearest = cv2.distanceTransformWithLabels(void.view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)[1]
    return photo[~void][nearest - 1]


def _enlarged_alpha(alpha: np.ndarray, scale: int, progress: Progress) -> np.ndarray:
    """Held between its neighbours' values, so that solid stays solid and clear stays clear."""
    size, around = (alpha.shape[1] * scale, len(alpha) * scale), np.ones((3, 3), np.uint8)
    low, high = (
        cv2.resize(f(alpha, around), size, interpolation=cv2.INTER_NEAREST_EXACT) for f in (cv2.erode, cv2.dilate)
    )
    return (
        low
        if np.array_equal(low, high)
        else applied(alpha[..., None], upscaler(0), scale, progress)[..., 0].clip(low, high)
    )


def enlarged(
    photo: np.ndarray, alpha: np.ndarray | None, step: Step, scale: int, progress: Progress
) -> tuple[np.ndarray, np.ndarray | None]:
    if alpha is None:
        return applied(photo, step, scale, progress), None
    photo = applied(bled(photo, transparent(alpha)), step, scale, progress.part(0, 0.5))
    return photo, _enlarged_alpha(alpha, scale, progress.part(0.5, 1))
