"""Random values and fields that the synthesis modules share."""

import functools
from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator

T = TypeVar("T")


def one_of(rng: Generator, options: Sequence[T]) -> T:
    return options[int(rng.integers(len(options)))]


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


@functools.cache
def _noise_bank() -> np.ndarray:
    return np.random.default_rng(0).standard_normal((1024, 1024, 3), dtype=np.float32)


def noise(rng: Generator, size: int) -> np.ndarray:
    y, x = rng.integers(0, 1024 - size, 2)
    return _noise_bank()[y : y + size, x : x + size]


def grain(rng: Generator, size: int, sigma: float) -> np.ndarray:
    """Noise that is coloured or grey, fine or clumped."""
    field = noise(rng, size)
    if rng.random() < 0.35:
        field = cv2.cvtColor(field[..., 0], cv2.COLOR_GRAY2RGB)
    if rng.random() < 0.35:
        spread = rng.uniform(0.5, 1.2)
        return cv2.GaussianBlur(field, (0, 0), spread) * (sigma * 2.5 * spread)
    return field * sigma


def clouds(rng: Generator, size: int, cells: int) -> np.ndarray:
    coarse = rng.standard_normal((cells, cells), dtype=np.float32)
    return cv2.resize(coarse, (size, size), interpolation=cv2.INTER_CUBIC)


def ink(rng: Generator) -> np.ndarray:
    """An RGB colour, as often white, black, grey or pure as people's overlays are."""
    pick = rng.random()
    if pick < 0.3:
        return np.full(3, 255)
    if pick < 0.39:
        return np.zeros(3, int)
    if pick < 0.52:
        return np.full(3, rng.integers(60, 256))
    return rng.integers(0, 2, 3) * 255 if pick < 0.6 else rng.integers(0, 256, 3)
