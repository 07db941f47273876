"""Writes that leave either the whole new file or nothing changed."""

import contextlib
import secrets
from collections.abc import Iterable, Iterator
from pathlib import Path

from .errors import InputError, reason


def check_not_input(path: Path, inputs: Iterable[Path]) -> None:
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path}: this is an input, and inputs are never overwritten")


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {reason(error)}") from error


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A hidden file to write, which becomes `path` if all goes well."""
    part = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            yield part
            part.replace(path)
    finally:
        with contextlib.suppress(OSError):
            part.unlink()


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as part:
        part.write_bytes(data)
