"""Fills holes of any size: the SIN at a size where the hole is small, then texture from the photo."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from . import run
from .memory import tile_side
from .progress import Progress
from .regions import (
    Box,
    busy_tiles,
    depth,
    floats,
    groups,
    grown,
    integers,
    is_grey,
    placed,
    reduced,
    resized,
    resized_mask,
    widened,
    within,
)
from .texture import textured

PATCH_RADIUS = 26  # of the hole where patch matching starts; smaller borrows coarser texture too
BLOCK = 512  # the most that is filled at once, at the SIN's size


def _radius(hole: np.ndarray) -> float:
    factor = max(1, min(hole.shape) // 512)
    return min(float(depth(resized_mask(hole, reduced(hole.shape, factor))).max()) * factor, max(hole.shape))


def _factor(radius: float, most: int) -> int:
    """The power of two that shrinks `radius` to at most `most`."""
    return int(2 ** np.ceil(np.log2(max(radius / most, 1))))


def _guide(image: np.ndarray, hole: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The SIN sees edges best at full size, and the far side of a hole at half."""
    distance, half = depth(hole), reduced(hole.shape, 2)
    small, small_hole = resized(image, half), resized_mask(hole, half, 0)
    layout = run.layout(small, small_hole)
    filled = run.filler(image, hole, layout)
    if distance.max() > 8:
        # Mirrored, so that its errors differ from the first pass's.
        far = resized(run.filler(small[:, ::-1], small_hole[:, ::-1], layout[:, ::-1])[:, ::-1], hole.shape)
        filled += (far - filled) * (distance / 20).clip(0, 0.5)[..., None]
    return filled, layout


@dataclass(frozen=True)
class Painter:
    """A network that fills holes."""

    paint: Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]  # from image and hole to fill and layout
    radius: int  # of the widest hole that it is given, in pixels
    plain: int  # a hole with no greater radius needs no more texture than it draws


SIN = Painter(_guide, radius=64, plain=3)


def _filled(photo: np.ndarray, hole: np.ndarray, factor: int, radius: float, painter: Painter) -> np.ndarray:
    height, width = hole.shape
    coarse = _factor(radius, PATCH_RADIUS)
    padding = (0, -height % coarse), (0, -width % coarse)
    photo, hole = np.pad(photo, (*padding, (0, 0)), "edge"), np.pad(hole, padding, "edge")
    photo[hole] = 0
    shape = reduced(hole.shape, factor)
    small, small_hole = floats(resized(photo, shape)), resized_mask(hole, shape, 0)
    guide, layout = painter.paint(small, small_hole)
    if radius <= painter.plain:
        return integers(guide[:height, :width], photo.dtype)
    return textured(photo, hole, guide, layout, coarse)[:height, :width]


def _jobs(hole: np.ndarray, most: int) -> Iterator[tuple[float, int, Box, np.ndarray]]:
    """The radius, shrink factor, box and mask of each piece that is filled at once."""
    for region in groups(hole, 32):
        mask, radius = region.mask, _radius(region.mask)
        factor = _factor(radius, most)
        if factor > 1:  # strokes that leave a large hole are filled at their own, finer size
            thick = mask & widened(depth(mask) > radius / 3, int(radius * 0.55))
            if thick.any():
                yield from ((r, f, placed(box, region.box), part) for r, f, box, part in _jobs(mask & ~thick, most))
                mask = thick
        for block in busy_tiles(mask, tile_side(BLOCK) * factor):
            yield radius, factor, placed(block, region.box), mask[block]


def fill(
    photo: np.ndarray, hole: np.ndarray, progress: Progress, void: np.ndarray | None, painter: Painter = SIN
) -> None:
    """Repaints `hole` in place. `void` marks other pixels that say nothing, such as transparent ones."""
    unknown = hole.copy() if void is None else hole | void
    # Thin damage goes first, so that it does not stand between a large hole and its texture.
    for radius, factor, box, mask in progress.over(sorted(_jobs(hole, painter.radius), key=lambda job: job[0])):
        window = grown(box, int(np.clip(24 + 3 * radius / factor, 32, 160)) * factor, hole.shape)
        filled = _filled(photo[window], unknown[window], factor, radius, painter)
        filled = filled[..., 1:2] if is_grey(photo[window], ~unknown[window]) else filled
        np.copyto(photo[box], filled[within(box, window)], where=mask[..., None])
        unknown[box] &= ~mask
