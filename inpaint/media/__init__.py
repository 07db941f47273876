"""The one reader and the one writer that serve every interface."""

from .formats import FORMAT_OF, NAMES
from .masks import mask_picture, read_mask
from .picture import Picture
from .read import Source, is_image, label, read
from .write import encode, format_for, suffix_for

__all__ = [
    "FORMAT_OF",
    "NAMES",
    "Picture",
    "Source",
    "encode",
    "format_for",
    "is_image",
    "label",
    "mask_picture",
    "read",
    "read_mask",
    "suffix_for",
]
