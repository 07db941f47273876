"""Training samples: crops of photos under synthetic damage. Images are uint8 (H, W, C)."""

from collections import deque
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from . import overlays
from .chance import grain, log_uniform, one_of
from .shapes import shapes
from .stamps import Stamps

Sample = dict[str, np.ndarray]
POOL = 1500


def _byte(alpha: np.ndarray) -> np.ndarray:
    return cv2.convertScaleAbs(alpha, alpha=255)[..., None]


class Samples:
    def __init__(self, photos: Path, fonts: Path, rng: Generator) -> None:
        self.rng, self.stamper = rng, Stamps(fonts, rng)
        self.photos: deque[np.ndarray] = deque(maxlen=POOL)
        self.stamps: deque[np.ndarray] = deque(maxlen=POOL)
        self.paths = sorted(photos.iterdir())

    def _photo(self) -> np.ndarray:
        """From a pool that turns over slowly, since decoding costs more than a whole sample."""
        if len(self.photos) < 50 or self.rng.random() < 0.25:
            photo = np.asarray(Image.open(one_of(self.rng, self.paths)).convert("RGB"))
            # Real signatures and date stamps hide in the top and bottom margins.
            self.photos.append(photo[len(photo) // 20 : len(photo) * 9 // 10])
        return one_of(self.rng, self.photos)

    def scene(self, size: int, least: float = 0.4, most: float = 4.0) -> np.ndarray:
        """A crop that is shrunk by a factor between `least` and `most`, mirrored and tinted."""
        rng = self.rng
        photo = self._photo()
        shrink = 1.0 if least < 1 and rng.random() < 0.2 else log_uniform(rng, least, most)
        side = min(round(size * shrink), *photo.shape[:2])
        y, x = (rng.integers(0, extent - side + 1) for extent in photo.shape[:2])
        kernel = cv2.INTER_AREA if side > 1.4 * size else cv2.INTER_CUBIC
        image = cv2.resize(photo[y : y + side, x : x + side], (size, size), interpolation=kernel)
        if rng.random() < 0.3:
            amount = rng.uniform(0.2, 0.9)
            image = cv2.addWeighted(image, 1 + amount, cv2.GaussianBlur(image, (3, 3), 0.8), -amount, 0)
        return self.varied(image)

    def varied(self, image: np.ndarray) -> np.ndarray:
        rng = self.rng
        if rng.random() < 0.05:
            image = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
        elif rng.random() < 0.3:  # so that a vivid colour alone is no sign of damage
            boost = rng.uniform(0.9, 1.8)
            mixing = np.eye(3)[rng.permutation(3)] if rng.random() < 0.4 else np.eye(3)
            image = cv2.transform(image, boost * mixing + (1 - boost) / 3)
        ramp = np.linspace(0, 1, 256)[:, None] ** np.exp(rng.normal(0, 0.15) + rng.normal(0, 0.06, 3))
        low, high = (rng.uniform(-15, 35), rng.uniform(215, 310)) if rng.random() < 0.35 else (0, 255)
        table = (low + (high - low) * ramp).round().clip(0, 255).astype(np.uint8)[None]
        return cv2.LUT(cv2.flip(image, 1) if rng.random() < 0.25 else image, table)

    def _stamp(self) -> np.ndarray:
        if len(self.stamps) < 50 or self.rng.random() < 0.06:
            self.stamps.append(self.stamper.render())
        return one_of(self.rng, self.stamps)

    def _mark(self, scene: np.ndarray, opaque: bool, zoom: float = 1.0) -> overlays.Overlay:
        """A mark that can be seen on `scene`. Invisible ones would teach the SDN to guess."""
        while True:
            mark = overlays.mark(self.rng, len(scene), self._stamp(), opaque, zoom)
            change = cv2.mean(cv2.absdiff(mark.over(scene), scene), (mark.cover > 0.2).view(np.uint8))
            if max(change) > self.rng.uniform(10, 28):
                return mark

    def _saved(self, *images: np.ndarray) -> list[np.ndarray]:
        """What resizing and saving do afterwards, alike to every image."""
        rng, result = self.rng, list(images)
        if rng.random() < 0.12:
            sigma = log_uniform(rng, 0.4, 0.9)
            result = [cv2.GaussianBlur(image, (0, 0), sigma) for image in result]
        if rng.random() < 0.35:
            quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(60, 98))]
            files = [cv2.imencode(".jpg", image[..., ::-1], quality)[1] for image in result]
            result = [np.asarray(cv2.imdecode(file, cv2.IMREAD_COLOR_RGB)) for file in files]
        return result

    def _grainy(self, image: np.ndarray) -> np.ndarray:
        if self.rng.random() < 0.85:
            return image
        return cv2.add(image, grain(self.rng, len(image), log_uniform(self.rng, 1, 6)), dtype=cv2.CV_8U)

    def detect(self, size: int, scene: np.ndarray | None = None) -> Sample:
        """`kinds` says which of the SDN's channels the overlay belongs to."""
        rng, pick = self.rng, self.rng.random()
        scene = self.scene(size) if scene is None else self.varied(scene)
        is_mark = pick < 0.6
        opaque = rng.random() < (0.17 if is_mark else 0.88)
        if is_mark:
            overlay = self._mark(scene, opaque)
        else:
            overlay = overlays.paint(rng, size, opaque) if pick < 0.83 else overlays.nothing(size)
        clean = self._grainy(scene)
        damaged = overlay.over(clean)
        change = cv2.transform(cv2.absdiff(damaged, clean), np.full((1, 3), 0.45))[..., None]
        (image,) = self._saved(damaged)
        kinds = np.array([1, is_mark, opaque], np.float32)
        return {"image": image, "scene": scene, "cover": _byte(overlay.cover), "change": change, "kinds": kinds}

    def unmix(self, size: int, enlarged: bool) -> Sample:
        """`enlarged` samples look like a part of a large photo: soft, under broad strokes."""
        rng = self.rng
        scene = self._grainy(self.scene(size, 0.3, 1.5) if enlarged else self.scene(size, 0.7, 4))
        if rng.random() < 0.06:
            overlay = overlays.paint(rng, size, False)
        else:
            zoom = log_uniform(rng, 1, 7) if enlarged else 1
            overlay = self._mark(scene, not enlarged and rng.random() < 0.04, zoom)
        target, image = self._saved(scene, overlay.over(scene))
        ink, opacity = cv2.convertScaleAbs(overlay.ink), np.array([overlay.opacity], np.float32)
        return {"image": image, "target": target, "cover": _byte(overlay.cover), "ink": ink, "opacity": opacity}

    def fill(self, size: int) -> Sample:
        rng = self.rng
        if rng.random() < 0.1:
            hole = _byte(overlays.mark(rng, size, self._stamp(), True).cover)
            hole = cv2.dilate(hole, np.ones((3, 3), np.uint8))
        else:
            hole = cv2.resize(shapes(rng, rng.random() < 0.85), (size, size), interpolation=cv2.INTER_NEAREST)
        return {"target": self.scene(size, 1.2, 5), "cover": (hole > 30).astype(np.uint8)[..., None] * 255}
