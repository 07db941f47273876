"""Encodes a `Picture`, keeping its depth, transparency and metadata wherever the format can."""

import io
import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
import pillow_heif
from PIL import ExifTags, Image, PngImagePlugin

from ..errors import InputError, one_line
from .formats import FORMAT_OF, NAMES, SUFFIXES
from .palettes import nearest, unpacked
from .picture import Picture, eight_bit

Settings = dict[str, Any]
Tag = ExifTags.Base
WITHOUT_ALPHA = ("JPEG", "BMP")
WITH_CMYK = ("JPEG", "TIFF")
PNG_HEAD = 33  # bytes of the signature and the IHDR chunk


def _transparent(picture: Picture) -> bool:
    return picture.alpha is not None and bool(picture.alpha.min() < np.iinfo(picture.alpha.dtype).max)


def suffix_for(picture: Picture) -> str:
    """The picture's own suffix, unless that misnames its format."""
    kind = "PNG" if picture.format in WITHOUT_ALPHA and _transparent(picture) else picture.format
    own = picture.path.suffix if picture.path else ""
    return own if own.lower() in SUFFIXES[kind] else SUFFIXES[kind][0]


def format_for(path: Path) -> str:
    if path.suffix.lower() not in FORMAT_OF:
        raise InputError(f"{path}: the name must end in the extension of {NAMES}")
    return FORMAT_OF[path.suffix.lower()]


def encode(picture: Picture, path: Path) -> bytes:
    """The bytes of a file in the format that `path` names."""
    kind = format_for(path)
    if kind == picture.format and picture.original:
        return picture.original
    if kind in WITHOUT_ALPHA:
        if _transparent(picture):
            raise InputError(f"{path}: {kind} cannot hold this image's transparency; use PNG, WebP or TIFF")
        picture = replace(picture, alpha=None)
    if (picture.cmyk and kind not in WITH_CMYK) or kind in ("WEBP", "GIF"):
        picture = picture.in_rgb()
    try:
        return ENCODERS[kind](picture, picture.settings if kind == picture.format else {})
    except (ValueError, OSError, RuntimeError) as error:
        raise InputError(f"{path}: cannot be written as {kind}: {one_line(error)}") from error


def _pillow(picture: Picture, kind: str, **options: Any) -> bytes:
    file = io.BytesIO()
    replace(picture, colour=eight_bit(picture.colour)).pil().save(file, kind, **picture.metadata(), **options)
    return file.getvalue()


def _png(picture: Picture, settings: Settings) -> bytes:
    """libpng writes the pixels, at any depth. Pillow writes the metadata chunks, for a stand-in."""
    chunks, file = PngImagePlugin.PngInfo(), io.BytesIO()
    xmp = {"XML:com.adobe.xmp": PngImagePlugin.iTXt(picture.xmp.decode(errors="replace"))} if picture.xmp else {}
    for key, text in (settings.get("text", {}) | xmp).items():
        if key != "Raw profile type exif":  # it would bring the old orientation back
            chunks.add_text(key, text)
    for name, key in ((b"gAMA", "gamma"), (b"cHRM", "chromaticity")):
        if key in settings:
            chunks.add(name, (np.array(settings[key]) * 100_000).round().astype(">u4").tobytes())
    Image.new("L", (1, 1)).save(file, "PNG", pnginfo=chunks, **picture.metadata())
    stand_in = file.getvalue()
    samples = picture.samples()
    samples = samples[..., 0] if samples.shape[2] == 1 else samples
    pixels = bytes(imagecodecs.png_encode(samples, level=3, filter=imagecodecs.PNG.FILTER.UP))
    return pixels[:PNG_HEAD] + stand_in[PNG_HEAD : stand_in.rindex(b"IDAT") - 4] + pixels[PNG_HEAD:]


def _tiff(picture: Picture, settings: Settings) -> bytes:
    """One deflated strip after the EXIF block, itself a TIFF header: no library writes 16-bit colour with EXIF."""
    samples, tags = picture.samples(), Image.Exif()
    tags.load(picture.exif or b"")
    steps = np.diff(samples, axis=1, prepend=samples.dtype.type(0))
    strip = zlib.compress(steps.astype(steps.dtype.newbyteorder(tags.endian or ">")).tobytes(), 3)
    height, width, count = samples.shape
    entries = {
        Tag.ImageWidth: width,
        Tag.ImageLength: height,
        Tag.BitsPerSample: (8 * samples.itemsize,) * count,
        Tag.SamplesPerPixel: count,
        Tag.PhotometricInterpretation: {1: 1, 3: 2, 4: 5}[picture.colour.shape[2]],
        Tag.ExtraSamples: None if picture.alpha is None else 2,  # not premultiplied
        Tag.Compression: 8,  # deflate
        Tag.Predictor: 2,  # differences along rows
        Tag.RowsPerStrip: height,
        Tag.StripOffsets: 0,  # counted from the directory's end
        Tag.StripByteCounts: len(strip),
        Tag.InterColorProfile: picture.icc,
        Tag.XMLPacket: picture.xmp or None,
    }
    if picture.dpi:
        entries |= {Tag.XResolution: picture.dpi[0], Tag.YResolution: picture.dpi[1], Tag.ResolutionUnit: 2}
    tags.update({int(tag): value for tag, value in entries.items() if value is not None})
    return tags.tobytes().removeprefix(b"Exif\0\0") + strip


def _jpeg(picture: Picture, settings: Settings) -> bytes:
    return _pillow(picture, "JPEG", **(settings or {"quality": 95, "subsampling": 0}))


def _webp(picture: Picture, settings: Settings) -> bytes:
    lossless = settings.get("lossless", True)
    return _pillow(picture, "WEBP", lossless=lossless, quality=20 if lossless else 95, method=2, exact=True)


def _heif(picture: Picture, settings: Settings) -> bytes:
    picture = picture if picture.alpha is None else picture.in_rgb()
    samples, file = picture.samples(), io.BytesIO()
    mode = {1: "L", 3: "RGB", 4: "RGBA"}[samples.shape[2]] + ";16" * (samples.dtype == np.uint16)
    options = picture.metadata() | settings | {"quality": 80, "enc_params": {"preset": "ultrafast"}}
    pillow_heif.encode(mode, picture.shape[::-1], samples.tobytes(), file, **options)
    return file.getvalue()


def _gif(picture: Picture, settings: Settings) -> bytes:
    """A GIF's own colours stay exact, and repaired pixels take the nearest of them."""
    if not len(settings.get("palette", ())):
        return _pillow(picture, "GIF")
    palette = unpacked(settings["palette"])
    indices, options, file = nearest(palette, picture.colour), {}, io.BytesIO()
    if picture.alpha is not None and _transparent(picture):
        indices[picture.alpha == 0] = options["transparency"] = len(palette)
    image = Image.fromarray(indices)
    image.putpalette(palette.tobytes().ljust(768, b"\0"))
    image.save(file, "GIF", **options)
    return file.getvalue()


ENCODERS: dict[str, Callable[[Picture, Settings], bytes]] = {
    "JPEG": _jpeg,
    "PNG": _png,
    "WEBP": _webp,
    "TIFF": _tiff,
    "AVIF": lambda picture, _: _pillow(picture, "AVIF", quality=92, speed=9, subsampling="4:4:4"),
    "HEIF": _heif,
    "BMP": lambda picture, _: _pillow(picture, "BMP"),
    "GIF": _gif,
}
