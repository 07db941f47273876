"""Copies that any browser can show. Downloads never come from these."""

from dataclasses import replace

import numpy as np

from .. import media
from ..engine.regions import reduced, resized, resized_mask
from ..media.picture import eight_bit
from .jobs import scratch

ZOOMABLE, SMALL = 4096, 1280  # longest sides
HIGHLIGHT = (255, 45, 120)


def fitted(picture: media.Picture, side: int) -> media.Picture:
    """As 8-bit RGB, with no metadata but the colour profile."""
    picture, shape = picture.in_rgb(), reduced(picture.shape, max(1, max(picture.shape) / side))
    alpha = None if picture.alpha is None else eight_bit(resized(picture.alpha, shape))
    return media.Picture(eight_bit(resized(picture.colour, shape)), alpha, picture.icc)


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
