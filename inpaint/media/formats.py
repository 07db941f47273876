"""The supported image formats, under Pillow's names."""

import pillow_heif
from PIL import TiffImagePlugin

pillow_heif.register_heif_opener()
# Lets Pillow read the header of a 16-bit grey TIFF with alpha; tifffile decodes the pixels.
for order in (b"II", b"MM"):
    TiffImagePlugin.OPEN_INFO.setdefault((order, 1, (1,), 1, (16, 16), (2,)), ("RGBA", "LA;16B"))

# The first suffix of each is the usual one.
SUFFIXES = {
    "JPEG": (".jpg", ".jpeg", ".jpe", ".jfif"),
    "PNG": (".png",),
    "WEBP": (".webp",),
    "TIFF": (".tif", ".tiff"),
    "AVIF": (".avif",),
    "HEIF": (".heic", ".heif", ".hif"),
    "BMP": (".bmp",),
    "GIF": (".gif",),
}
FORMAT_OF = {suffix: name for name, suffixes in SUFFIXES.items() for suffix in suffixes}
NAMES = "JPEG, PNG, WebP, TIFF, AVIF, HEIC, BMP or GIF"
