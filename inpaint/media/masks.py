"""Reads masks, in which white is damage."""

import functools
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import cast

import numpy as np

from ..errors import InputError
from .clip import Clip, ClipSource, is_clip, open_clip
from .picture import Picture
from .read import Source, label, read


def _check_size(name: str, own: tuple[int, int], wanted: tuple[int, int], of: str) -> None:
    if own != wanted:
        raise InputError(f"{name}: the mask is {own[1]}×{own[0]}, but the {of} is {wanted[1]}×{wanted[0]}")


def read_mask(source: Source, shape: tuple[int, int], of: str = "photo") -> np.ndarray:
    """A boolean mask for an upright photo of `shape`.

    Strokes of any colour on a transparent layer count as damage too, and so do the ones in a
    mask of zeros and ones.
    """
    if isinstance(source, np.ndarray) and source.dtype.kind == "i":
        source = source.clip(0, 255).astype(np.uint8)
    picture = read(source, "mask")
    _check_size(label(source, "mask"), picture.shape, shape, of)
    level = functools.reduce(np.maximum, np.moveaxis(picture.rgb() if picture.cmyk else picture.colour, 2, 0))
    peak = int(level.max())
    light = level > (0 if peak == 1 else max(peak // 2, np.iinfo(level.dtype).max // 8))
    if picture.alpha is None or picture.alpha.min() == picture.alpha.max() > 0:
        return light
    painted = picture.alpha > picture.alpha.max() // 2
    return painted & light if (painted & light).any() else painted


def read_masks(source: Source | ClipSource, clip: Clip) -> tuple[Callable[[], Iterator[np.ndarray]], tuple[Path, ...]]:
    """What gives a mask for each frame, from one picture or a clip of the same length; and the files that it reads."""
    if not is_clip(source):
        return functools.partial(itertools.repeat, read_mask(cast(Source, source), clip.shape, "clip")), ()
    masks = open_clip(cast(ClipSource, source))
    _check_size(masks.name, masks.shape, clip.shape, "clip")
    if masks.count != clip.count:
        ours, theirs = (sum(1 for _ in each.frames()) if each.container else each.count for each in (masks, clip))
        if ours != theirs:
            raise InputError(f"{masks.name}: the mask has {ours} frames, but the clip has {theirs}")
    return functools.partial(_each_mask, masks, clip), masks.files


def _each_mask(masks: Clip, clip: Clip) -> Iterator[np.ndarray]:
    if masks.container:  # compression leaves specks in black, so the bar is fixed
        yield from (np.maximum.reduce(np.moveaxis(image, 2, 0)) > 127 for image in masks.images())
    else:
        yield from (read_mask(file, clip.shape, "clip") for file in masks.files)
    raise InputError(f"{masks.name}: the mask has fewer frames than the clip")


def mask_picture(mask: np.ndarray) -> Picture:
    return Picture(mask.astype(np.uint8)[..., None] * 255)
