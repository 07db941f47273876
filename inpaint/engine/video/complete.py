"""Paints what no frame shows, and keeps it steady: faces by the generator, and the rest by the general filler."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from ...nets.face import GROUP
from ..faces.generate import generate
from ..fill import fill
from ..progress import Progress
from ..regions import blurred, floats, widened
from .borrow import MISMATCH
from .frame import Frame
from .patch import Loan, Patch, paint, pieces

# How much of the frame before stays in paint that was borrowed, and in paint that was guessed.
KEEP_BORROWED, KEEP_GUESSED = 0.25, 0.7
STALE = 0.03  # the step in colour at which an earlier fill is not used again


def _fits(patch: Patch, loan: Loan) -> bool:
    """Whether an earlier fill still meets the pixels all around it. Mending only a part would pile up errors."""
    rim = widened(patch.mask, 2) & ~patch.frame.unknown[patch.box]
    steps = np.abs(blurred((floats(patch.frame.image[patch.box]) - loan.colour) * rim[..., None], 1)).mean(2)[rim]
    return bool(rim.any() and np.quantile(steps, 0.97) < STALE)


def _fill(frame: Frame, earlier: Frame | None) -> bool:
    """Carries the `earlier` fill along wherever it still fits. Returns whether the filler had to run."""
    frame.filled = int(np.count_nonzero(frame.unknown))
    if earlier is not None and earlier.scene == frame.scene:
        for patch in pieces(frame, frame.unknown):
            if patch.subject in earlier.poses and _fits(patch, loan := patch.loan(earlier, earlier.unknown)):
                paint(frame, patch.box, loan.colour, loan.seen, loan.seen & patch.mask)
    if not frame.unknown.any():
        return False
    fill(frame.image, frame.unknown, Progress(), None)
    frame.unknown[:] = False
    return True


def _steady(frame: Frame, guessed: np.ndarray, before: Frame) -> None:
    """Blends in the frame `before`, moved to where things are now."""
    frame.unknown[:] = frame.hole  # motion is measured on real pixels alone
    for patch in pieces(frame, frame.hole):
        if patch.subject in before.poses and guessed[patch.box].any():
            loan, fresh = patch.loan(before, before.unknown), floats(frame.image[patch.box])
            guess = blurred(widened(guessed[patch.box], Patch.RIM).astype(np.float32), 2)
            keep = (KEEP_BORROWED + (KEEP_GUESSED - KEEP_BORROWED) * guess) * blurred(loan.seen.astype(np.float32), 2)
            keep *= loan.seen * np.clip(2 - 2 * loan.mismatch / MISMATCH, 0, 1)
            paint(frame, patch.box, fresh + (loan.colour - fresh) * keep[..., None], loan.seen, patch.mask)
    frame.unknown[:] = False


def completed(frames: Iterable[Frame]) -> Iterator[Frame]:
    before: Frame | None = None
    last_filled: Frame | None = None
    for _, members in itertools.groupby(frames, lambda frame: (frame.scene, frame.index // GROUP)):
        group = list(members)
        guesses = [frame.unknown.copy() for frame in group]
        generate(group)
        for frame, guessed in zip(group, guesses, strict=True):
            if _fill(frame, last_filled):
                last_filled = frame
            if before is not None and before.scene == frame.scene and guessed.any():
                _steady(frame, guessed, before)
            yield (before := frame)
