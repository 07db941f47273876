"""A frame on its way through the steps, and windows over a stream of them."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

BACKGROUND = 0  # the subject that is no face; faces are numbered from 1


@dataclass(eq=False)
class Frame:
    index: int
    image: np.ndarray  # RGB integers, repaired in place
    damage: np.ndarray  # as it was found or given
    hole: np.ndarray  # what is to be repainted
    lifted: np.ndarray | None = None  # the pixels from which a see-through mark was lifted
    scene: int = 0
    # By subject: the matrix from this frame to a plane in which the subject stands still, and a face's landmarks.
    poses: dict[int, np.ndarray] = field(default_factory=dict)
    faces: dict[int, np.ndarray] = field(default_factory=dict)
    # The pixels of `hole` that have no paint yet, and those that were painted by guess.
    unknown: np.ndarray = field(init=False)
    generated: int = 0
    filled: int = 0

    def __post_init__(self) -> None:
        self.unknown = self.hole.copy()


def neighbourhoods(frames: Iterable[Frame], behind: int, ahead: int) -> Iterator[tuple[Frame, list[Frame]]]:
    """Each frame, with the frames of its scene around it, itself included."""
    window: deque[Frame] = deque(maxlen=behind + ahead + 1)
    waiting: deque[Frame] = deque()

    def oldest() -> tuple[Frame, list[Frame]]:
        frame = waiting.popleft()
        return frame, [other for other in window if other.scene == frame.scene and other.index >= frame.index - behind]

    for frame in frames:
        window.append(frame)
        waiting.append(frame)
        if len(waiting) > ahead:
            yield oldest()
    while waiting:
        yield oldest()
