"""Landmarks, (68, 2) as x and y with pixel centres on whole numbers, and the aligned crop that they define."""

import cv2
import numpy as np

from ...nets.face import SIZE
from ..regions import Box

# Where an aligned face has its eyes and its mouth, as shares of the crop.
TEMPLATE = np.array([0.34 + 0.38j, 0.66 + 0.38j, 0.5 + 0.71j])
FINDER_SIZE = 96  # the finder's close look


def similarity(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The 3×3 matrix that best turns, scales and shifts one set of complex points onto another."""
    centred = source - source.mean()
    turn = np.vdot(centred, target - target.mean()) / np.vdot(centred, centred)
    shift = target.mean() - turn * source.mean()
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag], [0, 0, 1]])


def alignment(points: np.ndarray, size: int = SIZE) -> np.ndarray:
    """The matrix from the picture to the aligned crop."""
    anchors = np.stack([points[36:42].mean(0), points[42:48].mean(0), points[48:60].mean(0)])
    return similarity(anchors @ [1, 1j], TEMPLATE * size)


def moved(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return points @ matrix[:2, :2].T + matrix[:2, 2]


def extent(points: np.ndarray) -> float:
    """About the face's width."""
    return float(3 * np.sqrt(points.var(0).sum()))


def outline(points: np.ndarray, margin: float = 0.0) -> np.ndarray:
    """The face with its forehead, as a convex polygon for OpenCV, grown by the share `margin`."""
    up = points[36:48].mean(0) - points[48:60].mean(0)
    corners = np.concatenate([points[:17], points[[0, 16]] + 0.35 * up, points[18:26] + 0.55 * up])
    centre = corners.mean(0)
    return cv2.convexHull((centre + (corners - centre) * (1 + margin)).round().astype(np.int32))


def zone(points: np.ndarray, margin: float, box: Box) -> np.ndarray:
    """The inside of the `outline`, as a mask over `box`."""
    mask = np.zeros([side.stop - side.start for side in box], np.uint8)
    return cv2.fillConvexPoly(mask, outline(points - (box[1].start, box[0].start), margin), 1).view(bool)
