"""The LPN's layout map of a whole photo."""

import colorsys

import numpy as np

from . import run
from .regions import blurred, floats, reduced, resized, resized_mask

SIDE = 320  # about the size that the LPN was trained at


def layout_chances(photo: np.ndarray, damage: np.ndarray) -> np.ndarray:
    """Class probabilities for the whole photo, on a coarse grid."""
    shape = reduced(photo.shape, max(photo.shape[:2]) / SIDE)
    return blurred(run.layout(floats(resized(photo, shape)), resized_mask(damage, shape)), 0.8)


def layout_map(photo: np.ndarray, damage: np.ndarray) -> np.ndarray:
    """One colour per class, as uint8 RGB with the photo's proportions."""
    chances = layout_chances(photo, damage)
    palette = [
        colorsys.hsv_to_rgb(0.618 * n % 1, 0.3 + 0.15 * (n % 3), 0.95 - 0.12 * (n % 4)) for n in range(chances.shape[2])
    ]
    shape = reduced(photo.shape, max(photo.shape[:2]) / (2 * SIDE))
    return (np.array(palette) * 255).astype(np.uint8)[resized(chances, shape).argmax(2)]
