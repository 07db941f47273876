"""Writes that leave either the whole new file or nothing changed."""

import contextlib
import secrets
from pathlib import Path

from .errors import InputError


def write_atomically(path: Path, data: bytes) -> None:
    part = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        part.write_bytes(data)
        part.replace(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {str(error.strerror).lower()}") from error
    finally:
        with contextlib.suppress(OSError):
            part.unlink()
