"""Training samples: crops of photos under synthetic damage. Images are uint8 (H, W, C)."""

from collections import deque
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from . import overlays, wear
from .chance import log_uniform, one_of
from .cracks import cracks, crazing
from .photos import POOL, Photos
from .shapes import shapes
from .stamps import Stamps

Sample = dict[str, np.ndarray]
DRAWN, BLANK = 0.6, 0.97  # in `wear.flatness`


def _byte(alpha: np.ndarray) -> np.ndarray:
    return cv2.convertScaleAbs(alpha, alpha=255)[..., None]


def _change(damaged: np.ndarray, clean: np.ndarray) -> np.ndarray:
    return cv2.transform(cv2.absdiff(damaged, clean), np.full((1, 3), 0.45))[..., None]


class Samples:
    def __init__(self, photos: Path, fonts: Path | None, rng: Generator) -> None:
        self.rng, self.photos, self.stamper = rng, Photos(photos, rng), Stamps(fonts, rng)
        self.stamps: deque[np.ndarray] = deque(maxlen=POOL)
        self.crazings: deque[np.ndarray] = deque(maxlen=POOL)

    def scene(self, size: int, least: float = 0.4, most: float = 4.0) -> np.ndarray:
        """A crop that is shrunk by a factor between `least` and `most`, mirrored and tinted."""
        rng = self.rng
        photo = self.photos.any(0.25)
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
        """What resizing, sharpening and saving do afterwards, alike to every image."""
        rng, result = self.rng, list(images)
        if rng.random() < 0.12:
            sigma = log_uniform(rng, 0.4, 0.9)
            result = [cv2.GaussianBlur(image, (0, 0), sigma) for image in result]
        if rng.random() < 0.07:
            amount = rng.uniform(0.3, 1)
            result = [wear.sharpened(image, amount) for image in result]
        if rng.random() < 0.4:
            quality = int(rng.triangular(40, 90, 98))
            result = [wear.jpeg(image, quality) for image in result]
        return result

    def _grainy(self, image: np.ndarray) -> np.ndarray:
        if self.rng.random() < 0.85:
            return image
        return wear.grainy(self.rng, image, log_uniform(self.rng, 1, 6))

    def _framed(self, scene: np.ndarray, share: float) -> np.ndarray:
        return wear.framed(self.rng, scene, self.scene(len(scene))) if self.rng.random() < share else scene

    def detect(self, size: int, scene: np.ndarray | None = None) -> Sample:
        """`kinds` says which of the SDN's channels the overlay belongs to."""
        rng, pick = self.rng, self.rng.random()
        scene = self._framed(self.scene(size), 0.05) if scene is None else self.varied(scene)
        is_mark = pick < 0.68
        opaque = rng.random() < (0.17 if is_mark else 0.88)
        if is_mark:
            overlay = self._mark(scene, opaque)
        else:
            overlay = overlays.paint(rng, size, opaque) if pick < 0.86 else overlays.nothing(size)
        if (flat := wear.flatness(scene)) > (DRAWN if opaque else BLANK):
            # On a screenshot, a drawing or a blank ground, lettering belongs to the picture.
            scene, overlay = overlay.over(scene) if is_mark else scene, overlays.nothing(size)
        clean = scene if flat > DRAWN else self._grainy(scene)
        damaged = overlay.over(clean)
        change = _change(damaged, clean)
        (image,) = self._saved(damaged)
        kinds = np.array([1, is_mark, opaque], np.float32)
        return {"image": image, "scene": scene, "cover": _byte(overlay.cover), "change": change, "kinds": kinds}

    def _adorned(self, scene: np.ndarray) -> np.ndarray:
        """`scene` with bright things that are no damage: badges and lettering, or another photo's highlights."""
        rng, size = self.rng, len(scene)
        if rng.random() < 0.35:
            return overlays.mark(rng, size, self._stamp(), True, 0.6).over(scene)
        other = self.scene(size, 1.5, 4.5)
        light = cv2.GaussianBlur(cv2.cvtColor(other, cv2.COLOR_RGB2GRAY), (0, 0), rng.uniform(0.6, 2)).astype(
            np.float32
        )
        shore = np.quantile(light[::3, ::3], 1 - log_uniform(rng, 0.01, 0.12))
        cover = ((light - shore) / rng.uniform(3, 16)).clip(0, 1).astype(np.float32)
        other = cv2.convertScaleAbs(other, alpha=rng.uniform(200, 270) / max(float(light.max()), 100))
        return cv2.blendLinear(scene, other, 1 - cover, cover)

    def scratched(self, size: int, scene: np.ndarray | None = None) -> Sample:
        """An old print for the SDN, in the form of `detect`."""
        rng = self.rng
        scene = self._framed(self.scene(size, 0.6, 4.5), 0.12) if scene is None else self.varied(scene)
        clean = self._adorned(scene) if rng.random() < 0.4 else scene
        clean = wear.aged(rng, clean) if rng.random() < 0.9 else clean
        overlay = cracks(rng, size) if rng.random() < 0.8 else overlays.nothing(size)
        damaged = overlay.over(clean)
        if rng.random() < 0.25:  # the paper has yellowed or darkened too
            tint = np.diag(rng.uniform(0.6, 1) * np.array([1, 0.85, 0.4]) ** rng.uniform(0, 1.6))
            clean, damaged = cv2.transform(clean, tint), cv2.transform(damaged, tint)
        image = wear.worn(rng, damaged, 1.4) if rng.random() < 0.65 else self._saved(damaged)[0]
        cover, kinds = _byte(overlay.cover), np.ones(1, np.float32)
        return {"image": image, "scene": scene, "cover": cover, "change": _change(damaged, clean), "kinds": kinds}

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

    def clean(self, size: int) -> Sample:
        return {"image": self.scene(size, 0.8, 3)}

    def fill(self, size: int, see_through: float = 0.0) -> Sample:
        """In `image` the hole is painted over; the share `see_through` of the paint is thin."""
        rng = self.rng
        if rng.random() < 0.1:
            hole = _byte(overlays.mark(rng, size, self._stamp(), True).cover)
            hole = cv2.dilate(hole, np.ones((3, 3), np.uint8))
        else:
            hole = cv2.resize(shapes(rng, rng.random() < 0.85), (size, size), interpolation=cv2.INTER_NEAREST)
            if rng.random() < 0.2:  # most of the picture, at times
                hole = np.maximum(hole, cv2.resize(shapes(rng, True), (size, size), interpolation=cv2.INTER_NEAREST))
        target, cover = self.scene(size, 0.95, 4), (hole > 30).astype(np.float32)
        image = overlays.painted(rng, cover, rng.random() >= see_through).over(target)
        return {"image": image, "target": target, "cover": _byte(cover)}

    def grid(self, size: int) -> Sample:
        """Upscaling posed as inpainting, in the form of `fill`."""
        scale, side = one_of(self.rng, (2, 3, 4, 4)), -(-size // 12) * 12
        target = self.scene(side, 1.2, 3)
        small = Image.fromarray(target).resize((side // scale,) * 2, Image.Resampling.BICUBIC)
        hole = np.full((size, size, 1), 255, np.uint8)
        hole[scale // 2 :: scale, scale // 2 :: scale] = 0
        image = cv2.resize(np.asarray(small), (side, side), interpolation=cv2.INTER_CUBIC)
        return {"image": image[:size, :size], "target": target[:size, :size], "cover": hole}

    def _detailed(self, size: int) -> np.ndarray:
        """A crop with true detail at every pixel, and more often a busy one: flat ones teach an enhancer little."""
        rng, photo = self.rng, self.photos.any(0.08)
        side = min(size if rng.random() < 0.35 else round(size * log_uniform(rng, 1, 2.5)), *photo.shape[:2])
        corners = rng.integers(0, np.subtract(photo.shape[:2], side - 1), (one_of(rng, (1, 2, 3, 4)), 2))
        crop = max((photo[y : y + side, x : x + side] for y, x in corners), key=wear.busyness)
        crop = np.asarray(Image.fromarray(crop).resize((size, size), Image.Resampling.LANCZOS))
        crop = self.varied(np.ascontiguousarray(np.rot90(crop, int(rng.integers(4)))))
        return overlays.mark(rng, size, self._stamp(), True).over(crop) if rng.random() < 0.05 else crop

    def upscale(self, size: int, clean_share: float) -> Sample:
        target = self._detailed(size)
        return {"image": wear.shrunk(self.rng, target, self.rng.random() < clean_share), "target": target}

    def _crazing(self, size: int) -> np.ndarray:
        """The outline of some cracks and dust."""
        if len(self.crazings) < 30 or self.rng.random() < 0.05:
            self.crazings.append(crazing(self.rng, 2 * size))
        y, x = self.rng.integers(size, size=2).tolist()
        return np.ascontiguousarray(np.rot90(one_of(self.rng, self.crazings)[y : y + size, x : x + size], y))

    def restore(self, size: int) -> Sample:
        rng = self.rng
        target = self._detailed(size) if rng.random() < 0.8 else self.scene(size, 1, 3)
        target = wear.aged(rng, target) if rng.random() < 0.85 else target
        # Only on a print of one colour can a stain be told from the scene.
        image = wear.stained(rng, target) if wear.is_toned(target) and rng.random() < 0.2 else target
        if rng.random() < 0.5:
            return {"image": wear.worn(rng, image), "target": target}
        image = wear.weathered(rng, image, self._crazing(size))
        return {"image": wear.worn(rng, image, 1.4, 6), "target": target}
