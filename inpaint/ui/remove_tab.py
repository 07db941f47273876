"""The object removal tab: click, brush or upload a selection; remove it; undo."""

import time
from collections.abc import Iterator
from typing import Any

import gradio as gr

from .. import api, media
from . import brush, gpu, previews
from .cache import KEEP_SECONDS
from .jobs import QUEUE, explained, refuse, saved
from .removal import Removal, Selection
from .tab import LATEST, PROGRESS, Tab, Values, comparison, note, shown, status, took

ADD, SUBTRACT = "Add", "Subtract"
CLICKS = QUEUE | {"concurrency_id": "select"}  # in order, and not behind other visitors' repairs


class RemoveTab(Tab):
    def actions(self) -> None:
        """The buttons stand by the picture that is clicked."""

    def results(self) -> None:
        self.busy = self.canvas = gr.Image(
            show_label=False, interactive=False, buttons=[], type="filepath", elem_classes=["compare", "clickable"]
        )
        with gr.Column(visible=False) as self.tools:
            with gr.Row(elem_classes="tools"):
                self.mode = gr.Radio([ADD, SUBTRACT], value=ADD, label="A click will", container=False, min_width=220)
                self.edit = gr.Button("Use the brush", min_width=160)
                self.back = gr.Button("Undo", min_width=80)
            self.start = gr.Button(self.task.action, variant="primary", size="lg")
        with gr.Column(visible=False) as self.editing:
            note("Brush over what should go, with its shadow, and erase what should stay.")
            self.editor = brush.editor()
            self.done = gr.Button("Use this selection", variant="primary")
        with gr.Column(visible=False) as self.details:
            self.download = gr.DownloadButton("Download photo")
            self.slider = comparison("Before | after")
        self.work = gr.State(time_to_live=KEEP_SECONDS)
        self.outputs = [self.canvas, self.tools, self.mode, self.back, self.editing]
        self.outputs += [self.details, self.download, self.slider, self.work]

    def connect(self) -> None:
        self.inputs |= {self.work, self.mode}
        opened = gr.on([self.photo.upload, self.photo.clear], **self.event(self.open, **LATEST))
        picked = self.gallery.select(**self.event(self.pick)).success(**self.event(self.open))
        for event in (opened, picked):
            event.success(**self.event(self.study, queue=CLICKS, outputs=self.status, show_progress="hidden"))
        self.canvas.select(**self.event(self.click, queue=CLICKS), trigger_mode="multiple", show_progress="minimal")
        self.mask.upload(**self.event(self.use_mask))
        self.edit.click(**self.event(self.open_editor, outputs=[*self.outputs, self.editor]))
        self.done.click(**self.event(self.use_brush, self.editor))
        self.back.click(**self.event(self.undo, queue=CLICKS))
        self.start.click(**self.event(self.run, queue=QUEUE))

    def open(self, values: Values) -> Iterator[Values]:
        blank = {self.status: status(self.WELCOME), self.mask: None, self.work: None, self.mode: ADD}
        yield (
            blank
            | {self.canvas: gr.update(value=None, visible=True)}
            | shown(False, self.tools, self.editing, self.details)
        )
        if values[self.photo]:
            work = Removal(self.read(values))
            yield self._view(work) | {self.work: work, self.status: status("Looking at the photo…")}

    def study(self, values: Values) -> Any:
        """Prepares for clicks while the visitor is still choosing one."""
        work = values[self.work]
        return self._prompt(work, "<b>Click the object</b> that you want gone.") if work else gr.skip()

    def _work(self, values: Values) -> Removal:
        return values[self.work] or refuse("Add a photo first.")

    def _prompt(self, work: Removal, text: str) -> str:
        return status(f"{text} {work.selector.notice}{'.' if work.selector.notice else ''}")

    def _view(self, work: Removal) -> Values:
        small, selection = work.now.small, work.now.selection
        mask = work.mask(small.shape)
        picture = previews.selected(small, mask, selection.add, selection.subtract)
        text = f"Press <b>{self.task.action}</b>, or click to change it." if mask.any() else "Click an object."
        return {
            self.canvas: gr.update(value=previews.file(picture), visible=True),
            self.back: gr.update(interactive=len(work.steps) > 1),
            self.status: self._prompt(work, text) if selection.add else status(text),
            **shown(True, self.tools),
            **shown(False, self.editing),
        }

    def _outcome(self, work: Removal, original: media.Picture) -> Values:
        if not work.now.patches:
            return shown(False, self.details)
        picture = work.patched(original)
        pair = tuple(map(previews.file, previews.pair(original, picture)))
        return {self.download: saved(picture), self.slider: pair} | shown(True, self.details)

    def click(self, values: Values, event: gr.SelectData) -> Values:
        work = self._work(values)
        work.click(*event.index, adding=values[self.mode] == ADD)  # type: ignore[misc]
        return self._view(work)

    def use_mask(self, values: Values) -> Values:
        work = self._work(values)
        with explained(values[self.mask]):
            work.select(Selection(media.read_mask(values[self.mask], work.shape)))
        return self._view(work) | {self.mask: None}

    def open_editor(self, values: Values) -> Values:
        work = self._work(values)
        canvas = brush.canvas(work.now.small, work.mask(work.shape))
        return {self.editor: canvas} | shown(False, self.canvas, self.tools) | shown(True, self.editing)

    def use_brush(self, values: Values) -> Values:
        work = self._work(values)
        work.select(Selection(brush.edited(work.mask(work.shape), values[self.editor])))
        return self._view(work)

    def undo(self, values: Values) -> Values:
        work = self._work(values)
        removals = len(work.now.patches)
        work.undo()
        return self._view(work) | (self._outcome(work, self.read(values)) if len(work.now.patches) < removals else {})

    def run(self, values: Values, progress: gr.Progress = PROGRESS) -> Values:
        start, work = time.perf_counter(), self._work(values)
        mask = work.mask(work.shape)
        if not mask.any():
            refuse("Click an object first, or mark it with the brush.")
        original = self.read(values)
        with explained():
            result = api.run(self.task, work.patched(original), mask, progress, gpu.runner, **self.options(values))
        work.removed(result)
        updates = self._view(work) | self._outcome(work, original)
        return updates | {
            self.mode: ADD,
            self.status: took(result.summary, start, "Click another object, or download."),
        }
