"""Follows each face through its scene, and smooths its landmarks."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from ..video.frame import BACKGROUND, Frame, neighbourhoods
from ..video.motion import Registration, view
from .find import looked_at, new_faces, same_face
from .geometry import alignment, extent, moved, similarity

SEARCH_EVERY = 12  # frames
LOST, PATIENCE = 0.2, 5  # a face is given up after so many frames in a row with a lower chance
SIDE = 64  # at which a face's motion is measured
SPAN = 10  # frames to either side over which landmarks are smoothed


def _hidden(frame: Frame, points: np.ndarray) -> np.ndarray:
    x, y = np.rint(points).astype(int).clip(0, np.array(frame.hole.shape[::-1]) - 1).T
    return frame.hole[y, x]


def _follow(subject: int, known: Frame, frame: Frame) -> bool:
    """Carries a face into the next frame or the one before. Returns whether the finder saw it there."""
    crop = alignment(known.faces[subject], SIDE)
    camera = np.linalg.inv(known.poses[BACKGROUND]) @ frame.poses[BACKGROUND]
    there = view(known.image, known.hole, crop, (SIDE, SIDE))
    motion = Registration(view(frame.image, frame.hole, crop @ camera, (SIDE, SIDE))).matrix(there)
    back = np.linalg.inv(crop) @ motion @ crop @ camera
    expected = moved(known.faces[subject], np.linalg.inv(back))
    points, chance = looked_at(frame, expected)
    seen = chance > LOST and same_face(points, expected) and 0.7 < extent(points) / extent(expected) < 1.4
    # Only turns and scaling are chained: any error in shear would pile up.
    step = similarity(expected @ [1, 1j], known.faces[subject] @ [1, 1j])
    frame.faces[subject], frame.poses[subject] = points if seen else expected, known.poses[subject] @ step
    return seen


def _drop(subject: int, frame: Frame) -> None:
    del frame.faces[subject], frame.poses[subject]


def _followed(frames: Iterable[Frame]) -> Iterator[Frame]:
    numbers, misses, searched = itertools.count(1), Counter[int](), 0
    for frame, recent in neighbourhoods(frames, SEARCH_EVERY, 0):
        for subject in list(recent[-2].faces) if len(recent) > 1 else []:
            seen = _follow(subject, recent[-2], frame)
            points, others = frame.faces[subject], [face for key, face in frame.faces.items() if key != subject]
            misses[subject] = 0 if seen else misses[subject] + int(_hidden(frame, points).mean() < 0.6)
            if misses[subject] > PATIENCE or any(np.abs(points - face).mean() < 0.1 * extent(face) for face in others):
                _drop(subject, frame)
        if len(recent) == 1 or frame.index >= searched + (SEARCH_EVERY if frame.faces else SEARCH_EVERY // 2):
            searched = frame.index
            for points in new_faces(frame):
                subject = next(numbers)
                frame.faces[subject], frame.poses[subject] = points, np.eye(3)
                for known, earlier in itertools.pairwise(recent[::-1]):
                    taken = any(same_face(known.faces[subject], face) for face in earlier.faces.values())
                    if not _follow(subject, known, earlier) or taken:
                        _drop(subject, earlier)
                        break
        yield frame


def _smoothed(subject: int, frame: Frame, around: list[Frame]) -> np.ndarray:
    """A mean over nearby frames, with the head's motion taken out. Hidden landmarks lean on frames that show them."""
    around, here = [other for other in around if subject in other.faces], np.linalg.inv(frame.poses[subject])
    points = np.stack([moved(other.faces[subject], here @ other.poses[subject]) for other in around])
    shown = ~np.stack([_hidden(other, other.faces[subject]) for other in around])
    apart = np.array([other.index - frame.index for other in around])[:, None]
    weight = np.exp(-0.5 * (apart / 1.2) ** 2) * shown + 0.05 * np.exp(-0.5 * (apart / 4) ** 2) * (1 + 2 * shown)
    return (points * weight[..., None]).sum(0) / weight.sum(0)[:, None]


def tracked(frames: Iterable[Frame]) -> Iterator[Frame]:
    # The wait lets a face that is found late be followed backwards first.
    for frame, around in neighbourhoods(_followed(frames), SPAN, SEARCH_EVERY + 1):
        around = [other for other in around if abs(other.index - frame.index) <= SPAN]
        frame.faces = {subject: _smoothed(subject, frame, around) for subject in frame.faces}
        yield frame
