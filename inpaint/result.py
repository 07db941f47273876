"""What a task returns."""

import functools
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from . import media
from .atomic import check_not_input, write_atomically
from .engine.layout import layout_map


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    source: media.Picture
    picture: media.Picture
    damage: np.ndarray
    summary: str
    seconds: float
    inputs: tuple[Path, ...]
    landmarks: list[np.ndarray]  # of each face, from the task that looks for them

    @functools.cached_property
    def image(self) -> Image.Image:
        """The repaired photo, upright. 16-bit colour is cut to 8 bits here, but not in `array` or by `save`."""
        return self.picture.pil()

    @property
    def array(self) -> np.ndarray:
        """The repaired samples at their own depth: (H, W) for grey, else (H, W, C) with any alpha last."""
        samples = self.picture.samples()
        return (samples[..., 0] if samples.shape[2] == 1 else samples).copy()

    @functools.cached_property
    def mask(self) -> Image.Image:
        """The damage in white, before any widening, at the input's size."""
        return media.mask_picture(self.damage).pil()

    @functools.cached_property
    def layout(self) -> Image.Image:
        """A small map of what the layout network takes to be where, with one colour per class."""
        return Image.fromarray(layout_map(self.picture.rgb(), self.damage))

    @property
    def found(self) -> bool:
        return bool(self.damage.any())

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Writes the repaired photo in the format that the name's extension says."""
        return self._write(self.picture, Path(path))

    def save_mask(self, path: str | os.PathLike[str]) -> Path:
        return self._write(media.mask_picture(self.damage), Path(path))

    def _write(self, picture: media.Picture, path: Path) -> Path:
        check_not_input(path, self.inputs)
        write_atomically(path, media.encode(picture, path))
        return path

    def __repr__(self) -> str:
        return f"<Result: {self.summary}>"
