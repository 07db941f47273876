"""When memory runs out, the work is done again in smaller tiles."""

import contextlib
import contextvars
from collections.abc import Callable

import torch

from ..errors import InputError

_shrink = contextvars.ContextVar("shrink", default=1)


def tile_side(side: int) -> int:
    return side // _shrink.get()


def retried[T](work: Callable[[], T]) -> T:
    for shrink in (1, 2, 4):
        context = contextvars.copy_context()
        context.run(_shrink.set, shrink)
        with contextlib.suppress(torch.OutOfMemoryError, MemoryError):
            return context.run(work)
    raise InputError("there is not enough memory for it, even in small tiles")
