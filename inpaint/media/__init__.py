"""The one reader and the one writer that serve every interface."""

from .clip import Clip, ClipSource, is_clip, is_video, open_clip, pictures_and_videos_in, stem_of
from .formats import FORMAT_OF, NAMES
from .masks import mask_picture, read_mask, read_masks
from .picture import Picture
from .read import Source, files_in, images_in, is_image, label, read
from .write import encode, format_for, suffix_for

__all__ = [
    "Clip",
    "ClipSource",
    "FORMAT_OF",
    "NAMES",
    "Picture",
    "Source",
    "encode",
    "files_in",
    "format_for",
    "images_in",
    "is_clip",
    "is_image",
    "is_video",
    "label",
    "mask_picture",
    "open_clip",
    "pictures_and_videos_in",
    "read",
    "read_mask",
    "read_masks",
    "stem_of",
    "suffix_for",
]
