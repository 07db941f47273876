"""Holds the repaired pixels of a clip between its repair and its writing."""

import pickle
import tempfile
import threading
import weakref
from dataclasses import dataclass
from pathlib import Path

import imagecodecs
import numpy as np
from PIL import Image

from .atomic import writing
from .engine.regions import bounds
from .engine.video.frame import Frame

CHANGED, DAMAGED = 1, 2


@dataclass
class Repaired:
    """One frame, upright."""

    before: np.ndarray
    array: np.ndarray
    changed: np.ndarray
    damage: np.ndarray
    landmarks: list[np.ndarray]

    @property
    def image(self) -> Image.Image:
        return Image.fromarray(self.array)


class Spool:
    """The repaired pixels alone, in a temporary file. So a clip is compressed once, in the format that is asked for."""

    def __init__(self) -> None:
        self.file, self.lock, self.starts = tempfile.TemporaryFile(), threading.Lock(), [0]  # noqa: SIM115
        weakref.finalize(self, self.file.close)

    def __getstate__(self) -> tuple[list[int], bytes]:
        self.file.seek(0)
        return self.starts, self.file.read()

    def __setstate__(self, state: tuple[list[int], bytes]) -> None:
        Spool.__init__(self)
        self.starts = state[0]
        self.file.write(state[1])

    def __len__(self) -> int:
        return len(self.starts) - 1

    def add(self, frame: Frame) -> None:
        changed = frame.hole if frame.lifted is None else frame.hole | frame.lifted
        box = bounds(changed | frame.damage)
        flags = changed[box] * np.uint8(CHANGED) | frame.damage[box] * np.uint8(DAMAGED)
        pixels = np.dstack([frame.image[box] * changed[box][..., None], flags])
        data = (
            imagecodecs.zstd_encode(np.diff(pixels, axis=1, prepend=np.uint8(0)).tobytes(), 1) if pixels.size else b""
        )
        with writing(Path(tempfile.gettempdir())):
            pickle.dump((box, data, list(frame.faces.values())), self.file)
        self.starts.append(self.file.tell())

    def over(self, index: int, before: np.ndarray) -> Repaired:
        with self.lock:
            self.file.seek(self.starts[index])
            box, data, landmarks = pickle.load(self.file)
        image, flags = before.copy(), np.zeros(before.shape[:2], np.uint8)
        if data:
            steps = np.frombuffer(imagecodecs.zstd_decode(data), np.uint8).reshape(*flags[box].shape, 4)
            pixels = steps.cumsum(1, np.uint8)
            flags[box] = pixels[..., 3]
            np.copyto(image[box], pixels[..., :3], where=pixels[..., 3:] & CHANGED > 0)
        return Repaired(before, image, flags & CHANGED > 0, flags & DAMAGED > 0, landmarks)
