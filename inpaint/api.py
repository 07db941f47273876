"""The Python API, which the commands and the page call too."""

import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

from . import media, tasks
from .clip_result import ClipResult
from .engine.progress import Listener
from .engine.regions import differing
from .errors import InputError
from .media import ClipSource, Source
from .result import Result
from .tasks import DETAIL, ENLARGE, FPS, METHOD, SCALE, SENSITIVITY, Task
from .tasks.job import Job
from .tasks.options import Point
from .work import ClipWork, PhotoWork, Runner, at_once


def run(
    task: Task, image: Source, mask: Source | None, progress: Listener | None, runner: Runner = at_once, **options: Any
) -> Result:
    start, options = time.perf_counter(), task.checked(options)
    source = media.read(image)
    job = Job(source.rgb(), source.alpha, None if mask is None else media.read_mask(mask, source.shape))
    if job.mask is not None and job.mask.any() and job.leaves_nothing(job.mask):
        raise InputError(
            f"{media.label(mask, 'mask')}: the mask covers the whole photo; only the damage should be white"
        )
    try:
        outcome = runner(PhotoWork(task, job, options), progress)
    except InputError as error:
        raise InputError(f"{media.label(image, 'image')}: {error}") from None
    if outcome.redrawn:
        picture = source.redrawn(outcome.photo, outcome.alpha)
    else:
        picture = source.repainted(outcome.photo, differing(outcome.photo, job.photo))
    inputs, seconds = _files(source.path, image, mask), time.perf_counter() - start
    return Result(source, picture, outcome.damage, outcome.summary, seconds, inputs, outcome.landmarks)


def _files(*sources: object) -> tuple[Path, ...]:
    files = (getattr(source, "filename", source) for source in sources)
    return tuple(Path(file).resolve() for file in files if isinstance(file, str | os.PathLike) and file)


def run_clip(
    video: ClipSource,
    mask: Source | ClipSource | None,
    progress: Listener | None,
    runner: Runner = at_once,
    **options: Any,
) -> ClipResult:
    start, options = time.perf_counter(), tasks.FACES.checked(options)
    clip = media.open_clip(video, options["fps"])
    masks, mask_files = (None, ()) if mask is None else media.read_masks(mask, clip)
    spool, tally = runner(ClipWork(clip.images, masks, clip.count, clip.shape, options["sensitivity"]), progress)
    inputs, seconds = _files(*clip.files, mask, *mask_files), time.perf_counter() - start
    return ClipResult(clip, spool, options["lossless"], bool(tally.damaged), tally.summary(), seconds, inputs)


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


def faces(
    video: Source | ClipSource,
    mask: Source | ClipSource | None = None,
    *,
    sensitivity: float = SENSITIVITY.default,
    lossless: bool = False,
    fps: float = FPS.default,
    progress: Listener | None = None,
) -> ClipResult | Result:
    """Repairs covered faces in a clip, or in one photo. `sensitivity` and `progress` are as for `blind`.

    Args:
        video: A video, an animated GIF, a folder or a list of frames' files; or a photo, which gives a `Result`.
        mask: Takes the place of detection: one picture for every frame, or a clip of the same length.
        lossless: Save video without loss.
        fps: The rate of frames that come as separate files.
    """
    options: dict[str, Any] = {"sensitivity": sensitivity, "lossless": lossless, "fps": fps}
    if media.is_clip(video):
        return run_clip(cast(ClipSource, video), mask, progress, **options)
    return run(tasks.FACES, cast(Source, video), cast(Source | None, mask), progress, **options)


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
