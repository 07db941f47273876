"""Remembers finished inputs, so that a rerun skips them. It is a cache: without it, they are made again."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable
from pathlib import Path

import platformdirs

from .. import __version__
from ..engine import weights
from .sources import files_of
from .work import Order


def _stamps(files: Iterable[Path]) -> list[list[str | int]]:
    stats = ((file, file.stat()) for file in files if file.is_file())
    return [[str(file.resolve()), stat.st_size, stat.st_mtime_ns] for file, stat in stats]


class Ledger:
    def __init__(self, lasting: bool, overwrite: bool, *destinations: Path | None) -> None:
        self.terms = __version__, weights.fingerprint(), overwrite, [d and d.resolve() for d in destinations]
        try:
            self._open(platformdirs.user_cache_path("inpaint", ensure_exists=True) / "done.sqlite" if lasting else "")
        except (OSError, sqlite3.Error):  # a read-only home must not stop the repairs
            self._open("")

    def _open(self, file: Path | str) -> None:
        self.database = sqlite3.connect(file, timeout=60, isolation_level=None)
        self.database.execute("CREATE TABLE IF NOT EXISTS done (key BLOB PRIMARY KEY, outputs TEXT)")

    def key(self, order: Order, place: Path) -> bytes:
        """Changes with anything that the result depends on."""
        files = *files_of(order.source), *files_of(order.mask), Path(order.options.get("model") or "")
        return hashlib.sha256(
            ascii((self.terms, order.task.name, order.options, place, _stamps(files))).encode()
        ).digest()

    def outputs(self, key: bytes) -> list[Path]:
        """The files that were made, if all are still as they were written."""
        row = self.database.execute("SELECT outputs FROM done WHERE key = ?", (key,)).fetchone()
        stamps = json.loads(row[0]) if row else []
        files = [Path(name) for name, *_ in stamps]
        return files if _stamps(files) == stamps else []

    def record(self, key: bytes, outputs: list[Path]) -> None:
        self.database.execute("REPLACE INTO done VALUES (?, ?)", (key, json.dumps(_stamps(outputs))))
