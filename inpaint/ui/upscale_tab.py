"""The super-resolution tab."""

import time

import gradio as gr

from .. import media
from . import previews
from .jobs import repair
from .tab import PROGRESS, Tab, Values, comparison, shown, took


class UpscaleTab(Tab):
    def results(self) -> None:
        self.busy = self.slider = comparison("Plain enlargement | ours")
        self.download = gr.DownloadButton("Download photo", variant="primary", visible=False)
        with gr.Column(visible=False) as self.details:
            self.close_up = comparison("The middle, close up")
        self.outputs = [self.slider, self.details, self.download, self.close_up]

    def cleared(self) -> Values:
        return {self.slider: None} | shown(False, self.download, self.details)

    def opened(self, small: media.Picture) -> Values:
        return {self.slider: (previews.file(small),) * 2}

    def run(self, values: Values, progress: gr.Progress = PROGRESS) -> Values:
        start = time.perf_counter()
        delivery = repair(self.task, values[self.photo], None, self.options(values), progress)
        pictures = delivery.result.source, delivery.result.picture
        large = max(pictures[1].shape) > 1.5 * max(previews.CLOSE_UP)
        return shown(large, self.details) | {
            self.slider: tuple(map(previews.file, previews.pair(*pictures))),
            self.close_up: tuple(map(previews.file, previews.pair(*previews.middles(*pictures)))),
            self.download: gr.update(value=delivery.photo, visible=True),
            self.status: took(delivery.result.summary, start),
        }
