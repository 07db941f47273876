"""Many photos, one task, and a zip of the results."""

import html
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gradio as gr

from .. import media
from ..batch import Batch, Done
from ..batch.work import in_turn
from ..engine.progress import Listener
from ..limits import MAX_BATCH
from ..tasks import BLIND, REMOVE, TASKS, Task
from ..tasks.options import Option, Points
from . import gpu, previews
from .cache import scratch
from .controls import control, value
from .jobs import QUEUE, explained, plain, refuse
from .steps import Steps
from .tab import Stoppable, Values, note, reporting, shown, status, took

WELCOME = "Add photos, and choose what to do with them."
OFFERED = [task for task in TASKS.values() if not task.clips]
MASK, NEEDED_MASK = "Optional mask for all (white is repaired)", "Mask for all (white is removed)"
THUMBNAIL = 1024


class BatchTab(Stoppable):
    def __init__(self) -> None:
        note(f"Runs one task on up to {MAX_BATCH} photos, and gives you a zip of the results.")
        with gr.Row(elem_classes="workspace"):
            with gr.Column(scale=3, min_width=280):
                self._controls()
            with gr.Column(scale=8, min_width=280):
                self.status = gr.HTML(status(WELCOME), padding=False)
                self.download = gr.DownloadButton("Download all as a zip", variant="primary", visible=False)
                self.gallery = gr.Gallery(
                    label="Results",
                    show_label=False,
                    columns=4,
                    interactive=False,
                    buttons=[],
                    object_fit="cover",
                    elem_classes="results",
                )
        inputs = {self.photos, self.task, self.mask, *self.controls.values()}
        outputs = [self.status, self.download, self.gallery, self.start, self.stop]
        quiet: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden"}
        job = self.start.click(reporting(self.run, self.status), inputs, outputs, **QUEUE, **quiet)
        self.cancel_on([self.stop.click], [job])
        self.stop.click(self.stopped, None, outputs, **quiet)
        self.task.change(self.chosen, self.task, [self.mask, *self.groups.values()], **quiet)

    def _controls(self) -> None:
        self.photos = gr.File(label="Photos", file_count="multiple", height=200, elem_classes="drop")
        self.task = gr.Radio([(task.title, task.name) for task in OFFERED], value=BLIND.name, label="Task")
        with gr.Row():
            self.start = gr.Button("Run on all photos", variant="primary", size="lg")
            self.stop_button()
        self.groups, self.controls = dict[Task, gr.Column](), dict[tuple[Task, Option], Any]()
        with gr.Column(elem_classes="settings"):
            for task in OFFERED:
                with gr.Column(visible=task == BLIND) as self.groups[task]:
                    note(f"{task.summary} {task.notice}")
                    self.controls |= {(task, o): control(task, o) for o in task.options if not isinstance(o, Points)}
            self.mask = gr.File(label=MASK, height=150, elem_classes="drop")

    def chosen(self, name: str) -> Values:
        groups = {group: gr.update(visible=task.name == name) for task, group in self.groups.items()}
        label = NEEDED_MASK if TASKS[name] == REMOVE else MASK
        return groups | {self.mask: gr.update(label=label, visible=bool(TASKS[name].mask))}

    def run(self, values: Values) -> Iterator[Values]:
        if not (photos := values[self.photos]):
            refuse("Add some photos first.")
        if len(photos) > MAX_BATCH:
            refuse(f"That is {len(photos)} photos, and a batch takes at most {MAX_BATCH}.")
        if TASKS[values[self.task]] == REMOVE and not values[self.mask]:
            refuse("Add a mask of what to remove.")
        yield {self.gallery: None} | shown(False, self.download)
        yield from self.advancing(Steps(lambda listener: self._done(values, listener)))

    def _done(self, values: Values, listener: Listener) -> Values:
        start, task, out = time.perf_counter(), TASKS[values[self.task]], scratch()
        photos, mask = values[self.photos], values[self.mask] if task.mask else None
        options = {o.name: value(task, o, values[part]) for (of, o), part in self.controls.items() if of == task}
        shots, errors, archive = [], [], scratch() / f"{task.name}.zip"
        with explained(photos, mask, out), zipfile.ZipFile(archive, "w") as packed:
            batch = Batch(task, [Path(photo) for photo in photos], f"{out}/", mask and Path(mask))
            for outcome in batch.run(task.checked(options), listener, in_turn(gpu.runner), resume=False):
                if isinstance(outcome, Done):
                    packed.write(outcome.result, outcome.result.name.replace("\\", "_"))
                    small = previews.fitted(media.read(outcome.result), THUMBNAIL)
                    shots.append((previews.file(small), f"{outcome.result.name}: {outcome.summary}"))
                else:
                    errors.append(plain(outcome, photos, mask, out / "file"))
        report = took(f"finished {len(shots)} of {len(batch.places)} photos", start)
        report += "".join(f'<p class="failed">{html.escape(error)}</p>' for error in errors)
        download = gr.update(value=str(archive), visible=bool(shots))
        return {self.status: report, self.gallery: shots, self.download: download}
