"""A piece of a frame's hole, and the paint that other pictures lend it."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from ...nets.blocks import spread
from .. import run
from ..faces.geometry import extent, moved, zone
from ..regions import blurred, bounds, busy_tiles, floats, groups, grown, integers, placed, reduced, resized
from .frame import BACKGROUND, Frame
from .motion import Registration, View, grid, sampled, scaling, view

SIDE = 96  # the most at which motion is measured
DOUBT = 0.05  # a difference next to a pixel from which it is not lent
HEAD = 0.3  # how far beyond its outline things move with a face


def membrane(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """`values` (H, W, C), carried smoothly from where they are `known` into the rest."""
    return run.array(spread(run.tensor(values, 1), run.tensor(known, 1)), known.shape)


def _softened(picture: View) -> View:
    """Blurred, which carries it a pixel or two into its holes."""
    share = blurred(picture.seen, 1.2)
    return View(
        blurred(picture.colour * picture.seen[..., None], 1.2) / (share[..., None] + 1e-6), (4 * share).clip(max=1)
    )


def pieces(frame: Frame, where: np.ndarray) -> Iterator["Patch"]:
    """`where`, split by what it hides: each face, the nearest first, and then each part of the background."""
    if not where.any():
        return
    outer = bounds(where)
    rest = where[outer].copy()
    for subject, points in sorted(frame.faces.items(), key=lambda face: -extent(face[1])):
        part = rest & zone(points, HEAD, outer)
        rest &= ~part
        if part.any():
            yield Patch(frame, subject, placed(bounds(part), outer), part[bounds(part)])
    for region in groups(rest, 24):
        for tile in busy_tiles(region.mask, max(256, max(where.shape) // 3)):
            yield Patch(frame, BACKGROUND, placed(placed(tile, region.box), outer), region.mask[tile])


@dataclass
class Loan:
    colour: np.ndarray  # float32, over the patch's box
    seen: np.ndarray  # bool, likewise
    mismatch: float  # how unlike the two frames are around the patch, once registered
    doubt: np.ndarray  # the same, right next to each pixel


class Patch:
    RIM = 4  # pixels around the piece that its box includes, for matching colour

    def __init__(self, frame: Frame, subject: int, box: tuple[slice, slice], mask: np.ndarray) -> None:
        self.frame, self.subject, shape = frame, subject, frame.hole.shape
        self.box = grown(box, self.RIM, shape)
        self.mask = np.pad(mask, [(b.start - a.start, a.stop - b.stop) for a, b in zip(self.box, box, strict=True)])
        margin = max(mask.shape) / 3 if subject == BACKGROUND else extent(frame.faces[subject]) / 4
        rows, columns = grown(box, round(max(margin, 16, max(shape) / 40)), shape)
        size = rows.stop - rows.start, columns.stop - columns.start
        factor = max(1, max(size) / SIDE)
        self.shrink, self.shape = scaling(1 / factor, columns.start, rows.start), reduced(size, factor)
        self.target = view(frame.image, frame.unknown, self.shrink, self.shape)
        self.registration, self.softened = Registration(self.target), _softened(self.target)
        self.corner = np.array([self.box[1].start, self.box[0].start], np.float32)
        self.places = cv2.transform(grid(self.mask.shape) + self.corner, self.shrink[:2])  # in the target view
        inside = view(frame.image[self.box], ~self.mask, self.shrink @ scaling(1, *-self.corner), self.shape)
        self.nearness = blurred(cv2.dilate(inside.seen, np.ones((3, 3))), 4) + 0.02

    def towards(self, other: Frame) -> np.ndarray:
        """The rough matrix from this frame to `other`."""
        return np.linalg.inv(other.poses[self.subject]) @ self.frame.poses[self.subject]

    def probes(self, count: int) -> np.ndarray:
        """At most about `count` points that stand for the piece."""
        step = max(1, int(np.sqrt(self.mask.sum() / count)))
        found = np.argwhere(self.mask[::step, ::step]) * step
        return (found if len(found) else np.argwhere(self.mask)[:count])[:, ::-1] + self.corner

    def _compared(self, source: View) -> tuple[np.ndarray, float, np.ndarray]:
        """For a registered view: the light that it lacks, and a `Loan`'s mismatch and doubt."""
        shared = self.target.seen * source.seen
        difference = (self.target.colour - source.colour) * shared[..., None]
        light = blurred(resized(cv2.merge([difference, shared]), reduced(self.shape, 8)), 1.5)
        light = resized(light[..., :3] / (light[..., 3:] + 0.15), self.shape)
        weight, unlike = shared * self.nearness, np.abs(difference - 0.5 * light).mean(2)
        mismatch = float(np.vdot(unlike, weight) / (weight.sum() + 1e-3))
        # Where one frame's hole is the other's clear part, their edges must still meet.
        ours, theirs = self.softened, _softened(source)
        meeting = ours.seen * theirs.seen * (1 - shared)
        unlike = unlike * shared + meeting * (np.abs(ours.colour - theirs.colour - light).mean(2) - 0.02).clip(0)
        return light, mismatch, blurred(unlike, 3) / (blurred(shared + meeting, 3) + 0.05)

    def loan(self, other: Frame, hidden: np.ndarray) -> Loan:
        """What `other` shows of the piece, but for its `hidden` pixels, in this frame's light."""
        back = self.towards(other) @ np.linalg.inv(self.shrink)
        source = view(other.image, hidden, np.linalg.inv(back), self.shape)
        flow = self.registration.flow(source)
        colour, seen = (sampled(part, grid(self.shape) + flow) for part in (source.colour, source.seen))
        light, mismatch, doubt = self._compared(View(colour, (seen > 0.99).astype(np.float32)))
        places, doubt = cv2.transform(self.places + sampled(flow, self.places), back[:2]), sampled(doubt, self.places)
        colour = floats(sampled(other.image, places, cv2.INTER_CUBIC)) + sampled(light, self.places)
        unseen = cv2.remap(hidden.view(np.uint8), places, None, cv2.INTER_NEAREST, borderValue=1)  # type: ignore[call-overload]
        return Loan(colour, (unseen == 0) & (doubt < DOUBT), mismatch, doubt)

    def shown(self, other: Frame, probes: np.ndarray) -> np.ndarray:
        """Which of `probes` are roughly in the clear in `other`."""
        x, y = np.rint(moved(probes, self.towards(other))).astype(int).T
        inside = (x >= 0) & (y >= 0) & (x < other.hole.shape[1]) & (y < other.hole.shape[0])
        return inside & ~other.hole[y * inside, x * inside]


def paint(frame: Frame, box: tuple[slice, slice], colour: np.ndarray, valid: np.ndarray, where: np.ndarray) -> None:
    """Paints `colour` into `where`, shifted smoothly so that it meets the `valid` pixels around it with no step."""
    image, known = frame.image[box], valid & ~frame.unknown[box]
    if known.any():
        error = blurred(cv2.merge([(floats(image) - colour) * known[..., None], known.astype(np.float32)]), 0.8)
        colour = colour + membrane(error[..., :3] / (error[..., 3:] + 1e-6), known)
    np.copyto(image, integers(colour, image.dtype), where=where[..., None])
    frame.unknown[box] &= ~where
