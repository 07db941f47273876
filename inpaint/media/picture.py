"""An image in memory, with all that its file said about it."""

import io
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageCms

FINE_TABLE = 6  # the mean step of a JPEG's brightness table at quality 95


def eight_bit(samples: np.ndarray) -> np.ndarray:
    return samples if samples.dtype == np.uint8 else cv2.convertScaleAbs(samples, alpha=1 / 257).reshape(samples.shape)


def _with_size(exif: bytes | None, shape: tuple[int, ...]) -> bytes | None:
    """`exif`, with any size that it states brought up to date."""
    if not exif:
        return None
    tags, Tag = Image.Exif(), ExifTags.Base
    tags.load(exif)
    sizes = {
        Tag.ImageLength: shape[0],
        Tag.ExifImageHeight: shape[0],
        Tag.ImageWidth: shape[1],
        Tag.ExifImageWidth: shape[1],
    }
    for directory in (tags, tags.get_ifd(Tag.ExifOffset) if Tag.ExifOffset in tags else {}):
        directory.update({int(tag): size for tag, size in sizes.items() if tag in directory})
    return tags.tobytes()


@dataclass(frozen=True, eq=False)
class Picture:
    colour: np.ndarray  # upright (H, W, C), uint8 or uint16; C is 1 for grey, 3 for RGB, 4 for CMYK
    alpha: np.ndarray | None = None  # (H, W), of the same type
    icc: bytes | None = None
    exif: bytes | None = None
    xmp: bytes | None = None
    dpi: tuple[float, float] | None = None
    path: Path | None = None
    format: str = "PNG"
    settings: dict[str, Any] = field(default_factory=dict)  # for writing `format` as it was written
    original: bytes | None = None  # the file itself, for as long as it shows exactly `colour`

    @property
    def shape(self) -> tuple[int, int]:
        return self.colour.shape[0], self.colour.shape[1]

    @property
    def cmyk(self) -> bool:
        return self.colour.shape[2] == 4

    def samples(self) -> np.ndarray:
        """Colour, then alpha if there is any."""
        return self.colour if self.alpha is None else np.dstack([self.colour, self.alpha])

    def rgb(self) -> np.ndarray:
        """(H, W, 3) at the picture's own depth. Not to be written to."""
        if self.cmyk:
            return self._separated(self.colour, to_rgb=True)
        return self.colour if self.colour.shape[2] == 3 else np.repeat(self.colour, 3, 2)

    def in_rgb(self) -> Self:
        """For formats without CMYK or grey. A profile describes one colour space, so it cannot follow."""
        return self if self.colour.shape[2] == 3 else replace(self, colour=self.rgb(), icc=None)

    def repainted(self, rgb: np.ndarray, where: np.ndarray) -> Self:
        """A copy that shows `rgb` in `where`. Every other sample keeps its exact value."""
        if not where.any():
            return self
        colour, spots = self.colour.copy(), np.divmod(np.flatnonzero(where), where.shape[1])
        colour[spots] = self._own(rgb[spots][None])[0]
        return replace(self, colour=colour, original=None)

    def redrawn(self, rgb: np.ndarray, alpha: np.ndarray | None) -> Self:
        """A copy with new pixels throughout, of any size.

        A GIF's palette and a JPEG's coarse tables would bring back what was just cleaned away, so they go.
        """
        settings = {key: value for key, value in self.settings.items() if key != "palette"}
        if "qtables" in settings and np.mean(settings["qtables"][0]) > FINE_TABLE:
            settings |= {"qtables": None, "quality": 95}
        exif = self.exif if rgb.shape[:2] == self.shape else _with_size(self.exif, rgb.shape)
        return replace(self, colour=self._own(rgb), alpha=alpha, exif=exif, settings=settings, original=None)

    def _own(self, rgb: np.ndarray) -> np.ndarray:
        """`rgb` in this picture's channels."""
        if self.cmyk:
            return self._separated(rgb, to_rgb=False)
        return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)[..., None] if self.colour.shape[2] == 1 else rgb

    def pil(self) -> Image.Image:
        """Pillow has no 16-bit colour and no CMYK with alpha: those become 8-bit, and RGBA."""
        picture = self.in_rgb() if self.cmyk and self.alpha is not None else self
        samples = picture.samples()
        samples = samples[..., 0] if samples.shape[2] == 1 else eight_bit(samples)
        image = (
            Image.frombytes("CMYK", self.shape[::-1], samples.tobytes()) if picture.cmyk else Image.fromarray(samples)
        )
        image.info.update(picture.metadata())
        return image

    def metadata(self) -> dict[str, Any]:
        """Under Pillow's names."""
        entries = {"icc_profile": self.icc, "exif": self.exif, "xmp": self.xmp, "dpi": self.dpi}
        return {key: value for key, value in entries.items() if value}

    def _separated(self, samples: np.ndarray, to_rgb: bool) -> np.ndarray:
        """Between this picture's inks and sRGB."""
        source, target = ("CMYK", "RGB") if to_rgb else ("RGB", "CMYK")
        image = Image.frombytes(source, samples.shape[1::-1], eight_bit(samples).tobytes())
        if self.icc:
            inks, screen = io.BytesIO(self.icc), ImageCms.createProfile("sRGB")
            profiles: Any = (inks, screen) if to_rgb else (screen, inks)
            transform = ImageCms.buildTransform(
                profiles[0],
                profiles[1],
                source,
                target,
                ImageCms.Intent.RELATIVE_COLORIMETRIC,
                ImageCms.Flags.BLACKPOINTCOMPENSATION,
            )
            image = transform.apply(image)
        return np.asarray(image.convert(target), samples.dtype) * (np.iinfo(samples.dtype).max // 255)
