"""Numbers the scenes, and follows the camera within each."""

from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from ..faces.geometry import moved
from ..regions import reduced
from .frame import BACKGROUND, Frame
from .motion import Registration, View, grid, sampled, scaling, view

SIDE = 96
# The change between two frames, after camera motion, that may be a cut if it is sudden, and that always is one.
DOUBTFUL, CERTAIN, SUDDEN = 0.02, 0.12, 4


def _change(now: View, before: View, motion: np.ndarray) -> float:
    places = moved(grid(now.seen.shape), motion).astype(np.float32)
    weight = now.seen * sampled(before.seen, places)
    return float(np.vdot(np.abs(now.colour - sampled(before.colour, places)).mean(2), weight) / (weight.sum() + 1))


def in_scenes(frames: Iterable[Frame]) -> Iterator[Frame]:
    scene, pose, before, changes = 0, np.eye(3), None, deque([0.0], maxlen=6)
    for frame in frames:
        factor = max(1, max(frame.hole.shape) / SIDE)
        shrink = scaling(1 / factor)
        now = view(frame.image, frame.hole, shrink, reduced(frame.hole.shape, factor))
        if before is not None:
            motion = Registration(now).matrix(before)
            change = _change(now, before, motion)
            if change > min(CERTAIN, max(DOUBTFUL, SUDDEN * max(changes))):
                scene, pose = scene + 1, np.eye(3)
            else:
                pose = pose @ np.linalg.inv(shrink) @ motion @ shrink
            changes.append(change)
        frame.scene, frame.poses[BACKGROUND], before = scene, pose, now
        yield frame
