"""Training samples for the face finder. Images are uint8 (H, W, C)."""

import cv2
import numpy as np

from ..engine.faces.geometry import FINDER_SIZE, alignment, extent, moved
from . import wear
from .chance import grain, ink, log_uniform
from .portraits import Portraits
from .samples import Sample, Samples


class FaceScenes:
    def __init__(self, faces: Portraits, samples: Samples) -> None:
        self.faces, self.samples, self.rng = faces, samples, samples.rng

    def _pasted(self, canvas: np.ndarray, patch: np.ndarray, matrix: np.ndarray) -> np.ndarray:
        scale, size = np.sqrt(np.linalg.det(matrix)), canvas.shape[:2]
        patch = cv2.GaussianBlur(patch, (0, 0), 0.35 / scale) if scale < 0.7 else patch
        fade = self.rng.uniform(2, 30)
        down, across = (np.minimum(np.arange(n), np.arange(n)[::-1]).clip(max=fade) / fade for n in patch.shape[:2])
        alpha = cv2.warpAffine(np.outer(down, across).astype(np.float32), matrix[:2], size)
        patch = cv2.warpAffine(patch, matrix[:2], size, borderMode=cv2.BORDER_REPLICATE)
        return cv2.blendLinear(canvas, patch, 1 - alpha, alpha)

    def _placement(self, points: np.ndarray, size: int) -> np.ndarray:
        rng = self.rng
        if size == FINDER_SIZE and rng.random() < 0.8:
            return self.faces.shaken(alignment(points, size), size, log_uniform(rng, 0.02, 0.12))
        turn = cv2.getRotationMatrix2D((0, 0), rng.normal(0, 17), log_uniform(rng, 22, 85) / extent(points))
        turn[:, 2] = rng.uniform(0.15, 0.85, 2) * size - turn[:, :2] @ points.mean(0)
        return np.vstack([turn, [0, 0, 1]])

    def scene(self, size: int) -> Sample:
        """A face on a photo that has none. A decoy is pasted too, so that the seam gives nothing away."""
        rng, scenes = self.rng, self.samples
        (image, points), canvas = self.faces.portrait(), scenes.scene(size, 1, 4)
        matrix, present = self._placement(points, size), rng.random() < 0.88
        decoy = size > FINDER_SIZE or not present
        places = [(scenes.scene(len(image), 1, 2), self._placement(points, size))] if decoy else []
        for patch, place in places + [(image, matrix)] * present:
            canvas = self._pasted(canvas, patch, place)
            if rng.random() < 0.65:
                hole = cv2.warpAffine(
                    self.faces.occlusion(), (place @ np.linalg.inv(alignment(points)))[:2], (size, size)
                )
                canvas = self._covered(canvas, hole.astype(np.float32) / 255)
        if rng.random() < 0.3:
            canvas = cv2.GaussianBlur(canvas, (0, 0), log_uniform(rng, 0.4, 1.3))
        if rng.random() < 0.25:
            canvas = wear.jpeg(wear.grainy(rng, canvas, log_uniform(rng, 1, 8)), int(rng.integers(35, 95)))
        return {"image": canvas, "points": moved(points, matrix).astype("f"), "present": np.array([present], "f")}

    def lookalike(self, image: np.ndarray, points: np.ndarray) -> Sample:
        """A close look, in the form of `scene`, at what was wrongly taken for a face."""
        matrix, size = self.faces.shaken(alignment(points, FINDER_SIZE), FINDER_SIZE, 0.06), (FINDER_SIZE, FINDER_SIZE)
        crop = self.samples.varied(cv2.warpAffine(image, matrix[:2], size, borderMode=cv2.BORDER_REPLICATE))
        if self.rng.random() < 0.5:
            crop = self._covered(crop, cv2.resize(self.faces.occlusion(), size).astype(np.float32) / 255)
        return {"image": crop, "points": moved(points, matrix).astype("f"), "present": np.zeros(1, "f")}

    def _covered(self, canvas: np.ndarray, hole: np.ndarray) -> np.ndarray:
        """Mostly with the grey that the engine puts over known damage."""
        rng, pick = self.rng, self.rng.random()
        if pick < 0.12:
            paint = self.samples.scene(len(canvas), 1, 4)
        else:
            paint = np.full_like(canvas, ink(rng) if pick < 0.2 else 128)
        if pick < 0.16:
            paint = (paint + grain(rng, len(canvas), log_uniform(rng, 2, 60))).clip(0, 255).astype(np.uint8)
        return cv2.blendLinear(canvas, paint, 1 - hole, hole)
