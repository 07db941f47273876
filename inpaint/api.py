"""The Python API, which the commands and the page call too."""

import functools
import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from . import media, tasks
from .engine.progress import Listener, Progress
from .engine.regions import differing
from .errors import InputError
from .media import Source
from .result import Result
from .tasks import DETAIL, ENLARGE, METHOD, SCALE, SENSITIVITY, Task
from .tasks.job import Job, Outcome
from .tasks.options import Point
from .tasks.overlay import remove_overlays
from .tasks.remove import remove_objects
from .tasks.restore import restore_print
from .tasks.upscale import enlarge

WORK: dict[Task, Callable[..., Outcome]] = {
    tasks.BLIND: functools.partial(remove_overlays, marks_only=False),
    tasks.WATERMARK: functools.partial(remove_overlays, marks_only=True),
    tasks.UPSCALE: enlarge,
    tasks.RESTORE: restore_print,
    tasks.REMOVE: remove_objects,
}


def run(task: Task, image: Source, mask: Source | None, progress: Listener | None, **options: Any) -> Result:
    start, options = time.perf_counter(), task.checked(options)
    source = media.read(image)
    job = Job(
        source.rgb(), source.alpha, None if mask is None else media.read_mask(mask, source.shape), Progress(progress)
    )
    if job.mask is not None and job.mask.any() and job.leaves_nothing(job.mask):
        raise InputError(
            f"{media.label(mask, 'mask')}: the mask covers the whole photo; only the damage should be white"
        )
    try:
        outcome = WORK[task](job, **options)
    except InputError as error:
        raise InputError(f"{media.label(image, 'image')}: {error}") from None
    if outcome.redrawn:
        picture = source.redrawn(outcome.photo, outcome.alpha)
    else:
        picture = source.repainted(outcome.photo, differing(outcome.photo, job.photo))
    files = (getattr(given, "filename", given) for given in (source.path, image, mask))
    inputs = tuple(Path(file).resolve() for file in files if isinstance(file, str | os.PathLike) and file)
    return Result(source, picture, outcome.damage, outcome.summary, time.perf_counter() - start, inputs)


def blind(
    image: Source,
    mask: Source | None = None,
    *,
    sensitivity: float = SENSITIVITY.default,
    erase: bool = False,
    progress: Listener | None = None,
) -> Result:
    """Finds and removes scribbles, blocks, noise and captions.

    Args:
        image: A path, a PIL image, or an array shaped (H, W) or (H, W, C) in RGB order.
        mask: Takes the place of detection. White is damage; its size is the upright photo's.
        sensitivity: From 0 to 1. Higher finds fainter damage, and mistakes more of the photo for it.
        erase: Repaint all that is under the mask, even where the photo shows through.
        progress: Called with the share that is done and the name of the stage.
    """
    return run(tasks.BLIND, image, mask, progress, sensitivity=sensitivity, erase=erase)


def watermark(
    image: Source,
    mask: Source | None = None,
    *,
    sensitivity: float = SENSITIVITY.default,
    erase: bool = False,
    progress: Listener | None = None,
) -> Result:
    """Finds and removes text and logos, see-through or solid. The arguments are those of `blind`."""
    return run(tasks.WATERMARK, image, mask, progress, sensitivity=sensitivity, erase=erase)


def upscale(
    image: Source,
    scale: int = SCALE.default,
    *,
    detail: float = DETAIL.default,
    method: str = METHOD.default,
    model: str | os.PathLike[str] | None = None,
    progress: Listener | None = None,
) -> Result:
    """Enlarges a photo, and cleans up noise and compression. `image` and `progress` are as for `blind`.

    Args:
        scale: 2, 3 or 4.
        detail: From faithful (0) to sharp (1). It applies to our own enhancer only.
        method: "enhancer", or "sin" for the paper's way: inpainting a sparse grid.
        model: Another model that spandrel can read: a file, or owner/name/file on the Hub.
    """
    return run(tasks.UPSCALE, image, None, progress, scale=scale, detail=detail, method=method, model=model)


def restore(
    image: Source,
    mask: Source | None = None,
    *,
    sensitivity: float = SENSITIVITY.default,
    keep_tones: bool = False,
    scale: int = ENLARGE.default,
    progress: Listener | None = None,
) -> Result:
    """Mends an old print, and reduces its grain, blur and fading. The other arguments are those of `blind`.

    Args:
        keep_tones: Leave fading and colour casts as they are.
        scale: 2, 3 or 4 to enlarge the result too.
    """
    return run(tasks.RESTORE, image, mask, progress, sensitivity=sensitivity, keep_tones=keep_tones, scale=scale)


def remove(
    image: Source,
    mask: Source | None = None,
    *,
    add: Sequence[Point] = (),
    subtract: Sequence[Point] = (),
    model: str | os.PathLike[str] | None = None,
    progress: Listener | None = None,
) -> Result:
    """Removes what is white in `mask`, and the objects at `add`. `image` and `progress` are as for `blind`.

    Args:
        add: (x, y) points on objects to remove, in pixels from the upright photo's top left.
        subtract: Points on parts to leave out of the selection.
        model: Another inpainting model that spandrel can read: a file, or owner/name/file on the Hub.
    """
    return run(tasks.REMOVE, image, mask, progress, add=add, subtract=subtract, model=model)
