"""Repairs a sequence of frames that shows faces: real pixels first, then the generator, then the general filler."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..engine import detect
from ..engine.enhance import bled
from ..engine.faces.track import tracked
from ..engine.progress import Progress
from ..engine.regions import Box, bounds, differing, pyramid, whole, widened
from ..engine.video.borrow import borrowed, reach
from ..engine.video.complete import completed
from ..engine.video.frame import Frame
from ..engine.video.scenes import in_scenes
from ..errors import InputError
from ..nets.sdn import OVERLAY
from .job import UNCHANGED, Job, Outcome, mask_margin, share_of
from .overlay import COARSEST, lift

SEARCH_PIXELS = 300_000  # the most at which a video's frames are searched for damage
BLACK = 0.1
EXPECTED = 0.3  # how much higher the sensitivity is where the frame before had damage


def _picture(image: np.ndarray) -> Box:
    """The frame without the black bars of a letterbox, which look just like paint."""
    lit = cv2.inRange(image, (0, 0, 0), (BLACK * np.iinfo(image.dtype).max,) * 3) == 0
    return bounds(lit) if lit.any() else whole(lit.shape)


def _detected(images: Iterable[np.ndarray], sensitivity: float, most: int) -> Iterator[Frame]:
    damage = None
    for index, image in enumerate(images):
        box = _picture(image)
        sizes = pyramid(np.ascontiguousarray(image[box]), COARSEST)
        survey = detect.survey({k: size for k, size in sizes.items() if size.size <= 3 * most}, OVERLAY, Progress())
        levels = detect.believed(survey, sizes, False, sensitivity)
        if damage is not None and damage.any():
            near = detect.inside(survey, widened(damage[box], max(image.shape) // 40))
            again = detect.believed(near, sizes, False, sensitivity + EXPECTED)
            levels = [replace(a, chance=np.maximum(a.chance, b.chance)) for a, b in zip(levels, again, strict=True)]
        result, damage, hole = image.copy(), np.zeros(image.shape[:2], bool), np.zeros(image.shape[:2], bool)
        marks, damage[box], hole[box] = lift(result[box], sizes, levels, Progress())
        # Video shares colour between pixels, so paint bleeds further than it does in a photo.
        hole = widened(hole, mask_margin(hole.shape) // 2)
        yield Frame(index, result, damage, hole, differing(result, image) if marks.any() else None)


def _masked(images: Iterable[np.ndarray], masks: Iterable[np.ndarray]) -> Iterator[Frame]:
    last = None
    for index, (image, mask) in enumerate(zip(images, masks, strict=False)):
        if mask is not last:
            last, hole = mask, widened(mask, mask_margin(mask.shape))
        yield Frame(index, image.copy(), mask, hole)


def repair_frames(
    images: Iterable[np.ndarray], masks: Iterable[np.ndarray] | None, sensitivity: float, most: int = SEARCH_PIXELS
) -> Iterator[Frame]:
    frames = _detected(images, sensitivity, most) if masks is None else _masked(images, masks)
    first = next(frames)
    span, frames = reach(first.hole.shape), itertools.chain(iter([first]), frames)
    del first
    return completed(_fillable(borrowed(tracked(in_scenes(frames)), span)))


def _fillable(frames: Iterable[Frame]) -> Iterator[Frame]:
    for frame in frames:
        if frame.unknown.all():
            raise InputError(f"the mask leaves nothing of frame {frame.index + 1}; only the damage should be white")
        yield frame


@dataclass
class Tally:
    """Where the paint came from, in pixels, and how many frames needed any."""

    frames: int = 0
    damaged: int = 0
    faceless: int = 0
    borrowed: int = 0
    generated: int = 0
    filled: int = 0

    def add(self, frame: Frame) -> None:
        hole = int(np.count_nonzero(frame.hole))
        self.frames += 1
        self.damaged += bool(frame.damage.any())
        self.faceless += bool(hole and not frame.faces)
        self.borrowed += hole - frame.generated - frame.filled
        self.generated += frame.generated
        self.filled += frame.filled

    def sources(self) -> str:
        """The end of a summary."""
        parts = {"borrowed from other frames": self.borrowed, "generated as face": self.generated}
        parts["filled from its surroundings"] = self.filled
        total = sum(parts.values())
        shares = [f"{f'{n / total:.0%}' if n >= total / 100 else 'under 1%'} {how}" for how, n in parts.items() if n]
        where = f" in {self.faceless} of them" if self.frames > 1 else ""
        return f": {', '.join(shares)}" * bool(total) + f"; no face was found{where}" * bool(self.faceless)

    def summary(self) -> str:
        if not self.damaged:
            return "nothing found, so the frames are unchanged"
        return f"repaired {self.damaged} of {self.frames} frames{self.sources()}"


def repair_portrait(job: Job, sensitivity: float, **_: object) -> Outcome:
    """One photo, as a sequence of one frame."""
    masks, tally = None if job.mask is None else [job.mask], Tally()
    (frame,) = repair_frames([bled(job.photo, job.void)], masks, sensitivity, detect.MOST_PIXELS)
    tally.add(frame)
    if job.void is not None:
        np.copyto(frame.image, job.photo, where=job.void[..., None])
        frame.damage = frame.damage & ~job.void
    summary = f"repaired {share_of(frame.damage)}{tally.sources()}" if tally.damaged else UNCHANGED
    return Outcome(frame.image, job.alpha, frame.damage, summary, landmarks=list(frame.faces.values()))
