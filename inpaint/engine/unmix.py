"""Lifts see-through marks off a photo, from the size where each was found up to full size."""

from collections.abc import Iterator

import numpy as np
import torch

from ..nets.unmixer import corrected
from . import run
from .consensus import consensus, possible, retraced, unlike, without_rim
from .detect import GAP, Level, certainty
from .memory import tile_side
from .progress import Progress
from .regions import (
    Box,
    blurred,
    bounds,
    busy_tiles,
    enlarged,
    enlarged_mask,
    floats,
    groups,
    grown,
    integers,
    is_grey,
    mean_depth,
    placed,
    resized_mask,
    widened,
    within,
)

TILE, MARGIN = 384, 24
REACH = 12  # how far from the mask a mark may turn out to lie
LEAP = 4  # how much a correction is best enlarged between two passes
SOLID = 1.6  # the log gain, an opacity of 0.8, from which too little of the photo is left to restore
SURE = 4.5  # the certainty at which a finding counts though it disagrees with the photo's main mark
BROAD = 3.0  # the strokes' mean depth, in pixels, from which a mark found at full size is pooled
ROUNDS = 2
# A *state* has five channels: a correction, and the chance of a mark.
CHANCE = 4


def _windows(work: np.ndarray) -> list[Box]:
    return [placed(tile, region.box) for region in groups(work, 8) for tile in busy_tiles(region.mask, tile_side(TILE))]


def _pass(
    image: np.ndarray, found: np.ndarray | None, earlier: np.ndarray | None, leap: int, progress: Progress
) -> Iterator[tuple[Box, Box, np.ndarray]]:
    """Each tile, a window around it, and the window's state. `earlier` is the state at a size `leap` times smaller."""
    work = np.zeros(image.shape[:2], bool) if found is None else found > 0.4
    if earlier is not None:
        work |= enlarged_mask(earlier[..., CHANCE] > 0.3, leap, image.shape)
    work = widened(work, REACH)
    for tile in progress.over(_windows(work)):
        window = grown(tile, MARGIN, image.shape)
        pixels = floats(image[window])
        state = np.zeros((*pixels.shape[:2], 5), np.float32) if earlier is None else enlarged(earlier, leap, window)
        chance = state[..., CHANCE] if found is None else np.maximum(state[..., CHANCE], found[window])
        # A better outline gives a better fit of the mark's colour, so new findings go round twice.
        for _ in range(ROUNDS if earlier is None else 1):
            correction, chance = run.unmixer(pixels, chance, state[..., :CHANCE])
            chance *= work[window]
        weight = (2 * blurred(widened(chance > 0.2, 3).astype(np.float32), 1) - 1).clip(0, 1)
        yield tile, window, np.dstack([correction, chance + 1e-6]) * weight[..., None]


def _agreed(image: np.ndarray, state: np.ndarray) -> np.ndarray | None:
    outline = state[..., CHANCE] > 0.5
    return consensus(image, outline, float(np.median(state[outline, 0]))) if outline.any() else None


def _snap(image: np.ndarray, state: np.ndarray, common: np.ndarray) -> np.ndarray:
    """Gives the inside of broad strokes the `common` correction, and returns the outline that shares it."""
    outline = state[..., CHANCE] > 0.5
    outline &= ~unlike(image, outline, state[..., :CHANCE], common)
    weight = blurred((~widened(~outline | ~possible(image, common), 2)).astype(np.float32), 0.7)
    state[..., :CHANCE] += (common - state[..., :CHANCE]) * weight[..., None]
    return outline


def _settled(image: np.ndarray, state: np.ndarray, common: np.ndarray) -> np.ndarray:
    """The state of a mark with the `common` correction."""
    chance = state[..., CHANCE]
    if chance.max() <= 0.5:
        return state
    box, outline = grown(bounds(chance > 0.5), 4 * MARGIN, chance.shape), np.zeros(chance.shape, bool)
    outline[box] = retraced(image[box], chance[box], common)
    outline[box] &= ~unlike(image[box], outline[box], state[box][..., :CHANCE], common)
    result = outline[..., None] * np.append(common, np.float32(1))
    # Along edges that it had right, the unmixer knows how much of each pixel is covered.
    rim = widened(outline, 1) & widened(~outline, 1) & ~widened(outline != (chance > 0.5), 1)
    result[rim] = state[rim]
    return result


def _applied(pixels: np.ndarray, state: np.ndarray, common: np.ndarray | None) -> np.ndarray:
    if common is not None:
        shared = _snap(pixels, state, common)
    image, correction = (torch.from_numpy(x).permute(2, 0, 1)[None] for x in (floats(pixels), state[..., :CHANCE]))
    result = corrected(image, correction)[0].permute(1, 2, 0).numpy()
    if common is not None:
        result = without_rim(floats(pixels), result, shared, common)
    return integers(result.mean(2, keepdims=True) if is_grey(pixels) else result, pixels.dtype)


def _lift(
    photo: np.ndarray,
    images: dict[int, np.ndarray],
    found: dict[int, np.ndarray],
    finest: int,
    pooled: bool,
    progress: Progress,
) -> tuple[np.ndarray, np.ndarray]:
    """With `pooled`, if most of the findings share a colour and an opacity, lifts only those."""
    outline, solid = np.zeros((2, *photo.shape[:2]), bool)
    if not found:
        return outline, solid
    factors = [max(found)]
    while (last := factors[-1]) > 1:  # a whole state is held at each, so none is larger than the SDN searched
        factors.append(1 if last == finest else max(finest, last // LEAP, *(f for f in found if f < last)))
    if pooled and factors == [1] and mean_depth(found[1] > 0.5) > BROAD:
        factors.append(1)  # pooling needs a first look, and thin strokes are better without it
    earlier, common, previous = None, None, factors[0]
    for factor, share in progress.part(0, 0.35).shares(factors[:-1]):
        state = np.zeros((*images[factor].shape[:2], 5), np.float32)
        for tile, window, part in _pass(images[factor], found.get(factor), earlier, previous // factor, share):
            state[tile] = part[within(tile, window)]
        if pooled and (agreed := _agreed(images[factor], state)) is not None:
            common = agreed
        earlier, previous = state if common is None else _settled(images[factor], state, common), factor
    if previous == 1 and common is None:  # the first look found nothing to pool
        earlier = None
    for tile, window, part in _pass(images[1], found.get(1), earlier, previous, progress.part(0.35, 1)):
        lifted, part = (x[within(tile, window)] for x in (_applied(images[1][window], part, common), part))
        np.copyto(photo[tile], lifted, where=part[..., CHANCE:] > 0)
        outline[tile] |= part[..., CHANCE] > 0.5
        solid[tile] |= part[..., 0] > SOLID
    return outline, solid


def _passed_over(found: dict[int, np.ndarray], outline: np.ndarray) -> dict[int, np.ndarray]:
    """Findings that are certain, yet no part of `outline`: marks of another colour."""
    rest: dict[int, np.ndarray] = {}
    for factor, chance in found.items():
        done = widened(resized_mask(outline, chance.shape, 0), 3)
        for region in groups(chance > 0.5, GAP):
            if done[region.box][region.mask].mean() < 0.3 and certainty(chance[region.box][region.mask]) > SURE:
                rest.setdefault(factor, np.zeros_like(chance))[region.box] = chance[region.box]
    return rest


def unmix(
    photo: np.ndarray, images: dict[int, np.ndarray], levels: list[Level], progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """Corrects `photo` in place; `images` is its pyramid, as it was.

    Returns the marks' outline, and the part of it that proved too solid to lift.
    """
    found = {level.factor: level.chance for level in levels if level.chance.max() > 0.5}
    finest = levels[0].factor
    outline, solid = _lift(photo, images, found, finest, True, progress.part(0, 0.9))
    others, others_solid = _lift(photo, images, _passed_over(found, outline), finest, False, progress.part(0.9, 1))
    outline, solid = outline | others, solid | others_solid
    for region in groups(outline, GAP):
        solid[region.box][region.mask] = solid[region.box][region.mask].mean() > 0.25
    return outline, solid & outline
