"""Reads a file, a PIL image or an array into an upright `Picture`. Files are told by content."""

import io
import os
import re
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
import pillow_heif
import tifffile
from PIL import ExifTags, Image, JpegImagePlugin, PngImagePlugin, UnidentifiedImageError

from ..errors import InputError, one_line, reason
from ..limits import MAX_PIXELS
from .formats import FORMAT_OF, NAMES, SUFFIXES
from .palettes import packed
from .picture import Picture

Source = str | os.PathLike[str] | Image.Image | np.ndarray | Picture
TOO_LARGE = f"the image is above the limit of {MAX_PIXELS // 10**6} megapixels"
Tag = ExifTags.Base
# The tags of a TIFF's first directory that describe the photo, and not how its pixels are stored.
DESCRIPTIVE = {
    Tag.ImageDescription, Tag.Make, Tag.Model, Tag.Software, Tag.DateTime, Tag.Artist, Tag.Copyright,
    Tag.DocumentName, Tag.XPTitle, Tag.XPComment, Tag.XPAuthor, Tag.XPKeywords, Tag.ExifOffset, Tag.GPSInfo,
}  # fmt: skip


def label(source: Source | None, otherwise: str) -> str:
    """What to call `source` in a message."""
    return os.fspath(source) if isinstance(source, str | os.PathLike) else otherwise


def is_image(path: Path) -> bool:
    """By the file's first bytes."""
    try:
        Image.open(path, formats=list(SUFFIXES)).close()
    except Image.DecompressionBombError:
        return True
    except (OSError, ValueError):
        return False
    return True


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.is_dir() and not path.name.startswith("."))


def images_in(folder: Path) -> list[Path]:
    """Hidden files and files named as something else, such as sidecars, are not photos."""
    return [path for path in files_in(folder) if path.suffix.lower() in FORMAT_OF or is_image(path)]


def read(source: Source, role: str = "image") -> Picture:
    if isinstance(source, Picture):
        return source
    try:
        with warnings.catch_warnings(action="ignore"):  # about odd metadata, and Pillow's own size limit
            if isinstance(source, np.ndarray):
                return _from_array(source)
            return _from_pil(source) if isinstance(source, Image.Image) else _from_file(Path(source))
    except InputError as error:
        cause = str(error)
    except Image.DecompressionBombError:
        cause = TOO_LARGE
    except UnidentifiedImageError:
        cause = f"not a readable image; expected {NAMES}"
    except (FileNotFoundError, PermissionError, IsADirectoryError, NotADirectoryError) as error:
        cause = reason(error)
    except TypeError:
        if isinstance(source, Source):
            cause = "the file is corrupt"
        else:
            cause = f"expected a path, a PIL image or an array, not {type(source).__name__}"
    except Exception as error:  # each decoder has its own kinds
        cause = f"the file is truncated or corrupt ({one_line(error)})"
    raise InputError(f"{label(source, role)}: {cause}")


def _check_size(height: int, width: int) -> None:
    if height * width > MAX_PIXELS:
        raise InputError(f"{TOO_LARGE} ({width}×{height})")
    if not height * width:
        raise InputError("the image has no pixels")


def _split(samples: np.ndarray, cmyk: bool = False) -> Picture:
    samples = np.atleast_3d(samples)
    count = 4 if cmyk else 1 if samples.shape[2] < 3 else 3
    alpha = samples[..., count].copy() if samples.shape[2] > count else None
    return Picture(np.ascontiguousarray(samples[..., :count]), alpha)


def _from_array(array: np.ndarray) -> Picture:
    if array.ndim not in (2, 3) or (array.ndim == 3 and not 1 <= array.shape[2] <= 4):
        raise InputError(f"expected an array shaped (H, W) or (H, W, 1 to 4), not {array.shape}")
    _check_size(*array.shape[:2])
    if array.dtype.kind in "bf" and array.min() >= 0 and array.max() <= 1:
        depth = np.uint8 if array.dtype == bool else np.uint16
        array = (array.astype(np.float32) * np.iinfo(depth).max).round().astype(depth)
    if array.dtype not in (np.uint8, np.uint16):
        raise InputError(f"expected uint8, uint16, or floats from 0 to 1, not this {array.dtype} array")
    return _split(array.copy())


def _from_file(path: Path) -> Picture:
    with path.open("rb") as file:
        if not file.read(1):
            raise InputError("the file is empty")
        image = Image.open(file, formats=list(SUFFIXES))
        _check_size(image.height, image.width)
        file.seek(0)
        data = file.read()
    image = Image.open(io.BytesIO(data), formats=list(SUFFIXES))
    kind = "JPEG" if image.format == "MPO" else str(image.format)  # phones add depth and gain maps
    if kind != "JPEG" and (frames := _frames(image, data)) > 1:
        raise InputError(f"the file has {frames} frames or pages; save the one to repair as a still image")
    turned = image.getexif().get(Tag.Orientation, 1) != 1
    picture = _from_pil(image, _deep_samples(image, data))
    settings = _settings(image, data, picture)
    return replace(picture, path=path.resolve(), format=kind, settings=settings, original=None if turned else data)


def _frames(image: Image.Image, data: bytes) -> int:
    if image.format == "TIFF":  # a scanner's thumbnail is not a page
        return sum(not page.aspage().is_reduced for page in tifffile.TiffFile(io.BytesIO(data)).pages)
    return int(getattr(image, "n_frames", 1))


def _deep_samples(image: Image.Image, data: bytes) -> np.ndarray | None:
    """The samples of a file with more than 8 bits, which Pillow would cut down."""
    if image.format == "PNG" and data[24] == 16:
        return imagecodecs.png_decode(data)
    if image.format == "HEIF" and image.info["bit_depth"] > 8:
        return np.array(pillow_heif.open_heif(data, convert_hdr_to_8bit=False))
    return _deep_tiff(tifffile.TiffFile(io.BytesIO(data)).pages.first) if image.format == "TIFF" else None


def _deep_tiff(page: tifffile.TiffPage) -> np.ndarray | None:
    if tifffile.EXTRASAMPLE.UNSPECIFIED in page.extrasamples:
        raise InputError("the file has a channel that is neither colour nor transparency, and would lose it")
    if page.bitspersample <= 8:
        return None
    if page.dtype != np.uint16:
        raise InputError(f"{page.dtype} samples are not supported; save it with 8 or 16 bits a channel")
    samples = page.asarray() << (16 - page.bitspersample)
    samples = np.moveaxis(samples, 0, 2) if page.axes == "SYX" else samples
    if tifffile.EXTRASAMPLE.ASSOCALPHA in page.extrasamples:
        samples[..., :-1] = (samples[..., :-1] * (np.float32(65535) / samples[..., -1:].clip(1))).round().clip(0, 65535)
    return ~samples if page.photometric == tifffile.PHOTOMETRIC.MINISWHITE else samples


def _samples(image: Image.Image) -> np.ndarray:
    if image.mode.startswith("I") or image.mode == "F":
        samples = np.asarray(image)
        if image.mode == "F" or samples.min() < 0 or samples.max() > 65535:
            raise InputError("32-bit samples are not supported; use 8 or 16 bits a channel")
        return samples.astype(np.uint16)
    mode = "CMYK" if image.mode == "CMYK" else "L" if image.mode in ("1", "L", "LA", "La") else "RGB"
    mode += "A" * image.has_transparency_data
    return np.asarray(image if image.mode == mode else image.convert(mode))


def upright(samples: np.ndarray, orientation: int) -> np.ndarray:
    """`orientation` is EXIF's number."""
    samples = samples.swapaxes(0, 1) if orientation in (5, 6, 7, 8) else samples
    return samples[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1]


def _from_pil(image: Image.Image, samples: np.ndarray | None = None) -> Picture:
    _check_size(image.height, image.width)
    sideways = image.getexif().get(Tag.Orientation) in (5, 6, 7, 8)
    exif = Image.Exif()
    for tag, value in image.getexif().items():  # the thumbnail, which shows the damage, stays behind
        if tag != Tag.Orientation and (image.format != "TIFF" or tag in DESCRIPTIVE):
            exif[tag] = _directory(image.getexif(), tag) if tag in (Tag.ExifOffset, Tag.GPSInfo) else value
    samples = _samples(image) if samples is None else samples
    # Asked only now: Pillow turns a TIFF as it decodes it, and then drops the tag.
    picture = _split(upright(samples, image.getexif().get(Tag.Orientation, 1)), image.mode == "CMYK")
    dpi, xmp = [float(value) for value in image.info.get("dpi", (0, 0))], image.info.get("xmp") or b""
    xmp = re.sub(rb'(tiff:Orientation(?:="|>))\d', rb"\g<1>1", xmp.encode() if isinstance(xmp, str) else xmp)
    icc = image.info.get("icc_profile") or b""
    space = {1: b"GRAY", 3: b"RGB ", 4: b"CMYK"}[picture.colour.shape[2]]
    return replace(
        picture,
        icc=icc if icc[16:20] == space else None,  # viewers ignore a profile of another colour space
        exif=exif.tobytes() if exif else None,
        xmp=xmp,
        dpi=(dpi[sideways], dpi[not sideways]) if min(dpi) > 1 else None,
    )


def _directory(exif: Image.Exif, tag: int) -> dict[int, Any]:
    return {key: value for key, value in exif.get_ifd(tag).items() if key != Tag.ExifInteroperabilityOffset}


def _settings(image: Image.Image, data: bytes, picture: Picture) -> dict[str, Any]:
    if isinstance(image, JpegImagePlugin.JpegImageFile):
        iptc = b"".join(
            b"\xff\xed" + (len(body) + 2).to_bytes(2) + body for marker, body in image.applist if marker == "APP13"
        )
        return {
            "qtables": image.quantization,
            "subsampling": JpegImagePlugin.get_sampling(image),
            "progressive": "progressive" in image.info,
            "comment": image.info.get("comment"),
            "extra": iptc,
        }
    if isinstance(image, PngImagePlugin.PngImageFile):
        return {"text": image.text, **{key: image.info[key] for key in ("gamma", "chromaticity") if key in image.info}}
    if image.format == "WEBP":
        return {"lossless": bool(re.search(rb"VP8L....\x2f", data, re.DOTALL))}
    if image.format == "HEIF":
        return {key: image.info[key] for key in ("chroma", "nclx_profile") if key in image.info}
    if image.format == "GIF":
        visible = picture.rgb() if picture.alpha is None else picture.rgb()[picture.alpha > 0]
        return {"palette": np.unique(packed(visible))}
    return {}
