"""What the page and the endpoints share: running a task for a visitor, and handing back files."""

import contextlib
import html
import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import gradio as gr
from gradio.utils import get_upload_folder

from .. import api, media
from ..atomic import write_atomically
from ..engine.progress import Listener
from ..errors import InpaintError
from ..result import Result
from ..tasks import Task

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
        for file in files:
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
        refuse("Add a photo first.")
    with explained(image, mask):
        result = api.run(task, image, mask, progress, **options)
    progress(1.0, "Saving")
    damage = saved(media.mask_picture(result.damage), f"{Path(image).stem}-mask.png") if task.mask else None
    return Delivery(result, saved(result.picture), damage)
