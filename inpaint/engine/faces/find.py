"""Finds faces and their landmarks in a frame, hidden in part or not."""

import cv2
import numpy as np
import torch

from .. import run
from ..tuned import network
from ..video.frame import Frame
from ..video.motion import scaling, view
from .geometry import FINDER_SIZE, alignment, extent, moved

SEARCH_SIDE = 512  # the most at which a frame is searched; faces from about a twentieth of that are found
STEP = 2.4  # between the sizes that are searched
LIKELY, SURE = 0.2, 0.6  # the chance that a face needs in the search, and at a close look
MOST_FACES = 12
Face = tuple[np.ndarray, float]  # landmarks, and the chance that it is a face


@torch.inference_mode()
def _run(frame: Frame, matrix: np.ndarray, shape: tuple[int, ...]) -> tuple[np.ndarray, ...]:
    seen = view(frame.image, frame.hole, matrix, shape, outside=0)
    logits, points, voted = network("face-finder")(run.tensor(0.5 + (seen.colour - 0.5) * seen.seen[..., None]))
    return tuple(x[0].cpu().numpy() for x in (logits.sigmoid(), points, voted))


def looked_at(frame: Frame, points: np.ndarray) -> Face:
    """The face that is near `points`. It is looked at again if it was not where it was expected."""
    for _ in range(3):
        matrix = alignment(points, FINDER_SIZE)
        chances, _, voted = _run(frame, matrix, (FINDER_SIZE, FINDER_SIZE))
        shift = np.linalg.norm(voted - moved(points, matrix), axis=1).mean()
        points = moved(voted, np.linalg.inv(matrix))
        if shift < 3:
            break
    return points, float(chances[3:-3, 3:-3].max())


def same_face(a: np.ndarray, b: np.ndarray) -> bool:
    return bool(np.linalg.norm(a.mean(0) - b.mean(0)) < 0.45 * max(extent(a), extent(b)))


def new_faces(frame: Frame) -> list[np.ndarray]:
    """The faces that `frame` does not list yet."""
    shape, hints = np.array(frame.hole.shape), list[tuple[float, np.ndarray]]()
    factor = min(1, SEARCH_SIDE / shape.max())
    while shape.min() * factor >= 32:
        chances, points, _ = _run(frame, scaling(factor), tuple(np.ceil(shape * factor).astype(int)))
        peaks = (chances > LIKELY) & (chances == cv2.dilate(chances, np.ones((3, 3))))
        hints += zip(chances[peaks], (moved(face, scaling(1 / factor)) for face in points[peaks]), strict=True)
        factor /= STEP
    faces = list(frame.faces.values())
    for _, hint in sorted(hints, key=lambda hint: -hint[0])[: 3 * MOST_FACES]:
        if len(faces) < MOST_FACES and not any(same_face(hint, face) for face in faces):
            found, chance = looked_at(frame, hint)
            if chance > SURE and not any(same_face(found, face) for face in faces):
                faces.append(found)
    return faces[len(frame.faces) :]
