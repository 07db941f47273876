"""Gently corrects the fading and the colour cast of an old print."""

import numpy as np

from .regions import floats, integers, tiles

STRENGTH = 0.7  # the share of the way to full contrast, and to neutral blacks and whites
MOST_GAIN = 1.6
MOST_CAST = 0.1
SEPIA = 0.11  # the strongest tone that a one-colour print keeps
ONE_COLOUR = 0.03  # how far colours may stray from what brightness alone predicts, in a toned print
LEVELS = np.linspace(0, 1, 4096)


def _brightness(rgb: np.ndarray) -> np.ndarray:
    """Written so that it is exact for grey."""
    green = rgb[..., 1]
    return green + 0.299 * (rgb[..., 0] - green) + 0.114 * (rgb[..., 2] - green)


def _at(table: np.ndarray, brightness: np.ndarray) -> np.ndarray:
    return table.take((brightness * (len(LEVELS) - 1)).astype(np.int32), 0, mode="clip")


def _sample(photo: np.ndarray, void: np.ndarray | None) -> np.ndarray:
    """Rows of brightness and of RGB less brightness, darkest first. Margins are often bare paper, and left out."""
    inner = tuple(slice(n // 16, n - n // 16, max(1, max(photo.shape) // 300)) for n in photo.shape[:2])
    rgb = floats(photo[inner].reshape(-1, 3) if void is None else photo[inner][~void[inner]])
    brightness = _brightness(rgb)
    return np.c_[brightness, rgb - brightness[:, None]][brightness.argsort()]


def _lift(low: float, high: float) -> tuple[np.ndarray, float]:
    """What to add at each of `LEVELS`, and the gain in contrast. Black and white stay put, so nothing is clipped."""
    moves = STRENGTH * np.array([min(0.02 - low, 0), max(0.94 - high, 0)])
    moves *= min(1, (MOST_GAIN - 1) * (high - low) / (np.ptp(moves) + 1e-6))
    return np.interp(LEVELS, (0, low, high, 1), (0, *moves, 0)), 1 + np.ptp(moves) / (high - low)


def _cast(pixels: np.ndarray, gain: float) -> tuple[np.ndarray, float]:
    """The colour to take away at each of `LEVELS`, and by how much to multiply what is left."""

    def through(*parts: np.ndarray) -> np.ndarray:
        knots = np.array([np.median(part, 0) for part in parts])
        return np.stack([np.interp(LEVELS, knots[:, 0], channel) for channel in knots.T[1:]], 1)

    tone = through(*np.array_split(pixels, 24))
    stray, depth = (np.linalg.norm(x, axis=1) for x in (pixels[:, 1:] - _at(tone, pixels[:, 0]), tone))
    if np.percentile(stray, 90) < ONE_COLOUR + 0.1 * depth.max():
        return np.zeros_like(tone), min(0.85, SEPIA / (depth.max() + 1e-6))
    # Fading tints the blacks and the whites. In a photo with its full contrast, their colours are the scene's.
    ends = through(pixels[: len(pixels) // 40], pixels[-len(pixels) // 40 :])
    return STRENGTH * min(1, 0.25 + 4 * (gain - 1)) * ends.clip(-MOST_CAST, MOST_CAST), gain


def revive(photo: np.ndarray, void: np.ndarray | None) -> None:
    """Works in place. Grey stays grey."""
    pixels = _sample(photo, void)
    low, high = np.percentile(pixels[:, 0], (0.3, 99.8)) if len(pixels) >= 100 else (0, 0)
    if high - low < 0.05:
        return
    lift, gain = _lift(low, high)
    cast, saturation = _cast(pixels, gain)
    table = (lift[:, None] - saturation * cast).astype(np.float32)
    for tile in tiles(photo.shape, 256):
        rgb = floats(photo[tile])
        brightness = _brightness(rgb)
        rgb += np.float32(saturation - 1) * (rgb - brightness[..., None]) + _at(table, brightness)
        photo[tile] = integers(rgb, photo.dtype)
