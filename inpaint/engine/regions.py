"""Geometry on masks and images: boxes, groups, tiles and sizes."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, product

import cv2
import numpy as np

Box = tuple[slice, slice]
Shape = tuple[int, ...]


def floats(image: np.ndarray) -> np.ndarray:
    """Integer samples as float32 in [0, 1]."""
    return np.multiply(image, 1 / np.iinfo(image.dtype).max, dtype=np.float32)


def integers(image: np.ndarray, dtype: np.dtype) -> np.ndarray:
    return (image.clip(0, 1) * np.iinfo(dtype).max + 0.5).astype(dtype)


def is_grey(image: np.ndarray, where: np.ndarray | None = None) -> bool:
    """Whether all channels are equal. A few rows are tried first, which settles it for most photos."""
    return not any(
        np.any(differing(image[rows], image[rows, :, :1]), where=True if where is None else where[rows])
        for rows in (slice(None, None, 32), slice(None))
    )


def transparent(alpha: np.ndarray | None) -> np.ndarray | None:
    """The fully transparent pixels, whose colour says nothing; None if there are none."""
    return None if alpha is None or alpha.all() else alpha == 0


def differing(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return functools.reduce(np.logical_or, np.moveaxis(a != b, 2, 0))  # many times faster than any(2)


def resized(image: np.ndarray, shape: Shape) -> np.ndarray:
    if image.shape[:2] == shape[:2]:
        return image
    kernel = cv2.INTER_AREA if shape[0] * shape[1] < image.shape[0] * image.shape[1] else cv2.INTER_LINEAR
    return cv2.resize(image, (shape[1], shape[0]), interpolation=kernel)


def resized_mask(mask: np.ndarray, shape: Shape, share: float = 0.5) -> np.ndarray:
    """A pixel is set if more than `share` of it is."""
    return mask if mask.shape == shape[:2] else resized(mask.view(np.uint8) * np.uint8(255), shape) > 255 * share


def reduced(shape: Shape, factor: float) -> tuple[int, int]:
    return max(1, round(shape[0] / factor)), max(1, round(shape[1] / factor))


def pyramid(image: np.ndarray, side: int) -> dict[int, np.ndarray]:
    """`image` by shrink factor: 1, 2, 4 and so on, for as long as its long side is at least `side`."""
    images = {1: image}
    while max(image.shape[:2]) >= 2 * side:
        below, beside = len(image) % 2, image.shape[1] % 2
        even = cv2.copyMakeBorder(image, 0, below, 0, beside, cv2.BORDER_REPLICATE) if below or beside else image
        images[2 * max(images)] = image = resized(even, reduced(even.shape, 2))
    return images


def whole(shape: Shape) -> Box:
    return slice(0, shape[0]), slice(0, shape[1])


def enlarged(small: np.ndarray, factor: int, box: Box) -> np.ndarray:
    """The part `box` of `small` scaled up by `factor`, without making the rest."""
    rows, columns = (slice(max(0, s.start // factor - 1), s.stop // factor + 2) for s in box)
    part = small[rows, columns]
    part = resized(part, (part.shape[0] * factor, part.shape[1] * factor))
    return part[within(box, (slice(rows.start * factor, None), slice(columns.start * factor, None)))]


def enlarged_mask(mask: np.ndarray, factor: int, shape: Shape) -> np.ndarray:
    return enlarged(mask.view(np.uint8) * np.uint8(255), factor, whole(shape)) > 127


def blurred(image: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(image, (0, 0), sigma)


def depth(mask: np.ndarray) -> np.ndarray:
    """Each pixel's distance to the nearest one outside `mask`."""
    return cv2.distanceTransform(mask.astype(np.uint8), cv2.DIST_L2, 3)


def mean_depth(mask: np.ndarray) -> float:
    """How broad the strokes of `mask` are: about a quarter of their width."""
    return float(depth(mask)[mask].mean())


def widened(mask: np.ndarray, radius: int) -> np.ndarray:
    result = np.zeros(mask.shape, bool)
    if mask.any():
        box = grown(bounds(mask), 2 * radius, mask.shape)
        if radius > 16:
            result[box] = depth(~mask[box]) <= radius
        else:
            y, x = np.ogrid[-radius : radius + 1, -radius : radius + 1]
            result[box] = cv2.dilate(mask[box].astype(np.uint8), (np.hypot(y, x) <= radius + 0.45).astype(np.uint8))
    return result


def grown(box: Box, margin: int, shape: Shape) -> Box:
    rows, columns = (slice(max(0, s.start - margin), min(n, s.stop + margin)) for s, n in zip(box, shape, strict=False))
    return rows, columns


def within(inner: Box, outer: Box) -> Box:
    """`inner`, counted from the corner of `outer`."""
    rows, columns = (slice(a.start - b.start, a.stop - b.start) for a, b in zip(inner, outer, strict=True))
    return rows, columns


def placed(inner: Box, outer: Box) -> Box:
    """The reverse of `within`."""
    return within(inner, (slice(-outer[0].start, 0), slice(-outer[1].start, 0)))


def bounds(mask: np.ndarray) -> Box:
    x, y, width, height = cv2.boundingRect(mask.astype(bool, copy=False).view(np.uint8))
    return slice(y, y + height), slice(x, x + width)


def tiles(shape: Shape, side: int) -> Iterator[Box]:
    """Equal boxes of at most `side` pixels that cover `shape`."""
    cuts = [np.linspace(0, n, -(-n // side) + 1).astype(int).tolist() for n in shape[:2]]
    for (top, bottom), (left, right) in product(pairwise(cuts[0]), pairwise(cuts[1])):
        yield slice(top, bottom), slice(left, right)


def busy_tiles(mask: np.ndarray, side: int) -> list[Box]:
    """Tight boxes of at most `side` pixels that together hold every set pixel."""
    outer = bounds(mask)
    boxes = (placed(tile, outer) for tile in tiles(mask[outer].shape, side))
    return [placed(bounds(mask[box]), box) for box in boxes if mask[box].any()]


@dataclass
class Region:
    box: Box
    mask: np.ndarray  # of the box's shape


def groups(mask: np.ndarray, gap: int) -> Iterator[Region]:
    """The parts of `mask`, joined wherever they are at most about `gap` pixels apart."""
    if not mask.any():
        return
    outer = grown(bounds(mask), gap, mask.shape)  # most of a large photo is empty
    joined = cv2.dilate(mask[outer].astype(np.uint8), np.ones((gap + 1, gap + 1), np.uint8))
    count, labels, stats, _ = cv2.connectedComponentsWithStats(joined)
    for label in range(1, count):
        x, y, width, height = stats[label, :4].tolist()
        box = slice(y, y + height), slice(x, x + width)
        yield Region(placed(box, outer), mask[outer][box] & (labels[box] == label))
