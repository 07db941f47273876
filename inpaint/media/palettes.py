"""A GIF's colours, for stills and for animations."""

import numpy as np


def packed(colours: np.ndarray) -> np.ndarray:
    """One number for each RGB colour."""
    return colours[..., :3] @ np.array([1, 1 << 8, 1 << 16], np.int32)


def unpacked(codes: np.ndarray) -> np.ndarray:
    return (codes[..., None] >> np.array([0, 8, 16]) & 255).astype(np.uint8)


def nearest(palette: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """For each of `colours`, the index of the nearest one in `palette`."""
    used, places = np.unique(packed(colours), return_inverse=True)
    signed = palette.astype(int)
    indices = np.array([np.square(signed - colour).sum(1).argmin() for colour in unpacked(used)], np.uint8)
    return indices[places].reshape(colours.shape[:-1])
