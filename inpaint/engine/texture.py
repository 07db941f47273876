"""Gives a smooth fill real texture, by matching patches from around the hole.

Patches stand on a grid, overlapping by half, and each holds an offset to its source. Offsets are
found by PatchMatch (Barnes et al. 2009) at the guide's size, and refined at each doubling. Colour
and structure stay the guide's: only detail that is finer than the guide comes from the patches.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .regions import blurred, busy_tiles, depth, enlarged, floats, integers, reduced, resized, resized_mask

STEP = 6  # between patches, which are twice as wide
MOST_PATCHES = 12_000  # beyond this, patches grow with the photo and keep their offsets
GUIDE_BLUR = 2.0  # the guide is trusted for detail coarser than this, in its own pixels
LIMIT = 4.0  # on borrowed detail, as a multiple of the roughness around the hole
RIM = 4  # pixels over which borrowed detail fades in
NEIGHBOURS = ((0, 1), (1, 0), (0, -1), (-1, 0))


@dataclass
class Field:
    """Patch (i, j) is centred on the corner of pixel (i * step, j * step)."""

    offsets: np.ndarray  # (rows, columns, 2)
    step: int

    def doubled(self) -> "Field":
        return Field((self.offsets * 2).repeat(2, 0).repeat(2, 1), self.step)

    def blend(self, source: np.ndarray, ys: np.ndarray, xs: np.ndarray) -> np.ndarray:
        """The values that the four patches over each of these pixels give it."""
        (height, width), total = source.shape[:2], np.zeros((len(ys), 3), np.float32)
        ramp = ((np.arange(self.step, dtype=np.float32) + 0.5) / self.step * 1.5 - 0.25).clip(0, 1)
        ramp = ramp * ramp * (3 - 2 * ramp)
        (rows, down), (columns, across) = np.divmod(ys, self.step), np.divmod(xs, self.step)
        for i, row_weight in enumerate((1 - ramp[down], ramp[down])):
            for j, column_weight in enumerate((1 - ramp[across], ramp[across])):
                dy, dx = self.offsets.reshape(-1, 2).take((rows + i) * self.offsets.shape[1] + columns + j, 0).T
                places = (ys + dy).clip(0, height - 1) * width + (xs + dx).clip(0, width - 1)
                total += (row_weight * column_weight)[:, None] * source.reshape(-1, 3).take(places, 0)
        return total

    def added(self, base: np.ndarray, detail: np.ndarray, hole: np.ndarray, limit: np.ndarray) -> np.ndarray:
        """`base`, plus the patches' `detail` in the hole. `limit` keeps a stray edge from showing as a ghost."""
        result, values = base.copy(), self.blend(detail, *np.nonzero(hole))
        result[hole] += _limited(values, resized(limit, hole.shape)[hole])
        return result


def _limited(detail: np.ndarray, limit: np.ndarray) -> np.ndarray:
    return detail / np.sqrt(1 + np.einsum("ij,ij->i", detail, detail) / (3 * limit**2 + 1e-9))[:, None]


class Matcher:
    """Improves the offsets of the patches that touch `hole`. Sources never overlap it."""

    def __init__(self, hole: np.ndarray, traits: np.ndarray) -> None:
        kernel = np.ones((2 * STEP, 2 * STEP), np.uint8)
        framed = np.pad(hole, (0, STEP + 1)).astype(np.uint8)
        self.cells = np.argwhere(
            cv2.dilate(framed, kernel)[::STEP, ::STEP][: -(-len(hole) // STEP) + 1, : -(-hole.shape[1] // STEP) + 1]
        )
        self.centres = self.cells * STEP
        self.barred = cv2.dilate(hole.astype(np.uint8), kernel, borderValue=1) > 0
        self.traits, self.rng = traits, np.random.default_rng(0)
        self.wanted = self._traits(self.centres)

    def _traits(self, places: np.ndarray) -> np.ndarray:
        y, x = (places * len(self.traits) // len(self.barred)).clip(0, np.subtract(self.traits.shape[:2], 1)).T
        return self.traits[y, x]

    @staticmethod
    def _reader(image: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        padded = np.pad(image, ((STEP, 2 * STEP), (STEP, 2 * STEP), (0, 0)), "edge")
        windows = sliding_window_view(padded.reshape(len(padded), -1), (2 * STEP, 6 * STEP))[:, ::3]
        return lambda centres: windows[centres[:, 0], centres[:, 1]].reshape(len(centres), -1)

    def _candidates(
        self, field: Field, current: np.ndarray, radii: tuple[int, ...]
    ) -> Iterator[tuple[np.ndarray, float]]:
        """Offsets to try, and a discount: a neighbour's offset joins without a seam."""
        for shift in NEIGHBOURS:
            yield field.offsets[*(self.cells + shift).clip(0, np.subtract(field.offsets.shape[:2], 1)).T], 0.85
        for radius in radii:
            yield current + self.rng.integers(-radius, radius + 1, current.shape), 1.0

    def start(self) -> Field:
        free = np.argwhere(~self.barred)
        field = Field(np.zeros((*(np.array(self.barred.shape) // STEP + 2), 2), np.int32), STEP)
        field.offsets[*self.cells.T] = free[self.rng.integers(len(free), size=len(self.cells))] - self.centres
        return field

    def improve(
        self, field: Field, target: np.ndarray, source: np.ndarray, radii: tuple[int, ...], rounds: int
    ) -> None:
        wanted, patches = self._reader(target)(self.centres), self._reader(source)

        def cost(offsets: np.ndarray, which: np.ndarray) -> np.ndarray:
            places = (self.centres[which] + offsets[which]).clip(0, np.subtract(self.barred.shape, 1))
            error = patches(places)
            error -= wanted[which]
            unlike = np.square(self._traits(places) - self.wanted[which]).sum(1)
            return np.einsum("ij,ij->i", error, error) / error.shape[1] + unlike + 1e3 * self.barred[*places.T]

        current = field.offsets[*self.cells.T]
        best = cost(current, np.arange(len(current)))
        for _ in range(rounds):
            for offsets, discount in self._candidates(field, current, radii):
                which = np.flatnonzero((offsets != current).any(1))
                if len(which):
                    costs = cost(offsets, which) * discount
                    better = costs < best[which]
                    best[which[better]], current[which[better]] = costs[better], offsets[which[better]]
                    field.offsets[*self.cells.T] = current


def _roughness(guide: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """The usual size of fine detail around each pixel, carried into the hole from its rim."""
    grey, known = cv2.cvtColor(guide, cv2.COLOR_RGB2GRAY), (depth(~hole) > 1.5).astype(np.float32)
    rough = np.sqrt(np.abs(grey - blurred(grey, 1.0))) * known  # the root keeps one edge from passing as texture
    total, weight = (blurred(x, 3) + 0.05 * blurred(x, 12) + 1e-4 * x.mean() for x in (rough, known))
    return np.square(total / (weight + 1e-9))


def _fade(hole: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Near the rim, the SIN's own detail is the better guess."""
    return resized(((depth(hole) - 1) / RIM).clip(0, 1), shape)


def textured(photo: np.ndarray, hole: np.ndarray, fill: np.ndarray, layout: np.ndarray, factor: int) -> np.ndarray:
    """`photo` with `hole` filled, by matching from 1/`factor` of its size upwards.

    `fill` is the SIN's, at that size or one of its doublings. Every size must divide evenly.
    """
    guide = resized(fill, reduced(photo.shape, factor))
    level_hole = resized_mask(hole, guide.shape, 0)
    roughness = _roughness(guide, level_hole)
    # Without roughness among the traits, a smooth guide would always choose the smoothest patches.
    traits = np.dstack([2.5 * roughness, 0.04 * resized(layout, guide.shape)])
    matcher, limit = Matcher(level_hole, traits), LIMIT * roughness
    if matcher.barred.mean() > 0.85 and len(guide) < len(fill):  # smaller patches fit between more holes
        return textured(photo, hole, fill, layout, factor // 2)
    if matcher.barred.mean() > 0.97:  # nothing to copy from
        return np.where(hole[..., None], resized(integers(fill, photo.dtype), photo.shape), photo)
    field, soft, detail = matcher.start(), blurred(guide, 1.5), guide - blurred(guide, GUIDE_BLUR)
    matcher.improve(field, soft, soft, (max(guide.shape), 48, 16, 6, 2), 5)
    for _ in range(2):
        matcher.improve(field, field.added(soft, detail, level_hole, 2 * limit), guide, (24, 6, 2, 1), 2)
    estimate = field.added(guide, detail, level_hole, limit * _fade(level_hole, limit.shape))
    while len(estimate) < len(fill) or (
        len(estimate) < len(photo) and 4 * len(matcher.cells) < MOST_PATCHES and estimate.size < 3e6
    ):
        shape = len(estimate) * 2, estimate.shape[1] * 2
        smooth, level_hole = resized(estimate, shape), resized_mask(hole, shape, 0)
        own = resized(fill, shape) - resized(resized(fill, estimate.shape), shape) if shape[0] <= len(fill) else 0
        base = np.where(level_hole[..., None], smooth + own, floats(resized(photo, shape)))
        bound = 2 * limit * (_fade(level_hole, limit.shape) if shape[0] <= len(fill) else 1)
        field, matcher = field.doubled(), Matcher(level_hole, traits)
        matcher.improve(field, field.added(base, base - smooth, level_hole, 2 * limit), base, (4, 1, 1), 2)
        estimate = field.added(base, base - smooth, level_hole, bound)
    return _full_size(photo, hole, field, integers(estimate, photo.dtype), 2 * limit)


def _full_size(
    photo: np.ndarray, hole: np.ndarray, field: Field, estimate: np.ndarray, limit: np.ndarray
) -> np.ndarray:
    """Adds all detail that is finer than `estimate`, in integers and a tile at a time to bound memory."""
    factor, peak = len(photo) // len(estimate), np.iinfo(photo.dtype).max
    smooth = resized(estimate, photo.shape)
    if factor > 1:
        field = Field(field.offsets * factor, field.step * factor)
        detail = np.subtract(photo, smooth, dtype=np.result_type(photo.dtype, np.int8))
        detail[hole] = 0
        for tile in busy_tiles(hole, 1024):
            ys, xs = np.nonzero(hole[tile])
            values = field.blend(detail, ys + tile[0].start, xs + tile[1].start) / peak
            values = _limited(values, enlarged(limit, len(photo) // len(limit), tile)[ys, xs])
            smooth[tile][ys, xs] = integers(floats(smooth[tile][ys, xs]) + values, photo.dtype)
    return np.where(hole[..., None], smooth, photo)
