"""Paints what other frames really show."""

from collections.abc import Iterable, Iterator

import numpy as np

from ..faces.geometry import extent, moved
from ..regions import depth, widened
from .frame import BACKGROUND, Frame, neighbourhoods
from .patch import Patch, paint, pieces

WINDOW_PIXELS = 90_000_000  # of all the frames that are held at once
REACH = (8, 50)  # the least and the most frames to either side
KEEPSAKES = 6  # lenders that are held beyond the window, for as long as they are of use
LENDERS = 4  # on either side
NOSE, CHEEKS = [28, 29, 30, 33], [0, 1, 2, 14, 15, 16]
TURN = 0.07  # how far the nose may have moved between the cheeks, as a share of the face's width
MISMATCH = 0.07  # from which another frame shows something else there


def reach(shape: tuple[int, ...]) -> int:
    return int(np.clip(WINDOW_PIXELS / (2 * shape[0] * shape[1]), *REACH))


def _worth(patch: Patch, other: Frame) -> float:
    return 1 / (1 + min(abs(other.index - patch.frame.index), 60) / 4)


def _comparable(patch: Patch, other: Frame) -> bool:
    """Whether `other` has the subject and, if that is a face, shows it from about the same side."""
    if patch.subject == BACKGROUND or patch.subject not in other.faces:
        return patch.subject == BACKGROUND
    ours = patch.frame.faces[patch.subject]
    shifts = other.faces[patch.subject] - moved(ours, patch.towards(other))
    return bool(np.linalg.norm(shifts[NOSE].mean(0) - shifts[CHEEKS].mean(0)) < TURN * extent(ours))


def _lenders(patch: Patch, others: list[Frame]) -> list[Frame]:
    """A few frames from either side that together show the most of the piece, and are the nearest in time."""
    probes, chosen = patch.probes(400), []
    for earlier in (True, False):
        side = [other for other in others if (other.index < patch.frame.index) == earlier]
        offers = np.array([patch.shown(other, probes) * (0.5 + _worth(patch, other)) for other in side])
        for _ in range(LENDERS if side else 0):
            gains = offers.mean(1)
            if gains.max() < 0.004:
                break
            chosen.append(side[gains.argmax()])
            offers = (offers - offers[gains.argmax()]).clip(0)
    return chosen


def _borrow(patch: Patch, lenders: list[Frame]) -> None:
    total, weights = np.zeros((*patch.mask.shape, 3), np.float32), np.zeros(patch.mask.shape, np.float32)
    feather = max(4, max(patch.mask.shape) / 12)
    for other in lenders:
        loan = patch.loan(other, other.hole)
        if loan.mismatch < MISMATCH:
            weight = (depth(loan.seen).clip(max=feather) / feather) ** 2
            weight *= _worth(patch, other) ** 2 / (0.25 + 50 * loan.mismatch) / (1 + (60 * loan.doubt) ** 2)
            total += loan.colour * weight[..., None]
            weights += weight
    shown, sliver = weights > 0, max(1, round(feather / 4))
    # Slivers between parts that are left to be generated would show as lines.
    left = ~widened(~widened(patch.mask & ~shown, 2 * sliver), sliver)
    if (where := patch.mask & shown & ~left).any():
        paint(patch.frame, patch.box, total / (weights[..., None] + 1e-12), shown, where)


def borrowed(frames: Iterable[Frame], reach: int) -> Iterator[Frame]:
    keepsakes: list[Frame] = []
    for frame, around in neighbourhoods(frames, reach, reach):
        keepsakes = [other for other in keepsakes if other.scene == frame.scene]
        others = [other for other in dict.fromkeys(around + keepsakes) if other is not frame]
        for patch in pieces(frame, frame.hole):
            lenders = _lenders(patch, [other for other in others if _comparable(patch, other)])
            _borrow(patch, lenders)
            old = [other for other in lenders if other.index <= frame.index - reach]
            keepsakes = list(dict.fromkeys(old + keepsakes))[:KEEPSAKES]
        yield frame
