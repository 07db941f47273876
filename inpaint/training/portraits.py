"""Aligned faces and their occlusions. Images are uint8 (H, W, C)."""

import sys
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from .. import media
from ..engine.faces.find import new_faces
from ..engine.faces.geometry import alignment, extent, moved, outline
from ..engine.regions import reduced, resized
from ..engine.video.frame import Frame
from ..errors import InputError
from ..media.picture import eight_bit
from ..nets.face import MIRRORED, SIZE
from .photos import pictures_under
from .samples import Sample
from .shapes import shapes

Portrait = tuple[np.ndarray, np.ndarray]


def _labelled(folder: Path) -> Iterator[tuple[Path, np.ndarray]]:
    for path in pictures_under(folder):
        try:
            image = media.read(path).rgb()
        except InputError as error:
            print(f"skipped {error}", file=sys.stderr)
            continue
        nothing = np.zeros(image.shape[:2], bool)
        if faces := new_faces(Frame(0, image, nothing, nothing)):
            yield path, max(faces, key=extent)
        else:
            print(f"skipped {path}: no face was found", file=sys.stderr)


class Portraits:
    """`folder` holds pictures of one face each.

    Its `landmarks.npz` lists their `names` and `points`. Without that file, the face finder labels them.
    """

    def __init__(self, folder: Path, rng: Generator) -> None:
        if not folder.is_dir():
            raise InputError(f"{folder}: there is no such folder")
        if (file := folder / "landmarks.npz").is_file():
            table = np.load(file)
            labels = {folder / name: points for name, points in zip(table["names"], table["points"], strict=True)}
        else:
            labels = dict(_labelled(folder))
        if not labels:
            raise InputError(f"{folder}: the folder holds no readable portrait")
        self.paths, self.points, self.rng = list(labels), np.array(list(labels.values()), float), rng

    def plain(self, index: int) -> Portrait:
        """A large face is shrunk, since warping it would alias."""
        image, points = eight_bit(media.read(self.paths[index]).rgb()), self.points[index]
        if (factor := extent(points) / SIZE) > 1.5:
            image, points = resized(image, reduced(image.shape, factor)), (points + 0.5) / factor - 0.5
        return image, points

    def portrait(self) -> Portrait:
        """Any one, mirrored and tinted."""
        rng = self.rng
        image, points = self.plain(int(rng.integers(len(self.paths))))
        if rng.random() < 0.5:
            image, points = cv2.flip(image, 1), points[MIRRORED] * [-1, 1] + [image.shape[1] - 1, 0]
        colour = rng.uniform(0.5, 1.2) if rng.random() < 0.95 else 0
        image = cv2.transform(image, colour * np.eye(3) + (1 - colour) / 3)
        ramp = np.linspace(0, 1, 256)[:, None] ** np.exp(rng.normal(0, 0.2) + rng.normal(0, 0.05, 3))
        low, high = rng.uniform(-5, 25), 255 * rng.uniform(0.7, 1.1) * np.exp(rng.normal(0, 0.04, 3))
        return cv2.LUT(image, (low + (high - low) * ramp).round().clip(0, 255).astype(np.uint8)[None]), points

    def occlusion(self) -> np.ndarray:
        """A hole in an aligned face."""
        rng = self.rng
        if rng.random() < 0.5:
            hole = cv2.resize(shapes(rng, True), (SIZE, SIZE), interpolation=cv2.INTER_NEAREST)
            return (hole > 127).astype(np.uint8) * 255
        box = (rng.normal((0.5, 0.55), 0.16) * SIZE).tolist(), (rng.uniform(0.15, 0.7, 2) * SIZE).tolist()
        corners = cv2.boxPoints((*box, rng.normal(0, 6))).astype(np.int32)
        return cv2.fillConvexPoly(np.zeros((SIZE, SIZE), np.uint8), corners, 255)

    def shaken(self, matrix: np.ndarray, size: int, amount: float) -> np.ndarray:
        """`matrix`, then a random turn, stretch and shift about the crop's middle."""
        rng = self.rng
        shake: np.ndarray = cv2.getRotationMatrix2D((0, 0), rng.normal(0, 60 * amount), np.exp(rng.normal(0, amount)))
        shake[:, :2] += rng.normal(0, min(amount, 0.04), (2, 2))
        shake[:, 2] = size / 2 - shake[:, :2] @ [size / 2, size / 2] + rng.normal(0, 0.6 * amount * size, 2)
        return np.vstack([shake, [0, 0, 1]]) @ matrix

    def aligned(self, portrait: Portrait, hole: np.ndarray, shake: float) -> Sample:
        """`region` is the face itself."""
        image, points = portrait
        matrix = self.shaken(alignment(points), SIZE, shake)
        face = cv2.warpAffine(image, matrix[:2], (SIZE, SIZE), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
        points = moved(points, matrix)
        region = cv2.blur(cv2.fillConvexPoly(np.zeros((SIZE, SIZE), np.uint8), outline(points, 0.15), 255), (7, 7))
        return {"target": face, "cover": hole[..., None], "region": region[..., None], "points": points.astype("f")}
