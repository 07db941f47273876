"""Registers two views by the pixels that both show. Library optical flow would follow the damage itself."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..regions import Shape, blurred, floats, reduced, resized

OUTLIER = 0.05  # a difference in brightness from which a pixel counts for little


@dataclass
class View:
    colour: np.ndarray  # float32 (h, w, 3)
    seen: np.ndarray  # float32 (h, w): how much of each pixel is the picture's own, and no hole or outside


def warped(
    image: np.ndarray, matrix: np.ndarray, shape: Shape, outside: int | None = None, kernel: int = cv2.INTER_LINEAR
) -> np.ndarray:
    """`image` under `matrix`, averaged where that shrinks it. Edges repeat, unless `outside` is given."""
    factor = int(np.clip(np.ceil(0.7 / np.sqrt(abs(np.linalg.det(matrix)) + 1e-9)), 1, 4))
    fine, size = scaling(factor) @ matrix, (shape[1] * factor, shape[0] * factor)
    border = cv2.BORDER_REPLICATE if outside is None else cv2.BORDER_CONSTANT
    return resized(cv2.warpAffine(image, fine[:2], size, None, kernel, border, [outside or 0]), shape)


def scaling(factor: float, left: float = 0, top: float = 0) -> np.ndarray:
    """The matrix that crops at a corner and then scales, with pixel centres on whole numbers."""
    return np.array([[factor, 0, (0.5 - left) * factor - 0.5], [0, factor, (0.5 - top) * factor - 0.5], [0, 0, 1]])


def view(image: np.ndarray, hole: np.ndarray, matrix: np.ndarray, shape: Shape, outside: int = 255) -> View:
    """With `outside` at 0, what is beyond the picture counts as seen."""
    hidden = warped(hole.view(np.uint8) * np.uint8(255), matrix, shape, outside)
    return View(floats(warped(image, matrix, shape)), (hidden < 8).astype(np.float32))


def grid(shape: Shape) -> np.ndarray:
    """Each pixel's own x and y."""
    return np.dstack(np.meshgrid(*(np.arange(n, dtype=np.float32) for n in shape[1::-1])))


def sampled(image: np.ndarray, places: np.ndarray, kernel: int = cv2.INTER_LINEAR) -> np.ndarray:
    return cv2.remap(image, places, None, kernel, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]


def _levels(picture: View, count: int) -> list[np.ndarray]:
    """Per size, coarsest first: brightness, its two slopes, and how far those can be trusted."""
    grey = cv2.cvtColor(picture.colour, cv2.COLOR_RGB2GRAY)
    both, levels = cv2.merge([grey * picture.seen, picture.seen]), []
    for level in range(count):
        total, share = cv2.split(blurred(resized(both, reduced(grey.shape, 2**level)), 0.7))
        mean = total / (share + 1e-6)
        slopes = (cv2.Sobel(mean, -1, dx, 1 - dx, ksize=1, scale=0.5) for dx in (1, 0))
        levels.append(cv2.merge([mean, *slopes, (2 * share - 1).clip(0, 1) ** 3]))
    return levels[::-1]


def _equations(here: np.ndarray, there: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, ...]:
    """Lucas and Kanade's slopes, error and weight per pixel."""
    (ours, ox, oy, trust), (theirs, tx, ty, their_trust) = cv2.split(here), cv2.split(sampled(there, places))
    weight, error = trust * their_trust, ours - theirs
    error -= np.vdot(error, weight) / (weight.sum() + 1e-3)
    return (ox + tx) / 2, (oy + ty) / 2, error, weight / (1 + (error / OUTLIER) ** 2)


class Registration:
    """Finds where the pixels of one view are in others, which are roughly aligned with it already."""

    def __init__(self, target: View) -> None:
        self.shape = target.seen.shape
        self.levels = _levels(target, int(np.clip(np.log2(min(self.shape) / 11), 0, 3)) + 1)
        self.grids = [grid(level.shape) for level in self.levels]
        self.bases = [np.dstack([(g + 0.5) / g.shape[1::-1] * 2 - 1, np.ones(g.shape[:2])]) for g in self.grids]
        self.bases = [basis.astype(np.float32).reshape(-1, 3) for basis in self.bases]

    def _affine(self, levels: list[np.ndarray]) -> np.ndarray:
        """Shifts, as shares of the view's size, per unit of the basis."""
        motion = np.zeros((3, 2), np.float32)
        for here, there, own, basis in zip(self.levels, levels, self.grids, self.bases, strict=True):
            size = np.array(own.shape[1::-1], np.float32)
            for _ in range(4 if len(basis) < 1500 else 1 if len(basis) > 5000 else 2):
                across, down, error, weight = _equations(
                    here, there, own + (basis @ (motion * size)).reshape(own.shape)
                )
                slopes = np.hstack([across.reshape(-1, 1) * basis, down.reshape(-1, 1) * basis])
                weighted = slopes.T * weight.ravel()
                # Where nothing can be seen to move, such as a plain wall, nothing is taken to.
                damping = np.diag([2, 2, 1, 2, 2, 1]) * 5e-6 * len(basis)
                step = np.linalg.solve(weighted @ slopes + damping, weighted @ error.ravel())
                motion += step.reshape(2, 3).T / size
        return motion

    def matrix(self, source: View) -> np.ndarray:
        """The affine motion from the target to `source`."""
        height, width = self.shape
        basis = np.array([[2 / width, 0, 1 / width - 1], [0, 2 / height, 1 / height - 1], [0, 0, 1]])
        shifts = (self._affine(_levels(source, len(self.levels))) * (width, height)).T @ basis
        return np.eye(3) + np.vstack([shifts, np.zeros(3)])

    def flow(self, source: View) -> np.ndarray:
        """Each pixel's shift (h, w, 2): affine at first, then local. Under a hole it follows the surroundings."""
        levels = _levels(source, len(self.levels))
        motion, local = self._affine(levels), np.zeros((2, 2, 2), np.float32)
        for here, there, own, basis in list(zip(self.levels, levels, self.grids, self.bases, strict=True))[-2:]:
            size = np.array(own.shape[1::-1], np.float32)
            rigid, local = (basis @ (motion * size)).reshape(own.shape), resized(local, own.shape) * size
            for _ in range(2):
                local = _refined(local, *_equations(here, there, own + rigid + local))
            flow, local = rigid + local, local / size
        return flow


def _refined(
    flow: np.ndarray, across: np.ndarray, down: np.ndarray, error: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    """Solves for the whole of `flow` in a narrow window with a wide skirt, so that it stays smooth."""
    error = error + across * flow[..., 0] + down * flow[..., 1]
    x, y = across * weight, down * weight
    near = blurred(cv2.pyrDown(cv2.merge([x * across, x * down, y * down, x * error, y * error])), 1.5)
    wide = resized(blurred(near[::3, ::3], max(near.shape) / 24), near.shape)
    xx, xy, yy, xe, ye = cv2.split(near + 0.15 * wide)
    xx, yy = xx + 8e-6, yy + 8e-6
    inverse = 1 / (xx * yy - xy * xy)
    return resized(cv2.merge([(yy * xe - xy * ye) * inverse, (xx * ye - xy * xe) * inverse]), error.shape)
