"""Super-resolution."""

import math

import numpy as np

from ..engine import enhance, foreign
from ..errors import InputError
from ..limits import MAX_PIXELS
from .job import Job, Outcome


def check_room(shape: tuple[int, ...], scale: int) -> None:
    largest = math.isqrt(MAX_PIXELS // (shape[0] * shape[1]))
    if scale > largest:
        advice = f"the largest scale that fits is ×{largest}" if largest > 1 else "the photo is too large to enlarge"
        size = f"{shape[1] * scale}×{shape[0] * scale}"
        raise InputError(f"×{scale} would give {size}, above the limit of {MAX_PIXELS // 10**6} megapixels; {advice}")


def enlarge(job: Job, scale: int, detail: float, method: str, model: str | None) -> Outcome:
    check_room(job.photo.shape, scale)
    if model and method == "sin":
        raise InputError("choose either a model or the sin method, not both")
    if model:
        step = foreign.upscaler(model, scale)
    else:
        step = enhance.sparse_grid(scale) if method == "sin" else enhance.upscaler(detail)
    progress = job.progress.part(0, 1, "Enlarging")
    photo, alpha = enhance.enlarged(job.photo, job.alpha, step, scale, progress)
    summary = f"enlarged ×{scale}, to {photo.shape[1]} × {photo.shape[0]} pixels"
    return Outcome(photo, alpha, np.zeros(job.photo.shape[:2], bool), summary, redrawn=True)
