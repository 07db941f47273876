"""What the page and the endpoints share: running a task for a visitor, and handing back files."""

import contextlib
import html
import os
import tempfile
from collections.abc import Callable, Iterator
from concurrent import futures
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, NoReturn, TypeVar

import gradio as gr
from gradio.utils import get_upload_folder

from .. import api, media
from ..atomic import write_atomically
from ..clip_result import ClipResult
from ..engine.progress import Listener, Progress
from ..errors import InpaintError
from ..result import Result
from ..tasks import Task

T = TypeVar("T")
KEEP_SECONDS = 3600
# One repair at a time: each already uses every core.
QUEUE: dict[str, Any] = {"concurrency_id": "repair", "concurrency_limit": 1}


def scratch() -> Path:
    """A new folder in Gradio's cache, whose files Gradio serves without a copy and later deletes."""
    Path(get_upload_folder()).mkdir(parents=True, exist_ok=True)
    return Path(tempfile.mkdtemp(dir=get_upload_folder()))


@contextlib.contextmanager
def explained(*files: object) -> Iterator[None]:
    """Shows our errors to the visitor as plain text, naming `files` without the server's folders."""
    try:
        yield
    except InpaintError as error:
        message = str(error)
        for file in (each for given in files for each in (given if isinstance(given, list) else [given])):
            if isinstance(file, str | Path):
                message = message.replace(f"{Path(file).parent}{os.sep}", "")
        raise gr.Error(html.escape(message, quote=False), title="That did not work", print_exception=False) from None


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
        result = api.run(task, image, mask, progress, **options)
    progress(1.0, "Saving")
    damage = saved(media.mask_picture(result.damage), f"{Path(image).stem}-mask.png") if task.mask else None
    return Delivery(result, saved(result.picture), damage)


def saved_clip(result: ClipResult, progress: Progress) -> tuple[str, str]:
    """The repaired clip and its mask."""
    video, mask = (scratch() / f"{result.clip.stem}{end}" for end in (result.suffix, "-mask.mp4"))
    with explained(video, mask, *result.inputs):
        result.save(video, progress.part(0, 0.6).report)
        result.save_mask(mask, progress.part(0.6, 1).report)
    return str(video), str(mask)


class Steps(Generic[T]):
    """Long work as an iterator of its progress, since Gradio can cancel a handler only where it yields.

    The work runs in a thread, and ends at its next report once the iterator is closed.
    """

    result: T

    def __init__(self, work: Callable[[Listener], T]) -> None:
        self.work, self.latest, self.wanted = work, (0.0, "Reading"), True

    def _listen(self, share: float, stage: str) -> None:
        if not self.wanted:
            raise futures.CancelledError
        self.latest = share, stage

    def __iter__(self) -> Iterator[tuple[float, str]]:
        with futures.ThreadPoolExecutor(1) as pool:
            job = pool.submit(self.work, self._listen)
            try:
                while futures.wait([job], 0.4).not_done:
                    yield self.latest
            finally:
                self.wanted = False
        self.result = job.result()
