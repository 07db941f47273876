"""Copies that any browser can show. Downloads never come from these."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from .. import media
from ..engine.regions import reduced, resized, resized_mask, widened
from ..engine.select import Spot
from ..media.picture import eight_bit
from ..spool import Repaired
from .cache import scratch

ZOOMABLE, SMALL = 4096, 1280  # longest sides
CLOSE_UP = (520, 840)  # about the size of a comparison on the page
CLIP_SIDE = 720  # the longest side of either half of a clip's preview
HIGHLIGHT = (255, 45, 120)


def fitted(picture: media.Picture, side: int) -> media.Picture:
    """As 8-bit RGB, with no metadata but the colour profile."""
    picture, shape = picture.in_rgb(), reduced(picture.shape, max(1, max(picture.shape) / side))
    alpha = None if picture.alpha is None else eight_bit(resized(picture.alpha, shape))
    return media.Picture(eight_bit(resized(picture.colour, shape)), alpha, picture.icc)


def pair(before: media.Picture, after: media.Picture) -> tuple[media.Picture, media.Picture]:
    """Both at one size, for a slider."""
    before, after = fitted(before, ZOOMABLE), fitted(after, ZOOMABLE)
    if before.shape != after.shape:
        colour = cv2.resize(before.colour, after.shape[::-1], interpolation=cv2.INTER_CUBIC)
        before = replace(
            before, colour=colour, alpha=None if before.alpha is None else resized(before.alpha, after.shape)
        )
    return before, after


def middles(small: media.Picture, large: media.Picture) -> tuple[media.Picture, media.Picture]:
    """The same part of a picture and of its enlargement."""
    scale = large.shape[0] // small.shape[0]
    spans = [(max(0, (n - most // scale) // 2), most // scale) for n, most in zip(small.shape, CLOSE_UP, strict=True)]

    def part(picture: media.Picture, k: int) -> media.Picture:
        box = tuple(slice(k * start, k * (start + length)) for start, length in spans)
        return replace(picture, colour=picture.colour[box], alpha=None if picture.alpha is None else picture.alpha[box])

    return part(small, 1), part(large, scale)


def file(picture: media.Picture) -> str:
    path = scratch() / ("preview.jpg" if picture.alpha is None else "preview.png")
    path.write_bytes(media.encode(picture, path))
    return str(path)


def highlighted(small: media.Picture, damage: np.ndarray) -> media.Picture:
    where = resized_mask(damage, small.shape, 0)[..., None]
    return replace(
        small,
        colour=np.where(where, small.colour * 0.25 + np.multiply(HIGHLIGHT, 0.75), small.colour * 0.7).astype(np.uint8),
    )


def selected(small: media.Picture, mask: np.ndarray, add: Sequence[Spot], subtract: Sequence[Spot]) -> media.Picture:
    """The selection tinted and outlined, with a dot for each click: filled where it adds, dark where it subtracts."""
    colour, unit = small.colour.copy(), max(1, max(small.shape) // 500)
    colour[mask] = colour[mask] * 0.55 + np.multiply(HIGHLIGHT, 0.45)
    colour[widened(mask, unit) & ~mask] = 255
    for spots, shade in ((add, HIGHLIGHT), (subtract, (30, 30, 30))):
        for x, y in spots:
            centre = round(x * small.shape[1]), round(y * small.shape[0])
            for radius, paint in ((5 * unit + 1, (255, 255, 255)), (4 * unit, shade)):
                cv2.circle(colour, centre, radius, paint, cv2.FILLED, cv2.LINE_AA)
    return replace(small, colour=colour)


def dotted(image: np.ndarray, faces: Sequence[np.ndarray], scale: float) -> np.ndarray:
    """A copy with landmarks, which are scaled first."""
    image = image.copy()
    for points in faces:
        radius = round(16 * max(1, scale * np.ptp(points[:, 0]) / 130))
        for centre in (16 * ((points + 0.5) * scale - 0.5)).astype(int).tolist():
            cv2.circle(image, centre, radius, (0, 255, 200), cv2.FILLED, cv2.LINE_AA, 4)
    return image


def side_by_side(frame: Repaired, landmarks: bool) -> np.ndarray:
    """In one video, before and after cannot drift apart. Its sides are even, which every player takes."""
    height, width = reduced(frame.array.shape, 2 * max(1, max(frame.array.shape) / CLIP_SIDE))
    before, after = (resized(image, (2 * height, 2 * width)) for image in (frame.before, frame.array))
    return np.hstack([before, dotted(after, frame.landmarks * landmarks, 2 * width / frame.array.shape[1])])
