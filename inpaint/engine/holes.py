"""Turns the SDN's view of opaque damage into exact holes, by looking at the full-size pixels."""

import cv2
import numpy as np

from .detect import Level, noisy
from .regions import Box, Region, blurred, bounds, depth, enlarged_mask, floats, groups, grown, placed, widened, within

DRIFT = 0.012  # a step in mean colour from one ring around a hole to the next that a photo has by itself
STRAY = 0.1  # a step from which a pixel beside noise is noise too
STRETCHES = 8  # how often a window may grow
EXACT, LOSSY = 0.002, 0.05  # how far one colour of paint strays in a lossless file, and in a JPEG


def with_fringe(photo: np.ndarray, hole: np.ndarray, least: int, most: int) -> np.ndarray:
    """`hole` and the fringe that soft brushes, resizing and JPEG leave: rings, until their mean colour settles."""
    rings = depth(~hole).clip(max=most + 2).round().astype(np.uint8)
    around = (rings > 0) & (rings <= most + 1)
    index, colours = rings[around], floats(photo[around])
    sums = np.stack([np.bincount(index, channel, most + 2) for channel in colours.T], 1)
    means = sums / np.bincount(index, minlength=most + 2).clip(1)[:, None]
    drifting = np.abs(np.diff(means[1:], axis=0)).max(1) > DRIFT
    return rings <= least + np.cumprod(drifting[least:]).sum()


def _unclipped(colours: np.ndarray) -> bool:
    """Photos are exactly even only where they clip, so any other even colour is paint."""
    return bool(0.02 < colours.mean() < 0.9)


def _speckles(photo: np.ndarray, found: np.ndarray) -> np.ndarray:
    """The pixels beside `found` whose colour or hue is unlike that of the photo around them."""
    colour, clear = floats(photo), (~found).astype(np.float32)
    step = colour - blurred(colour * clear[..., None], 1.5) / (blurred(clear, 1.5)[..., None] + 1e-6)
    return widened(found, 2) & (np.abs(np.dstack([step, np.diff(step, axis=2)])).max(2) > STRAY)


def _painted(photo: np.ndarray, found: np.ndarray, factor: int) -> tuple[np.ndarray, int]:
    """`found`, corrected by its colour if that is even or noise, and how many pixels its edge may still be off."""
    colours = photo[found]
    if factor == 1 and noisy(colours):  # neither compression nor resizing has blurred it
        return found | _speckles(photo, found), 0
    colours, peak = colours[:: len(colours) // 5000 + 1], np.iinfo(photo.dtype).max
    paint = np.median(colours, 0)
    errors = np.abs(colours - paint).max(1) / peak
    if np.mean(errors < LOSSY) < 0.7:
        return found, factor
    # Compression leaves the middle of a large block exact too, but not a band along its edge.
    near, edge = np.mean(errors < LOSSY), np.mean(widened(~found, 1)[found])
    exact = bool(near - np.mean(errors < EXACT) < min(0.2 * near, 0.5 * edge))
    reach = (EXACT if exact else LOSSY) * peak
    same = cv2.inRange(photo, paint - reach, paint + reach)
    labels: np.ndarray = cv2.connectedComponents(same)[1]
    sizes = np.bincount(labels.ravel())
    # A patch that was mostly not found is the photo's own, such as a white sky beside white paint.
    ours = np.bincount(labels[found], minlength=len(sizes)) > 0.5 * sizes
    if exact and _unclipped(paint / peak):
        ours |= (sizes >= 8) & (sizes < found.sum() / 10)
    whole = ours[labels] & (same > 0)
    if exact and (found & (same > 0) & ~whole).sum() <= 0.02 * found.sum():
        return whole | (found & ~widened(whole, 2 * factor + 1)), 0
    return whole | found, factor + 1


def _followed(photo: np.ndarray, region: Region, factor: int) -> tuple[Box, np.ndarray, int]:
    """`_painted` in a window around `region`, which grows while exact paint runs out of it.

    Paint along the photo's edge looks like a border, and the SDN can miss a stretch of it.
    """
    for _ in range(STRETCHES):
        window = grown(region.box, 24 * factor, photo.shape)
        found = np.zeros(photo[window].shape[:2], bool)
        found[within(region.box, window)] = region.mask
        found, least = _painted(photo[window], found, factor)
        region = Region(placed(box := bounds(found), window), found[box])
        inside = grown(placed(box, window), 1, photo.shape)
        runs_out = any(a.start < b.start or a.stop > b.stop for a, b in zip(inside, window, strict=True))
        if least or not runs_out or not _unclipped(floats(photo[window][found])):
            break
    return window, found, least


def opaque_damage(photo: np.ndarray, opaque: list[Level]) -> tuple[np.ndarray, np.ndarray]:
    """Opaque damage at full size: as it is, and widened for filling."""
    damage, widest = np.zeros((2, *photo.shape[:2]), bool)
    for level in opaque:
        if level.chance.max() <= 0.5:
            continue
        most = 2 + 2 * level.factor
        for region in groups(enlarged_mask(level.chance > 0.5, level.factor, photo.shape), 2 * most):
            window, found, least = _followed(photo, region, level.factor)
            damage[window] |= found
            widest[window] |= with_fringe(photo[window], found, least, most)
    return damage, widest
