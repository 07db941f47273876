"""Removes what was laid over a photo: finds it, lifts what is see-through, and fills the rest."""

from dataclasses import replace

import numpy as np

from ..engine import detect
from ..engine.fill import fill
from ..engine.holes import opaque_damage
from ..engine.progress import Progress
from ..engine.regions import groups, pyramid, widened
from ..engine.unmix import unmix
from ..nets.sdn import MARK, OVERLAY
from .job import UNCHANGED, Job, Outcome, share_of

COARSEST = 230  # the least long side at which a photo is searched


def _unexplained(mask: np.ndarray, marks: np.ndarray, marks_only: bool) -> np.ndarray:
    """The part of a user's mask that is not merely a loose outline around see-through `marks`."""
    if not marks.any():
        return mask
    rest = mask & ~widened(marks, max(8, max(mask.shape) // 60))
    for region in groups(mask, 0):
        size = region.mask.sum()
        if (rest[region.box] & region.mask).sum() < (0.8 if marks_only else 0.3) * size:
            rest[region.box] &= ~region.mask
        elif (marks[region.box] & region.mask).sum() < 0.15 * size:
            rest[region.box] |= region.mask
    return rest


def lift(
    result: np.ndarray, images: dict[int, np.ndarray], levels: list[detect.Level], progress: Progress
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Lifts the see-through part of `levels` from `result`. Returns those marks, all damage, and the holes left."""
    levels = detect.sharpest(levels)
    hiding = [level.hiding() for level in levels]
    see_through = [level.only(~where) for level, where in zip(levels, hiding, strict=True)]
    marks, solid = unmix(result, images, see_through, progress)
    damage, holes = opaque_damage(images[1], [level.only(where) for level, where in zip(levels, hiding, strict=True)])
    return marks, damage | marks, holes | widened(solid, 3)


def remove_overlays(job: Job, sensitivity: float, erase: bool, marks_only: bool) -> Outcome:
    """`marks_only` looks for text and logos, and not for every kind of overlay."""
    photo, mask, void, margin, progress = job.photo, job.mask, job.void, job.margin, job.progress
    result, images = photo.copy(), pyramid(photo, COARSEST)
    allowed = None if mask is None else widened(mask, margin)
    if allowed is not None and (erase or not allowed.any()):
        damage, holes = np.zeros_like(allowed), allowed
    else:
        channel = MARK if marks_only else OVERLAY
        levels = detect.survey(images, channel, progress.part(0, 0.35, "Looking for damage"))
        if void is not None:
            levels = detect.inside(levels, ~void)
        if allowed is not None:
            levels, sensitivity = detect.inside(levels, allowed), max(sensitivity, 0.8)
        levels = detect.believed(levels, images, marks_only, sensitivity)
        if erase:
            levels = [replace(level, opaque=np.ones_like(level.opaque)) for level in levels]
        marks, damage, holes = lift(result, images, levels, progress.part(0.35, 0.7, "Lifting see-through marks"))
        if mask is not None and allowed is not None:
            holes = holes & allowed | widened(_unexplained(mask, marks, marks_only), margin)
            np.copyto(result, photo, where=~allowed[..., None])
    fill(result, holes, progress.part(0.7, 1, "Filling holes"), void)
    if void is not None:
        np.copyto(result, photo, where=void[..., None])
    damage = damage if mask is None else mask
    if not damage.any():
        return Outcome(photo, job.alpha, damage, UNCHANGED)
    return Outcome(result, job.alpha, damage, f"repaired {share_of(damage)}")
