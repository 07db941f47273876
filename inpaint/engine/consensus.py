"""Fits one colour and one opacity to a whole broad mark, from the pixels on either side of its edges.

The unmixer sees a tile at a time, so its level wanders along a broad stroke. This fit does not.
"""

import cv2
import numpy as np

from .regions import blurred, floats, mean_depth, widened

LEAST_PAIRS = 300
SCREEN = 4  # how far an edge outweighs the networks, as a multiple of the strokes' mean depth
PAD = 48  # the most that may be, in pixels
NATURAL = 0.02  # a squared colour error at which an edge is as likely the photo's own as the mark's
EDGE_ODDS = 3  # against a mark's edge, where no edge fits equally well
TRUST = 0.2  # the networks' direct share in a retraced outline
AGREEING = 0.4  # the share of the common change that a piece's own correction must make
TOLERANCE = 0.45  # the share of an edge's step that the fit may leave unexplained


def _pairs(image: np.ndarray, outline: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mean colours just inside and just outside the outline, at points along it."""
    inner, outer = ~widened(~outline, 1), ~widened(outline, 1)
    edge = np.argwhere(outline & ~inner)
    edge = edge[:: max(1, len(edge) // 6000)]
    around = np.argwhere(cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))) - 3
    y, x = np.moveaxis((edge[:, None] + around).clip(0, np.subtract(outline.shape, 1)), 2, 0)
    both = inner[y, x].any(1) & outer[y, x].any(1)
    y, x = y[both], x[both]
    colours = floats(image[y, x])
    inside, outside = (
        np.einsum("nk,nkc->nc", w / w.sum(1, keepdims=True), colours) for w in (inner[y, x], outer[y, x])
    )
    return inside, outside


def consensus(image: np.ndarray, outline: np.ndarray, gain: float) -> np.ndarray | None:
    """The correction, as four numbers, that undoes the mark; None if it has no one colour and opacity.

    `gain` is the unmixer's log gain, which decides where the photo is too even to tell.
    """
    inside, outside = _pairs(image, outline)
    if len(inside) < LEAST_PAIRS:
        return None
    through = prior = np.exp(-gain)
    ink = np.median(inside - through * outside, 0)
    for scale in (0.12, 0.08, 0.05, 0.04, 0.03, 0.03):
        weight = np.exp(-np.square(inside - through * outside - ink).mean(1) / (2 * scale**2)) + 1e-9
        means = [np.average(side, 0, weight) for side in (inside, outside)]
        # A ratio of spreads: a regression's slope would shrink with the photo's own texture.
        spreads = [
            np.average(np.square(s - m).mean(1), 0, weight) for s, m in zip((inside, outside), means, strict=True)
        ]
        through = np.sqrt((spreads[0] + 2e-4 * prior**2) / (spreads[1] + 2e-4)).clip(0.1, 0.95)
        ink = means[0] - through * means[1]
    errors, steps = (np.linalg.norm(x, axis=1) for x in (inside - through * outside - ink, inside - outside))
    if np.mean(errors < TOLERANCE * steps) < 0.6:
        return None
    return np.array([-np.log(through), *((0.5 * (1 - through) - ink) / through)], np.float32)


def _undone(image: np.ndarray, correction: np.ndarray) -> np.ndarray:
    return (image - 0.5) * np.exp(correction[..., :1]) + correction[..., 1:] + 0.5


def possible(image: np.ndarray, correction: np.ndarray) -> np.ndarray:
    """Where the mark can lie at all: elsewhere, undoing it would leave the range of real colours."""
    low, high = (0.5 + (limit - 0.5 - correction[1:]) / np.exp(correction[0]) for limit in (-0.08, 1.08))
    return cv2.inRange(floats(image), low, high) > 0


def retraced(image: np.ndarray, chance: np.ndarray, correction: np.ndarray) -> np.ndarray:
    """A better outline of a mark whose `correction` is known.

    Wherever undoing one side makes two nearby pixels match, the mark has an edge. The outline is
    the map whose slopes best fit those edges while staying near `chance`: a screened Poisson equation.
    """
    plain = np.pad(floats(image), ((PAD, PAD), (PAD, PAD), (0, 0)), "edge")
    allowed = possible(image, correction)
    undone, prior = _undone(plain, correction), np.pad(chance * allowed, PAD, "edge")
    screen = float(np.clip(SCREEN * mean_depth(chance > 0.5), 6, PAD))
    source = prior / screen**2
    for axis in (0, 1):

        def likeness(before: np.ndarray, after: np.ndarray, axis: int = axis) -> np.ndarray:
            step = np.roll(before, 1, axis) - np.roll(after, -2, axis)
            return (np.einsum("ijk,ijk->ij", step, step) + 2e-3) ** -2

        flat, rising, falling = likeness(plain, plain), likeness(plain, undone), likeness(undone, plain)
        slope = (rising - falling) / (EDGE_ODDS * flat + rising + falling + NATURAL**-2) / 2.5
        source -= slope - np.roll(slope, 1, axis)
    down, across = np.fft.fftfreq(len(source))[:, None], np.fft.rfftfreq(source.shape[1])
    stiffness = 4 - 2 * np.cos(2 * np.pi * down) - 2 * np.cos(2 * np.pi * across) + 1 / screen**2
    cover = np.fft.irfft2(np.fft.rfft2(source) / stiffness, source.shape)
    outline = ((1 - TRUST) * cover + TRUST * prior)[PAD:-PAD, PAD:-PAD] > 0.5
    labels: np.ndarray = cv2.connectedComponents((outline & allowed).view(np.uint8))[1]
    known = np.bincount(labels.ravel(), chance.ravel()) > 0.3 * np.bincount(labels.ravel())
    return known[labels] & (labels > 0)


def unlike(image: np.ndarray, outline: np.ndarray, own: np.ndarray, correction: np.ndarray) -> np.ndarray:
    """The pieces of `outline` that their `own` corrections move far less, or another way: marks of another colour."""
    labels: np.ndarray = cv2.connectedComponents(outline.view(np.uint8))[1]
    lifted = outline & own.any(2)
    colours, pieces, count = floats(image[lifted]), labels[lifted], labels.max() + 1
    theirs, ours = ((_undone(colours, x) - colours) for x in (own[lifted], correction))
    along, whole = (np.bincount(pieces, (ours * x).sum(1), count) for x in (theirs, ours))
    return (along < AGREEING * whole)[labels]


def without_rim(image: np.ndarray, result: np.ndarray, outline: np.ndarray, correction: np.ndarray) -> np.ndarray:
    """Along the outline, takes out just as much ink as makes each pixel of `image` match its neighbours in `result`."""
    rim = widened(outline, 1) & widened(~outline, 2)
    known = (~rim).astype(np.float32)
    support = blurred(known, 1.6)
    rim &= support > 0.1
    opacity = -np.expm1(-correction[0])
    ink = 0.5 - correction[1:] / np.expm1(correction[0])
    near = blurred(result * known[..., None], 1.6)[rim] / support[rim, None]
    share = ((image[rim] - near) * (ink - near)).sum(1) / (np.square(ink - near).sum(1) + 1e-4)
    share = share.clip(-0.05, opacity + 0.05)[:, None]
    result[rim] = (image[rim] - share * ink) / (1 - share)
    return result
