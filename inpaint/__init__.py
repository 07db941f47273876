"""Repairs photos without a drawn mask: `inpaint.blind("photo.jpg").save("repaired.jpg")`."""

import importlib
from typing import TYPE_CHECKING, Any

from .errors import InpaintError, InputError, WeightsError

if TYPE_CHECKING:
    from .api import ClipResult, Result, blind, faces, remove, restore, upscale, watermark

__version__ = "0.2.0"
__all__ = [
    "ClipResult",
    "InpaintError",
    "InputError",
    "Result",
    "WeightsError",
    "blind",
    "faces",
    "remove",
    "restore",
    "upscale",
    "watermark",
]


def __getattr__(name: str) -> Any:
    """Imports torch only when a task is first asked for, so that `--help` is instant."""
    if name in __all__:
        return getattr(importlib.import_module(".api", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
