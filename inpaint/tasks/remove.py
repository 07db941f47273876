"""Object removal."""

import numpy as np

from ..engine import foreign
from ..engine.fill import SIN, fill
from ..engine.holes import with_fringe
from ..engine.regions import groups, grown, within
from ..engine.select import Selector
from ..errors import InputError
from .job import Job, Outcome, share_of
from .options import Point


def _hole(job: Job, mask: np.ndarray) -> np.ndarray:
    """`mask`, widened until it is clear of the object's own colours, which would be painted back in."""
    hole, most = np.zeros_like(mask), 4 * job.margin
    for region in groups(mask, 0):
        window = grown(region.box, most + 2, mask.shape)
        part = np.zeros_like(mask[window])
        part[within(region.box, window)] = region.mask
        hole[window] |= with_fringe(job.photo[window], part, job.margin, most)
    return hole


def remove_objects(job: Job, add: list[Point], subtract: list[Point], model: str | None) -> Outcome:
    height, width = job.photo.shape[:2]
    if job.mask is None and not add:
        raise InputError("nothing is selected; give a mask, or a point on the object to remove")
    for x, y in (*add, *subtract):
        if not (0 <= x < width and 0 <= y < height):
            raise InputError(f"the point {x:g},{y:g} is outside the photo, which is {width}×{height}")
    painter = foreign.painter(model) if model else SIN
    mask, notice = np.zeros((height, width), bool) if job.mask is None else job.mask, ""
    if add or subtract:
        selector = Selector(job.photo)
        spots = ([(x / width, y / height) for x, y in points] for points in (add, subtract))
        mask, notice = selector.applied(mask, *spots), selector.notice
    photo, hole = job.photo.copy(), _hole(job, mask)
    if hole.any() and job.leaves_nothing(hole):
        raise InputError("the selection leaves nothing of the photo to fill it from")
    fill(photo, hole if job.void is None else hole & ~job.void, job.progress.part(0, 1, "Filling"), job.void, painter)
    summary = f"removed {share_of(mask)}" if mask.any() else "nothing is selected, so the photo is unchanged"
    return Outcome(photo, job.alpha, mask, f"{summary} ({notice})" if notice else summary)
