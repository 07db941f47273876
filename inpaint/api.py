"""The Python API, which the commands and the page call too."""

import os
import time
from pathlib import Path

from . import media
from .engine.progress import Listener, Progress
from .errors import InputError
from .media import Source
from .result import Result
from .tasks import BLIND, SENSITIVITY, WATERMARK, Task
from .tasks.overlay import remove_overlays


def run(
    task: Task,
    image: Source,
    mask: Source | None = None,
    sensitivity: float = SENSITIVITY,
    erase: bool = False,
    progress: Listener | None = None,
) -> Result:
    start = time.perf_counter()
    if not 0 <= sensitivity <= 1:
        raise InputError(f"sensitivity must be from 0 to 1, not {sensitivity}")
    picture = media.read(image)
    given = None if mask is None else media.read_mask(mask, picture.shape)
    void = None if picture.alpha is None or picture.alpha.all() else picture.alpha == 0
    if given is not None and (given if void is None else given | void).all() and given.any():
        raise InputError(
            f"{media.label(mask, 'mask')}: the mask covers the whole photo; only the damage should be white"
        )
    photo = picture.rgb()
    repaired, damage = remove_overlays(photo, task, given, sensitivity, erase, void, Progress(progress))
    differs = repaired != photo
    changed = (differs[..., 0] | differs[..., 1] | differs[..., 2]) & damage.any()
    files = (getattr(source, "filename", source) for source in (picture.path, image, mask))
    inputs = tuple(Path(file).resolve() for file in files if isinstance(file, str | os.PathLike) and file)
    return Result(picture, picture.repainted(repaired, changed), damage, time.perf_counter() - start, inputs)


def blind(
    image: Source,
    mask: Source | None = None,
    *,
    sensitivity: float = SENSITIVITY,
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
    return run(BLIND, image, mask, sensitivity, erase, progress)


def watermark(
    image: Source,
    mask: Source | None = None,
    *,
    sensitivity: float = SENSITIVITY,
    erase: bool = False,
    progress: Listener | None = None,
) -> Result:
    """Finds and removes text and logos, see-through or solid. The arguments are those of `blind`."""
    return run(WATERMARK, image, mask, sensitivity, erase, progress)
