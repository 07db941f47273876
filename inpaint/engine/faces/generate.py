"""Paints the unknown parts of faces in one pass: noise prior, LSTM, generator, blender."""

import functools

import cv2
import numpy as np
import torch

from ...nets.blender import hints
from ...nets.face import SIZE, structure
from .. import enhance, run
from ..device import device
from ..progress import Progress
from ..regions import Box, blurred, bounds, floats, grown, integers, whole, widened
from ..tuned import network
from ..video.frame import Frame
from ..video.motion import scaling, view, warped
from ..video.patch import Patch, paint
from .geometry import alignment, extent, moved, zone

LARGE = 1.6  # how many times larger than the aligned crop a face is, from which plain resizing looks soft
SKIN = 0.2  # how far beyond its outline a face is generated


@torch.inference_mode()
def _faces(frames: list[Frame], subject: int) -> list[np.ndarray]:
    crops = [alignment(frame.faces[subject]) for frame in frames]
    views = [view(frame.image, frame.unknown, crop, (SIZE, SIZE)) for frame, crop in zip(frames, crops, strict=True)]
    faces, holes = torch.cat([run.tensor(v.colour) for v in views]), torch.cat([run.tensor(1 - v.seen) for v in views])
    placed = np.stack([moved(frame.faces[subject], crop) for frame, crop in zip(frames, crops, strict=True)])
    lines = structure(points := torch.tensor(placed, dtype=torch.float32, device=device()))
    z = network("face-lstm")(network("face-prior")(faces, holes, lines)[None], holes[None, :, 0])[0]
    blended = network("face-blender")(hints(faces, holes, network("face-generator")(z, lines), points), lines)
    return [run.array(face[None], (SIZE, SIZE)) for face in torch.lerp(faces, blended, holes)]


@functools.cache
def _pores() -> np.ndarray:
    noise = blurred(np.random.default_rng(0).standard_normal((4 * SIZE, 4 * SIZE), np.float32), 0.7)
    return noise - blurred(noise, 2.5)


def _with_pores(colour: np.ndarray, frame: Frame, points: np.ndarray, box: Box, back: np.ndarray) -> np.ndarray:
    """Adds noise that moves with the face, until `colour` is nearly as rough as the real skin around it."""

    def roughness(image: np.ndarray, where: np.ndarray | slice = slice(None)) -> float:
        steps = np.abs(image - blurred(image, max(2, np.sqrt(np.linalg.det(back)) / 2)))[where]
        return float(np.median(steps)) if steps.size else 0.0

    around = grown(box, round(extent(points) / 8), frame.hole.shape)
    skin = zone(points, -0.1, around) & ~widened(frame.unknown[around], 4)
    lacking = roughness(floats(frame.image[around][..., 1]), skin) ** 2 - roughness(colour[..., 1]) ** 2
    pores = warped(_pores(), back @ scaling(1 / 4), colour.shape)
    return colour + pores[..., None] * (0.8 * max(0, lacking) ** 0.5 / (roughness(pores) + 0.02))


def _placed(face: np.ndarray, frame: Frame, points: np.ndarray, box: Box) -> np.ndarray:
    """The aligned `face` over `box`."""
    shape, back = frame.hole[box].shape, scaling(1, box[1].start, box[0].start) @ np.linalg.inv(alignment(points))
    if np.linalg.det(back) < LARGE**2:
        return warped(face, back, shape, kernel=cv2.INTER_CUBIC)
    corners = moved(np.array([(x, y) for x in (0, shape[1]) for y in (0, shape[0])]), np.linalg.inv(back))
    (left, top), (right, bottom) = corners.min(0).clip(0, SIZE).astype(int), corners.max(0).clip(0, SIZE).astype(int)
    part = grown((slice(top, bottom), slice(left, right)), 4, face.shape)
    large = enhance.applied(integers(face[part], np.dtype(np.uint16)), enhance.upscaler(1), 4, Progress())
    colour = warped(floats(large), back @ np.linalg.inv(scaling(4, part[1].start, part[0].start)), shape)
    return _with_pores(colour, frame, points, box, back)


def _wanted(frame: Frame, subject: int) -> np.ndarray:
    return frame.unknown & zone(frame.faces[subject], SKIN, whole(frame.hole.shape))


def generate(group: list[Frame]) -> None:
    sizes = {subject: extent(points) for frame in group for subject, points in frame.faces.items()}
    for subject in sorted(sizes, key=lambda subject: -sizes[subject]):
        frames = [frame for frame in group if subject in frame.faces]
        wanted = [_wanted(frame, subject) for frame in frames]
        if not any(where.any() for where in wanted):
            continue
        for frame, where, face in zip(frames, wanted, _faces(frames, subject), strict=True):
            if where.any():
                box, points = grown(bounds(where), Patch.RIM, where.shape), frame.faces[subject]
                paint(frame, box, _placed(face, frame, points, box), zone(points, SKIN, box), where[box])
                frame.generated += int(np.count_nonzero(where))
