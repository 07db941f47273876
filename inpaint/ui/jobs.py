"""What the page and the endpoints share: running a task for a visitor, and handing back files."""

import contextlib
import html
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import gradio as gr

from .. import api, media
from ..atomic import write_atomically
from ..clip_result import ClipResult
from ..engine.progress import Listener, Progress
from ..errors import InpaintError
from ..result import Result
from ..tasks import Task
from . import gpu
from .cache import scratch

# One repair at a time, since each already uses every core; on ZeroGPU, each has a worker of its own.
QUEUE: dict[str, Any] = {"concurrency_id": "repair", "concurrency_limit": 4 if gpu.ZERO_GPU else 1}


def plain(error: InpaintError, *files: object) -> str:
    """The message, naming `files` without the server's folders."""
    message = str(error)
    for file in (each for given in files for each in (given if isinstance(given, list) else [given])):
        if isinstance(file, str | Path):
            message = message.replace(f"{Path(file).parent}{os.sep}", "")
    return message


@contextlib.contextmanager
def explained(*files: object) -> Iterator[None]:
    """Shows our errors to the visitor as text."""
    try:
        yield
    except InpaintError as error:
        message = html.escape(plain(error, *files), quote=False)
        raise gr.Error(message, title="That did not work", print_exception=False) from None


def refuse(message: str) -> NoReturn:
    raise gr.Error(message, title="Not yet", print_exception=False)


def saved(picture: media.Picture, name: str = "") -> str:
    """A full-quality file, by default under the name that the picture came with."""
    path = scratch() / (name or f"{picture.path.stem if picture.path else 'photo'}{media.suffix_for(picture)}")
    with explained(path):
        write_atomically(path, media.encode(picture, path))
    return str(path)


@dataclass
class Delivery:
    result: Result
    photo: str
    mask: str | None


def repair(
    task: Task, image: str | None, mask: media.Source | None, options: dict[str, Any], progress: Listener
) -> Delivery:
    if not image:
        refuse("Add a video or a photo first." if task.clips else "Add a photo first.")
    with explained(image, mask):
        result = api.run(task, image, mask, progress, gpu.runner, **options)
    progress(1.0, "Saving")
    damage = saved(media.mask_picture(result.damage), f"{Path(image).stem}-mask.png") if task.mask else None
    return Delivery(result, saved(result.picture), damage)


def repair_clip(source: Any, mask: str | None, options: dict[str, Any], progress: Progress) -> ClipResult:
    with explained(source, mask):
        return api.run_clip(source, mask, progress.report, gpu.runner, **options)


def saved_clip(result: ClipResult, progress: Progress) -> tuple[str, str]:
    """The repaired clip and its mask."""
    video, mask = (scratch() / f"{result.clip.stem}{end}" for end in (result.suffix, "-mask.mp4"))
    with explained(video, mask, *result.inputs):
        result.save(video, progress.part(0, 0.6).report)
        result.save_mask(mask, progress.part(0.6, 1).report)
    return str(video), str(mask)
