"""Reads masks, in which white is damage."""

import numpy as np

from ..errors import InputError
from .picture import Picture
from .read import Source, label, read


def read_mask(source: Source, shape: tuple[int, int]) -> np.ndarray:
    """A boolean mask for an upright photo of `shape`.

    Strokes of any colour on a transparent layer count as damage too, and so do the ones in a
    mask of zeros and ones.
    """
    if isinstance(source, np.ndarray) and source.dtype.kind == "i":
        source = source.clip(0, 255).astype(np.uint8)
    picture = read(source, "mask")
    if picture.shape != shape:
        sizes = f"the mask is {picture.shape[1]}×{picture.shape[0]}, but the photo is {shape[1]}×{shape[0]}"
        raise InputError(f"{label(source, 'mask')}: {sizes}")
    level = np.maximum.reduce(np.moveaxis(picture.rgb(), 2, 0))
    peak = int(level.max())
    light = level > (0 if peak == 1 else max(peak // 2, np.iinfo(level.dtype).max // 8))
    if picture.alpha is None or picture.alpha.min() == picture.alpha.max() > 0:
        return light
    painted = picture.alpha > picture.alpha.max() // 2
    return painted & light if (painted & light).any() else painted


def mask_picture(mask: np.ndarray) -> Picture:
    return Picture(mask.astype(np.uint8)[..., None] * 255)
