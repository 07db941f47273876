"""Things laid over a photo, each on a square of a given size."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from .chance import clouds, grain, ink, log_uniform, one_of
from .shapes import SIDE, shapes


@dataclass
class Overlay:
    cover: np.ndarray  # float32 (H, W) in [0, 1]
    ink: np.ndarray  # float32 (H, W, 3) in [0, 255], premultiplied by `cover`
    opacity: float

    def over(self, photo: np.ndarray) -> np.ndarray:
        through = cv2.cvtColor(1 - self.opacity * self.cover, cv2.COLOR_GRAY2RGB)
        return cv2.addWeighted(photo * through, 1, self.ink, self.opacity, 0, dtype=cv2.CV_8U)


def _coloured(cover: np.ndarray, colour: np.ndarray, opacity: float) -> Overlay:
    return Overlay(cover, cover[..., None] * colour.astype(np.float32), opacity)


def nothing(size: int) -> Overlay:
    return _coloured(np.zeros((size, size), np.float32), np.zeros(3), 0.0)


def paint(rng: Generator, size: int, opaque: bool) -> Overlay:
    """Scribbles, blocks or blobs of one colour or of noise."""
    outline = shapes(rng, False)
    if rng.random() < 0.35:
        outline = cv2.resize(outline, (size, size), interpolation=one_of(rng, (cv2.INTER_AREA, cv2.INTER_NEAREST)))
    else:
        spot = np.array(divmod(one_of(rng, np.flatnonzero(outline).tolist()), SIDE))
        y, x = (spot - rng.integers(size, size=2)).clip(0, SIDE - size)
        outline = outline[y : y + size, x : x + size]
    colour = ink(rng) if rng.random() < 0.6 else rng.integers(0, 256, 3)
    if opaque and rng.random() < 0.3:
        colour = (one_of(rng, (128, 128, 128, colour)) + grain(rng, size, log_uniform(rng, 8, 130))).clip(0, 255)
    return _coloured(outline.astype(np.float32) / 255, colour, 1.0 if opaque else rng.uniform(0.3, 0.8))


def mark(rng: Generator, size: int, stamp: np.ndarray, opaque: bool, zoom: float = 1.0) -> Overlay:
    """`stamp` once or tiled, perhaps turned, recoloured or crossed by lines."""
    tiled = rng.random() < 0.2
    scale = zoom * log_uniform(rng, 0.2, 0.7 if tiled else 1.1) * (2 if rng.random() < 0.08 else 1)
    shape = max(2, round(stamp.shape[1] * scale)), max(2, round(stamp.shape[0] * scale))
    stamp = cv2.resize(stamp, shape, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    if scale > 1.5 and rng.random() < 0.7:  # large lettering has crisp edges
        alpha = stamp[..., 3:].astype(np.float32)
        stamp = (stamp * (((alpha - 128) * scale + 128).clip(0, 255) / alpha.clip(1))).clip(0, 255).astype(np.uint8)
    centre = (np.array(shape) * rng.uniform(0.15, 0.85, 2)).astype(int)
    if tiled:
        stamp = np.pad(stamp, ((0, int(rng.integers(8, 90))), (0, int(rng.integers(8, 90))), (0, 0)))
    angle = rng.uniform(-50, 50) if rng.random() < (0.7 if tiled else 0.2) else one_of(rng, (0,) * 30 + (90,))
    matrix = cv2.getRotationMatrix2D(centre.tolist(), angle, 1)
    matrix[:, 2] += rng.integers(size // 5, size * 4 // 5, 2) - centre
    layer = cv2.warpAffine(stamp, matrix, (size, size), borderMode=cv2.BORDER_WRAP if tiled else cv2.BORDER_CONSTANT)
    if rng.random() < 0.06:
        x, slope, shade = rng.integers(size), rng.uniform(0.5, 1.5), (*[one_of(rng, (255, 160))] * 3, 255)
        for sign in (-1, 1):
            ends = (int(x - sign * slope * size), -size // 2), (int(x + sign * slope * size), size * 3 // 2)
            cv2.line(layer, *ends, shade, int(rng.integers(1, 3)), cv2.LINE_AA)
    pixels = layer.astype(np.float32)
    strength = np.minimum(rng.uniform(1, 1.25), 255 / pixels[..., 3].clip(1))
    if rng.random() < 0.06:  # worn, like a rubber stamp
        strength *= (0.9 + 0.3 * clouds(rng, size, size // int(rng.integers(2, 8)))).clip(0, 1)
    pixels *= strength[..., None]
    cover, opacity = pixels[..., 3] / 255, 1.0 if opaque else rng.uniform(0.18, 0.82)
    if rng.random() < 0.3:
        return _coloured(cover, ink(rng), opacity)
    return Overlay(cover, np.ascontiguousarray(pixels[..., :3]), opacity)
