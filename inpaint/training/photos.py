"""The user's photos, read as every task reads them."""

import functools
import sys
from collections import deque
from pathlib import Path

import numpy as np
from numpy.random import Generator

from .. import media
from ..engine.regions import reduced, resized
from ..errors import InputError
from ..media.picture import eight_bit
from .chance import one_of

POOL = 1500
SMALLEST, MOST_PIXELS = 64, 1_000_000  # larger photos are shrunk, which also sharpens them


@functools.lru_cache(POOL + 200)
def _read(path: Path) -> np.ndarray:
    photo = eight_bit(media.read(path).rgb())
    if min(photo.shape[:2]) < SMALLEST:
        raise InputError(f"{path}: the photo is under {SMALLEST} pixels high or wide")
    photo = resized(photo, reduced(photo.shape, max(1, np.sqrt(photo[..., 0].size / MOST_PIXELS))))
    return photo[len(photo) // 20 : len(photo) * 9 // 10]  # real signatures and date stamps hide in the margins


def pictures_under(folder: Path) -> list[Path]:
    return [path for part in sorted([folder, *folder.glob("**/*/")]) for path in media.images_in(part)]


class Photos:
    def __init__(self, folder: Path, rng: Generator) -> None:
        if not folder.is_dir():
            raise InputError(f"{folder}: there is no such folder")
        self.folder, self.rng, self.pool = folder, rng, deque[Path](maxlen=POOL)
        self.paths = pictures_under(folder)

    def _admit(self) -> None:
        while self.paths:
            path = one_of(self.rng, self.paths)
            try:
                _read(path)
            except InputError as error:
                print(f"skipped {error}", file=sys.stderr)
                self.paths.remove(path)
            else:
                return self.pool.append(path)
        raise InputError(f"{self.folder}: the folder holds no readable photo")

    def any(self, turnover: float) -> np.ndarray:
        """From a pool that turns over slowly, since decoding costs more than a whole sample."""
        if len(self.pool) < 50 or self.rng.random() < turnover:
            self._admit()
        return _read(one_of(self.rng, self.pool))
