"""The tab for face video. One photo is shown as on the other tabs."""

import html
import itertools
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import gradio as gr

from .. import media
from ..clip_result import ClipResult
from ..engine.progress import Listener, Progress
from ..result import Result
from . import previews
from .cache import KEEP_SECONDS, scratch
from .jobs import QUEUE, explained, repair_clip, saved, saved_clip
from .repair_tab import NOTHING_FOUND, RepairTab
from .steps import Steps
from .tab import LATEST, Stoppable, Values, shown, status, took

STILL = 25  # the frame that stands for a clip, being past most fades


class FacesTab(RepairTab, Stoppable):
    WELCOME = "Add a video, a GIF or a photo, or pick an example."
    INPUT, MASK = "Video, GIF or photo", "Your own mask: one picture, or a clip (white is repaired)"
    DOWNLOAD, BRUSH = (
        "Download result",
        "Brush over the damage. In a video, that area alone is repaired, in every frame.",
    )

    def actions(self) -> None:
        with gr.Row():
            super().actions()
            self.stop_button()

    def more(self) -> None:
        label = "Frames as separate pictures, in place of a video"
        self.frames = gr.File(label=label, file_count="multiple", height=150, elem_classes="drop")

    def views(self) -> None:
        super().views()
        self.video = gr.Video(
            label="Before | after",
            interactive=False,
            loop=True,
            autoplay=True,
            buttons=[],
            visible=False,
            elem_classes="clip",
        )
        self.landmarks = gr.Checkbox(label="Show landmarks", container=False, visible=False)
        self.result = gr.State(time_to_live=KEEP_SECONDS)

    def connect(self) -> None:
        self.inputs |= {self.frames, self.landmarks}
        self.outputs += [self.video, self.landmarks, self.result, self.frames, self.start, self.stop, self.maps]
        quiet: dict[str, Any] = {"queue": QUEUE, "show_progress": "hidden"}
        self.connect_editor()
        jobs = [
            self.start.click(**self.event(self.watch, **quiet)),
            self.gallery.select(**self.event(self.pick)).success(**self.event(self.watch, **quiet)),
            self.again.click(**self.event(self.watch_edited, self.damage_file, self.editor, **quiet)),
            self.landmarks.input(**self.event(self.redraw, self.result, **quiet)),
        ]
        self.cancel_on(
            [self.stop.click, self.photo.upload, self.photo.clear, self.frames.upload, self.frames.clear], jobs
        )
        self.stop.click(**self.event(self.stopped, show_progress="hidden"))
        gr.on([self.photo.upload, self.photo.clear], **self.event(self.open_file, **LATEST))
        gr.on([self.frames.upload, self.frames.clear], **self.event(self.open_frames, **LATEST))

    def source(self, values: Values) -> Any:
        return values[self.photo] or values[self.frames]

    def read(self, values: Values) -> media.Picture:
        if not media.is_clip(source := self.source(values)):
            return super().read(values)
        with explained(source):
            clip = media.open_clip(source)
            *_, image = itertools.islice(clip.images(), min(STILL, clip.count // 2 + 1))
        return media.Picture(image)

    def pick(self, values: Values, event: gr.SelectData) -> Values:
        return super().pick(values, event) | {self.frames: None} | self.cleared()

    def open_file(self, values: Values) -> Iterator[Values]:
        yield {self.frames: None}
        yield from self.open(values | {self.frames: None})

    def open_frames(self, values: Values) -> Iterator[Values]:
        yield {self.photo: None}
        yield from self.open(values | {self.photo: None})

    def cleared(self) -> Values:
        still = {self.slider: gr.update(value=None, visible=True), self.video: gr.update(value=None, visible=False)}
        return super().cleared() | still | {self.result: None} | shown(False, self.landmarks) | self.running(False)

    def watch(self, values: Values) -> Iterator[Values]:
        yield from self.advancing(Steps(lambda listener: self._repair(values, listener)))

    def watch_edited(self, values: Values) -> Iterator[Values]:
        mask = saved(media.mask_picture(self.edited(values)), "mask.png")
        yield from self.watch(values | {self.mask: mask})

    def redraw(self, values: Values) -> Iterator[Values]:
        if (result := values[self.result]) is not None:
            done = {self.status: status(f"<b>{html.escape(result.summary.capitalize())}.</b>")}
            yield from self.advancing(
                Steps(lambda listener: self._compared(result, values[self.landmarks], listener) | done)
            )

    def _compared(self, result: ClipResult | Result, landmarks: bool, listener: Listener) -> Values:
        if isinstance(result, Result):
            before, after = previews.pair(result.source, result.picture)
            scale = after.shape[1] / result.picture.shape[1]
            after = replace(after, colour=previews.dotted(after.colour, result.landmarks * landmarks, scale))
            return {self.slider: (previews.file(before), previews.file(after))}
        with explained(*result.inputs):
            path = scratch() / "preview.mp4"
            result.draw(path, lambda frame: previews.side_by_side(frame, landmarks), listener)
        return {self.video: gr.update(value=str(path), visible=True)} | shown(False, self.slider)

    def _repair(self, values: Values, listener: Listener) -> Values:
        start, source, mask = time.perf_counter(), self.source(values), values[self.mask]
        if not media.is_clip(source):
            updates, photo = self.repaired(values, listener)
            if values[self.landmarks]:
                updates |= self._compared(photo, True, listener)
            return (
                updates | {self.result: photo} | shown(True, self.maps) | shown(bool(photo.landmarks), self.landmarks)
            )
        progress = Progress(listener)
        result = repair_clip(source, mask, self.options(values), progress.part(0, 0.85))
        video, masks = saved_clip(result, progress.part(0.85, 0.95))
        updates = self._compared(result, values[self.landmarks], progress.part(0.95, 1).report)
        brushed = mask if mask and not media.is_clip(mask) else None
        updates |= {self.download: video, self.download_mask: masks, self.result: result, self.damage_file: brushed}
        updates[self.status] = took(result.summary, start, "" if result.found else NOTHING_FOUND)
        return updates | shown(True, self.details, self.edit, self.landmarks) | shown(False, self.editing, self.maps)
