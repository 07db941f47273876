"""The tab of a task that removes overlays: blind inpainting, and watermark removal."""

import shutil
import time
from pathlib import Path
from typing import Any

import gradio as gr
import numpy as np

from .. import media
from ..tasks import OPTION_HELP, SENSITIVITY, Task
from . import brush, previews
from .jobs import QUEUE, explained, repair, scratch

Updates = dict[Any, Any]
HIDDEN: dict[str, Any] = {"api_visibility": "private"}
WELCOME = "Add a photo, or pick an example."
NOTHING_FOUND = (
    "<b>Nothing found</b>, so your photo is unchanged. Raise the sensitivity, or mark the damage with the brush."
)


def _status(text: str) -> str:
    return f'<p class="status" role="status">{text}</p>'


class OverlayTab:
    def __init__(self, task: Task, examples: list[Path]) -> None:
        self.task, self.examples = task, examples
        self.damage_file = gr.State()
        gr.HTML(f'<p class="note">{task.summary} {task.notice}</p>', padding=False)
        with gr.Row(elem_classes="workspace"):
            with gr.Column(scale=3, min_width=280):
                self._controls()
            with gr.Column(scale=8, min_width=280):
                self._results()
        self._connect()

    def _controls(self) -> None:
        self.photo = gr.File(label="Photo", height=170, elem_classes="drop")
        self.start = gr.Button(self.task.action, variant="primary", size="lg")
        self.gallery = gr.Gallery(
            [(str(path), path.stem) for path in self.examples],
            label="Examples",
            show_label=False,
            columns=3,
            buttons=[],
            allow_preview=False,
            object_fit="cover",
            interactive=False,
            container=False,
            elem_classes="examples",
            visible=bool(self.examples),
        )
        self.sensitivity = gr.Slider(0, 1, SENSITIVITY, step=0.05, label="Sensitivity", info=OPTION_HELP["sensitivity"])
        with gr.Accordion("More options", open=False):
            self.mask = gr.File(label="Your own mask (white is damage)", height=150, elem_classes="drop")
            self.erase = gr.Checkbox(label="Repaint completely", info=OPTION_HELP["erase"])

    def _results(self) -> None:
        self.status = gr.HTML(_status(WELCOME), padding=False)
        self.slider = gr.ImageSlider(
            label="Before | after", interactive=False, buttons=["fullscreen"], max_height=560, elem_classes="compare"
        )
        with gr.Column(visible=False) as self.details:
            with gr.Row():
                self.download = gr.DownloadButton("Download photo", variant="primary")
                self.download_mask = gr.DownloadButton("Download mask")
            with gr.Row():
                self.overlay, self.layout = (
                    gr.Image(label=label, interactive=False, buttons=["fullscreen"], format="png", height=260)
                    for label in ("Damage", "Layout map")
                )
        self.edit = gr.Button("Edit the mask with a brush", visible=False)
        with gr.Column(visible=False) as self.editing:
            gr.HTML('<p class="note">Brush over damage that was missed, and erase what should stay.</p>', padding=False)
            self.editor = brush.editor()
            self.again = gr.Button("Run again with this mask", variant="primary")

    def _connect(self) -> None:
        shown = [
            self.status,
            self.slider,
            self.details,
            self.download,
            self.download_mask,
            self.overlay,
            self.layout,
            self.edit,
            self.editing,
            self.damage_file,
        ]
        quiet = {"show_progress_on": self.slider, **HIDDEN}
        options = [self.sensitivity, self.erase]
        run = {"fn": self.run, "inputs": [self.photo, self.mask, *options], "outputs": shown, **quiet, **QUEUE}
        gr.on([self.photo.upload, self.photo.clear], self.open, self.photo, [*shown, self.mask], **quiet)
        self.start.click(**run)
        self.gallery.select(self.pick, None, [self.photo, self.mask], **quiet).success(**run)
        self.edit.click(
            self.open_editor, [self.photo, self.damage_file], [self.edit, self.editing, self.editor], **quiet
        )
        self.again.click(
            self.run_edited, [self.photo, self.damage_file, self.editor, *options], shown, **quiet, **QUEUE
        )

    def pick(self, event: gr.SelectData) -> tuple[str, None]:
        return str(shutil.copy(self.examples[event.index], scratch())), None

    def open(self, photo: str | None) -> Any:
        """Clears the last photo's results before anything can fail, then shows the new one."""
        cleared = {self.status: _status(WELCOME), self.slider: None, self.damage_file: None, self.mask: None}
        yield cleared | {part: gr.update(visible=False) for part in (self.details, self.edit, self.editing)}
        if photo:
            with explained(photo):
                picture = media.read(photo)
            preview = previews.file(previews.fitted(picture, previews.SMALL))
            ready = f"{picture.shape[1]} × {picture.shape[0]} pixels. Press <b>{self.task.action}</b>."
            yield {self.status: _status(ready), self.slider: (preview, preview), self.edit: gr.update(visible=True)}

    def run(
        self,
        photo: str,
        mask: Any,
        sensitivity: float,
        erase: bool,
        progress: gr.Progress = gr.Progress(),  # noqa: B008
    ) -> Updates:
        start = time.perf_counter()
        delivery = repair(self.task, photo, mask, sensitivity, erase, progress)
        result = delivery.result
        before, after = (previews.fitted(picture, previews.ZOOMABLE) for picture in (result.source, result.picture))
        updates: Updates = {
            self.slider: (previews.file(before), previews.file(after)),
            self.overlay: previews.file(previews.highlighted(previews.fitted(before, previews.SMALL), result.damage)),
            self.layout: result.layout,
            self.download: delivery.photo,
            self.download_mask: delivery.mask,
            self.damage_file: delivery.mask,
            self.details: gr.update(visible=True),
            self.edit: gr.update(visible=True),
            self.editing: gr.update(visible=False),
        }
        outcome = f"<b>{result.summary.capitalize()}.</b>" if result.found else NOTHING_FOUND
        return updates | {self.status: _status(f"{outcome} Took {time.perf_counter() - start:.1f} s.")}

    def _damage(self, photo: str, damage_file: str | None) -> tuple[media.Picture, np.ndarray]:
        with explained(photo, damage_file):
            picture = media.read(photo)
            return picture, media.read_mask(damage_file or np.zeros(picture.shape, bool), picture.shape)

    def open_editor(self, photo: str, damage_file: str | None) -> tuple[Any, ...]:
        picture, damage = self._damage(photo, damage_file)
        return (
            gr.update(visible=False),
            gr.update(visible=True),
            brush.canvas(previews.fitted(picture, previews.SMALL), damage),
        )

    def run_edited(
        self,
        photo: str,
        damage_file: str | None,
        strokes: dict[str, Any],
        sensitivity: float,
        erase: bool,
        progress: gr.Progress = gr.Progress(),  # noqa: B008
    ) -> Updates:
        return self.run(photo, brush.edited(self._damage(photo, damage_file)[1], strokes), sensitivity, erase, progress)
