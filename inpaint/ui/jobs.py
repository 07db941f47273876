"""What the page and the endpoints share: running a task for a visitor, and handing back files."""

import contextlib
import html
import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gradio as gr
from gradio.utils import get_upload_folder

from .. import api, media
from ..engine.progress import Listener
from ..errors import InpaintError
from ..result import Result
from ..tasks import Task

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


@dataclass
class Delivery:
    result: Result
    photo: str
    mask: str


def repair(
    task: Task, image: str | None, mask: media.Source | None, sensitivity: float, erase: bool, progress: Listener
) -> Delivery:
    if not image:
        raise gr.Error("Add a photo first.", title="No photo", print_exception=False)
    stem = scratch() / Path(image).stem
    with explained(image, mask, stem):
        result = api.run(task, image, mask, sensitivity, erase, progress)
        progress(1.0, "Saving")
        photo = result.save(f"{stem}{media.suffix_for(result.picture)}")
        return Delivery(result, str(photo), str(result.save_mask(f"{stem}-mask.png")))
