"""The tab of a task that finds damage by itself, and lets the visitor correct its mask."""

import time
from typing import Any

import gradio as gr
import numpy as np

from .. import media
from ..engine.progress import Listener
from ..result import Result
from . import brush, previews
from .jobs import QUEUE, explained, repair
from .tab import PROGRESS, Tab, Values, comparison, note, scroll_to, shown, took

NOTHING_FOUND = "Raise the sensitivity, or mark the damage with the brush."


class RepairTab(Tab):
    DOWNLOAD, BRUSH = "Download photo", "Brush over damage that was missed, and erase what should stay."

    def views(self) -> None:
        self.busy = self.slider = comparison("Before | after")

    def results(self) -> None:
        self.views()
        with gr.Column(visible=False) as self.details:
            with gr.Row():
                self.download = gr.DownloadButton(self.DOWNLOAD, variant="primary")
                self.download_mask = gr.DownloadButton("Download mask")
            with gr.Row(elem_classes="maps") as self.maps:
                self.overlay, self.layout = (
                    gr.Image(
                        label=label, interactive=False, buttons=["fullscreen"], format="png", height=260, min_width=120
                    )
                    for label in ("Damage", "Layout map")
                )
        self.edit = gr.Button("Edit the mask with a brush", visible=False)
        with gr.Column(visible=False, elem_classes="editing") as self.editing:
            note(self.BRUSH)
            self.editor = brush.editor()
            self.again = gr.Button("Run again with this mask", variant="primary")
        self.damage_file = gr.State()
        self.outputs = [self.slider, self.details, self.download, self.download_mask, self.overlay, self.layout]
        self.outputs += [self.edit, self.editing, self.damage_file]

    def connect(self) -> None:
        super().connect()
        self.connect_editor()
        self.again.click(**self.event(self.run_edited, self.damage_file, self.editor, queue=QUEUE))

    def connect_editor(self) -> None:
        opened = self.edit.click(**self.event(self.open_editor, self.damage_file, outputs=[*self.outputs, self.editor]))
        opened.success(**scroll_to(".editing", "center"))
        self.again.click(**scroll_to("p.status", "nearest"))

    def cleared(self) -> Values:
        return {self.slider: None, self.damage_file: None} | shown(False, self.details, self.edit, self.editing)

    def opened(self, small: media.Picture) -> Values:
        return {self.slider: (previews.file(small),) * 2} | shown(True, self.edit)

    def run(self, values: Values, progress: gr.Progress = PROGRESS) -> Values:
        return self.repaired(values, progress)[0]

    def repaired(self, values: Values, progress: Listener) -> tuple[Values, Result]:
        start = time.perf_counter()
        delivery = repair(self.task, values[self.photo], values[self.mask], self.options(values), progress)
        result = delivery.result
        before, after = previews.pair(result.source, result.picture)
        updates: dict[Any, Any] = {
            self.slider: (previews.file(before), previews.file(after)),
            self.overlay: previews.file(previews.highlighted(previews.fitted(before, previews.SMALL), result.damage)),
            self.layout: result.layout,
            self.download: delivery.photo,
            self.download_mask: delivery.mask,
            self.damage_file: delivery.mask,
            self.status: took(result.summary, start, "" if result.found else NOTHING_FOUND),
        }
        return updates | shown(True, self.details, self.edit) | shown(False, self.editing), result

    def _damage(self, values: Values) -> tuple[media.Picture, np.ndarray]:
        picture, file = self.read(values), values[self.damage_file]
        with explained(file):
            return picture, media.read_mask(file or np.zeros(picture.shape, bool), picture.shape)

    def open_editor(self, values: Values) -> Values:
        picture, damage = self._damage(values)
        canvas = brush.canvas(previews.fitted(picture, previews.SMALL), damage)
        return {self.editor: canvas} | shown(False, self.edit) | shown(True, self.editing)

    def edited(self, values: Values) -> np.ndarray:
        return brush.edited(self._damage(values)[1], values[self.editor])

    def run_edited(self, values: Values, progress: gr.Progress = PROGRESS) -> Values:
        return self.run(values | {self.mask: self.edited(values)}, progress)
