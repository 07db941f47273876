"""Physical damage to a print: cracks, creases, scratches, dust and flaking."""

import cv2
import numpy as np
from numpy.random import Generator

from .chance import clouds, log_uniform, one_of
from .overlays import Overlay

FINE = 2  # lines are drawn this much larger, so that they can be thinner than a pixel


def _path(rng: Generator, size: int, length: float, bend: float, jitter: float) -> np.ndarray:
    """Points 3 pixels apart, on a curve whose middle is in view."""
    steps = max(3, int(length / 3))
    kinks = rng.normal(0, 0.6, steps) * (rng.random(steps) < jitter / 8)
    turn = np.convolve(rng.normal(0, bend, steps + 4), np.ones(5) / 2, "valid") + kinks
    heading = rng.uniform(0, 2 * np.pi) if rng.random() < 0.8 else np.pi / 2 * rng.integers(2) + rng.normal(0, 0.06)
    angle = heading + np.cumsum(turn) - turn[: steps // 2].sum() + rng.normal(0, jitter, steps)
    path = np.cumsum(3 * np.stack([np.cos(angle), np.sin(angle)], 1), 0)
    return path - path[steps // 2] + rng.uniform(0, size, 2)


def _stroke(rng: Generator, canvas: np.ndarray, path: np.ndarray, width: float, level: float, uneven: float) -> None:
    points, step = (path * FINE * 8).astype(np.int32), int(rng.integers(2, 6)) if uneven else len(path)
    starts = range(0, len(path) - 1, step)
    swell = np.convolve(rng.normal(0, uneven, len(starts) + 2), np.ones(3) / 1.7, "valid")
    for start, change in zip(starts, np.exp(swell).clip(0, 3).tolist(), strict=True):
        shade, thickness = min(255, int(255 * level * change**0.6)), max(1, round(FINE * width * change))
        cv2.polylines(canvas, [points[start : start + step + 1]], False, shade, thickness, cv2.LINE_8, 3)


def _lines(rng: Generator, size: int, widest: float = 6.5) -> np.ndarray:
    """Cracks with their branches, and straight scratches."""
    canvas = np.zeros((FINE * size, FINE * size), np.uint8)
    for _ in range(one_of(rng, (1, 1, 1, 2, 2, 3, 5))):
        bend, jitter = log_uniform(rng, 0.002, 0.06), one_of(rng, (0.02, 0.15, 0.3, 0.45, 0.6))
        path = _path(rng, size, log_uniform(rng, 30, 4 * size), bend, jitter)
        width, level = log_uniform(rng, 0.6, widest), min(1, rng.uniform(0.4, 1.4))
        for _ in range(one_of(rng, (0, 0, 0, 1, 3, 8))):
            twig = _path(rng, size, log_uniform(rng, 10, 110), 0.04, max(jitter, 0.2))
            _stroke(rng, canvas, twig - twig[0] + path[rng.integers(len(path))], width / 2.5, 0.7 * level, 0.3)
        _stroke(rng, canvas, path, width, level, one_of(rng, (0, 0.15, 0.35, 0.55)))
    if rng.random() < 0.55:  # ragged edges
        shift = [clouds(rng, FINE * size, size // int(rng.integers(2, 5))) * rng.uniform(0.5, 2.2) for _ in "xy"]
        y, x = np.indices(canvas.shape, np.float32)
        canvas = np.asarray(cv2.remap(canvas, x + shift[0], y + shift[1], cv2.INTER_LINEAR))
    return cv2.resize(canvas, (size, size), interpolation=cv2.INTER_AREA).astype(np.float32) / 255


def _dust(rng: Generator, size: int) -> np.ndarray:
    """Specks and hairs."""
    canvas = np.zeros((FINE * size, FINE * size), np.uint8)
    for _ in range(int(log_uniform(rng, 2, 40))):
        level = min(1, rng.uniform(0.4, 1.2))
        if rng.random() < 0.2:
            _stroke(rng, canvas, _path(rng, size, rng.uniform(6, 30), 0.25, 0.1), rng.uniform(0.5, 1.5), level, 0)
        else:
            speck = rng.uniform(0, size, 2) + rng.normal(0, log_uniform(rng, 0.6, 2.5), (7, 2))
            cv2.fillPoly(canvas, [(speck * FINE * 8).astype(np.int32)], int(255 * level), cv2.LINE_8, 3)
    return cv2.resize(canvas, (size, size), interpolation=cv2.INTER_AREA).astype(np.float32) / 255


def _flakes(rng: Generator, size: int) -> np.ndarray:
    """Lost emulsion, with a coast-like outline and islands around it."""
    cell, rough = log_uniform(rng, 18, 90), rng.uniform(0.35, 0.7)
    field = np.sum([rough**n * clouds(rng, size, min(size, int(size / cell * 2.2**n) + 2)) for n in range(4)], 0)
    shore = np.quantile(field[::4, ::4], 1 - log_uniform(rng, 0.01, 0.3))
    return ((field - shore) * cell / 3).clip(0, 1).astype(np.float32)


def crazing(rng: Generator, size: int) -> np.ndarray:
    """The cover of many fine cracks and specks."""
    layers = [_lines(rng, size, 2.5) for _ in range(one_of(rng, (1, 2, 4, 8)))] + [_dust(rng, size)]
    return np.max([layer * rng.uniform(0.4, 1) for layer in layers], 0)


def cracks(rng: Generator, size: int) -> Overlay:
    """Mostly bare paper showing through, sometimes dirt, and often a shadow where the print is raised."""
    pick = rng.random()
    cover = _lines(rng, size) if pick < 0.7 else _flakes(rng, size) if pick < 0.87 else _dust(rng, size)
    for extra, share in ((_dust, 0.25), (_flakes, 0.06), (_lines, 0.12)):
        if rng.random() < share:
            cover = np.maximum(cover, extra(rng, size))
    light = rng.random() < (0.86 if pick < 0.7 else 0.93)
    shade = min(255, rng.uniform(195, 275)) if light else rng.uniform(0, 70)
    mottle = (clouds(rng, size, size // 12) + 0.6 * clouds(rng, size, size // 3)) * rng.uniform(0, 14)
    paper = shade - np.array([0, 0.35, 1], np.float32) * rng.uniform(0, 45) * rng.random() + mottle[..., None]
    ink = paper.clip(0, 255) * cover[..., None]
    if light and rng.random() < 0.4:
        angle, reach = rng.uniform(0, 2 * np.pi), rng.uniform(1, 3)
        move = np.array([[1, 0, reach * np.cos(angle)], [0, 1, reach * np.sin(angle)]])
        shadow = cv2.GaussianBlur(cv2.warpAffine(cover, move, (size, size)), (0, 0), reach / 2.5)
        shadow *= (rng.uniform(0.25, 0.8) + 0.25 * clouds(rng, size, size // 12)).clip(0, 0.9)
        cover = cover + (1 - cover) * shadow
    return Overlay(cover, ink.astype(np.float32), 1.0 if 0.7 < pick < 0.87 else min(1, rng.uniform(0.25, 1.6)))
