"""Old photos: mends physical damage, then removes grain and blur, then revives the tones."""

from ..engine import enhance, scratches
from ..engine.fill import fill
from ..engine.regions import widened
from ..engine.tones import revive
from . import DETAIL
from .job import Job, Outcome, share_of
from .upscale import check_room


def restore_print(job: Job, sensitivity: float, keep_tones: bool, scale: int) -> Outcome:
    check_room(job.photo.shape, scale)
    progress = job.progress.part(0, 1 if scale == 1 else 0.4)
    photo, alpha, damage = enhance.bled(job.photo, job.void).copy(), job.alpha, job.mask
    if damage is None:
        damage = scratches.find(photo, sensitivity, progress.part(0, 0.25, "Looking for damage"))
        damage &= True if job.void is None else ~job.void
    fill(photo, widened(damage, job.margin // 2), progress.part(0.25, 0.6, "Mending"), job.void)
    photo = enhance.applied(photo, enhance.RESTORER, 1, progress.part(0.6, 1, "Removing grain and blur"))
    if not keep_tones:
        revive(photo, job.void)
    summary = f"mended {share_of(damage)}" if damage.any() else "found no scratches"
    summary += ", and reduced grain and blur" if keep_tones else ", and reduced grain, blur and fading"
    if scale > 1:
        step = enhance.upscaler(DETAIL.default)
        photo, alpha = enhance.enlarged(photo, alpha, step, scale, job.progress.part(0.4, 1, "Enlarging"))
        summary += f"; enlarged ×{scale}"
    return Outcome(photo, alpha, damage, summary, redrawn=True)
