"""What every tab has: a photo, examples, options, a status line, a comparison and a download."""

import functools
import html
import inspect
import itertools
import shutil
import time
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gradio as gr
from gradio.utils import is_prop_update

from .. import media
from ..tasks import ERASE, FPS, LOSSLESS, METHOD, Task
from ..tasks.options import Points
from . import previews
from .cache import scratch
from .controls import control, value
from .jobs import QUEUE, explained
from .steps import Steps

Values = dict[Any, Any]  # by component
ADVANCED = (ERASE, METHOD, LOSSLESS, FPS)
LATEST: dict[str, Any] = {"trigger_mode": "always_last"}  # or a file that is added just after a clearing is ignored
UNEXPECTED = "That did not work, because of a fault in the app. The server's log has the details."
PROGRESS = gr.Progress()  # as a default argument, it asks Gradio for a progress bar


def status(text: str, kind: str = "") -> str:
    return f'<p class="status {kind}" role="status">{text}</p>'


def _joined(earlier: Values, later: Values) -> Values:
    """One update that does what the two do in turn."""
    joined = earlier | later
    for part in earlier.keys() & later.keys():
        if not isinstance(part, gr.State):
            first, second = (x if is_prop_update(x) else gr.update(value=x) for x in (earlier[part], later[part]))
            joined[part] = first | second
    return joined


def reporting(handler: Callable[..., Any], line: gr.HTML) -> Callable[..., Any]:
    """`handler`, with its failures told in the status line, where they stay until the next step."""

    def failed(error: Exception) -> Values:
        if not isinstance(error, gr.Error):
            traceback.print_exception(error)
        message = error.message if isinstance(error, gr.Error) else UNEXPECTED
        gr.Warning(message, duration=4)  # the line may be scrolled out of sight
        return {line: status(message, "problem")}

    def at_once(*args: Any) -> Any:
        try:
            return handler(*args)
        except Exception as error:
            return failed(error)

    def steps(*args: Any) -> Iterator[Values]:
        try:
            yield from handler(*args)
        except Exception as error:
            yield failed(error)

    def in_steps(*args: Any) -> Iterator[Values]:
        """Of steps that arrive together the page applies only the last, so each repeats those before it."""
        for so_far in itertools.accumulate(steps(*args), _joined):
            # Gradio takes the value out of an update that it is given.
            yield {part: dict(update) if is_prop_update(update) else update for part, update in so_far.items()}

    return functools.wraps(handler)(in_steps if inspect.isgeneratorfunction(handler) else at_once)


def took(summary: str, start: float, advice: str = "") -> str:
    text = html.escape(summary[0].upper() + summary[1:])
    return status(f"<b>{text}.</b> {advice} Took&nbsp;{time.perf_counter() - start:.1f}&nbsp;s.")


class Stoppable:
    """A tab whose work is long: progress shows in its status line, and Stop appears beside its button."""

    start: gr.Button
    status: gr.HTML

    def stop_button(self) -> None:
        self.stop = gr.Button("Stop", variant="stop", size="lg", visible=False, scale=0, min_width=90)

    def cancel_on(self, triggers: list[Any], jobs: list[Any]) -> None:
        """Comes before the triggers' other listeners, or late progress would overwrite what they show."""
        gr.on(triggers, None, cancels=jobs, api_visibility="private")

    def running(self, running: bool) -> Values:
        return {self.start: gr.update(interactive=not running)} | shown(running, self.stop)

    def stopped(self, _: Values | None = None) -> Values:
        return {self.status: status("Stopped.")} | self.running(False)

    def advancing(self, steps: Steps[Values]) -> Iterator[Values]:
        """Progress, and then the result."""
        yield self.running(True)
        try:
            for share, stage in steps:
                bar = f'<progress value="{share:.3f}"></progress>'
                yield {self.status: status(f"<span>{html.escape(stage)}…</span> {bar} {share:.0%}", "busy")}
        except Exception:
            yield self.running(False)
            raise
        yield steps.result | self.running(False)


def note(text: str) -> gr.HTML:
    return gr.HTML(f'<p class="note">{text}</p>', padding=False)


def scroll_to(selector: str, block: str) -> dict[str, Any]:
    """The arguments of a listener that brings the open tab's `selector` into sight, once it is drawn."""
    found = f"[...document.querySelectorAll('{selector}')].find(part => part.offsetParent)"
    script = f"() => {{ setTimeout(() => {found}?.scrollIntoView({{block: '{block}'}}), 200) }}"
    return {"fn": None, "js": script, "api_visibility": "private"}


def shown(visible: bool, *parts: Any) -> Values:
    return {part: gr.update(visible=visible) for part in parts}


def comparison(label: str) -> gr.ImageSlider:
    return gr.ImageSlider(
        label=label, interactive=False, buttons=["fullscreen"], max_height=560, elem_classes="compare"
    )


class Tab:
    """Handlers take and return `Values`."""

    WELCOME = "Add a photo, or pick an example."
    INPUT, MASK = "Photo", "Your own mask (white is repaired)"
    outputs: list[Any]  # all that a handler may update
    busy: Any  # where progress shows

    def __init__(self, task: Task, examples: list[Path]) -> None:
        self.task, self.examples = task, examples
        note(f"{task.summary} {task.notice}")
        with gr.Row(elem_classes="workspace"):
            with gr.Column(scale=3, min_width=280):
                self._controls()
            with gr.Column(scale=8, min_width=280):
                self.status = gr.HTML(status(self.WELCOME), padding=False)
                self.results()
        self.outputs += [self.status, self.photo, self.mask]
        self.inputs = {self.photo, self.mask, *self.controls.values()}
        self.connect()

    def _controls(self) -> None:
        task, options = self.task, [option for option in self.task.options if not isinstance(option, Points)]
        self.photo = gr.File(label=self.INPUT, height=170, elem_classes="drop")
        self.actions()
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
        with gr.Column(elem_classes="settings"):
            self.controls = {option: control(task, option) for option in options if option not in ADVANCED}
            with gr.Accordion("More options", open=False):
                self.mask = gr.File(label=self.MASK, height=150, elem_classes="drop", visible=bool(task.mask))
                self.more()
                self.controls |= {option: control(task, option) for option in options if option in ADVANCED}

    def actions(self) -> None:
        """Lays out what stands under the photo."""
        self.start = gr.Button(self.task.action, variant="primary", size="lg")

    def more(self) -> None:
        """Lays out what stands among the further options."""

    def results(self) -> None:
        """Lays out what stands under the status line, and sets `outputs` and `busy`."""
        raise NotImplementedError

    def event(
        self, handler: Callable[..., Any], *extra: Any, queue: dict[str, Any] | None = None, **more: Any
    ) -> dict[str, Any]:
        """The arguments of a listener. `extra` are inputs that only this handler needs."""
        wiring = {"fn": reporting(handler, self.status), "inputs": {*self.inputs, *extra}, "outputs": self.outputs}
        return wiring | {"show_progress_on": self.busy, "api_visibility": "private"} | (queue or {}) | more

    def connect(self) -> None:
        gr.on([self.photo.upload, self.photo.clear], **self.event(self.open, **LATEST))
        self.start.click(**self.event(self.run, queue=QUEUE))
        self.gallery.select(**self.event(self.pick)).success(**self.event(self.run, queue=QUEUE))

    def options(self, values: Values) -> dict[str, Any]:
        return {option.name: value(self.task, option, values[part]) for option, part in self.controls.items()}

    def pick(self, _: Values, event: gr.SelectData) -> Values:
        return {self.photo: str(shutil.copy(self.examples[event.index], scratch())), self.mask: None}

    def source(self, values: Values) -> Any:
        return values[self.photo]

    def read(self, values: Values) -> media.Picture:
        with explained(values[self.photo]):
            return media.read(values[self.photo])

    def open(self, values: Values) -> Iterator[Values]:
        """Clears the last photo's results before anything can fail, then shows the new one."""
        yield {self.status: status(self.WELCOME), self.mask: None} | self.cleared()
        if self.source(values):
            picture = self.read(values)
            ready = f"{picture.shape[1]} × {picture.shape[0]} pixels. Press <b>{self.task.action}</b>."
            yield {self.status: status(ready)} | self.opened(previews.fitted(picture, previews.SMALL))

    def cleared(self) -> Values:
        raise NotImplementedError

    def opened(self, small: media.Picture) -> Values:
        raise NotImplementedError

    def run(self, values: Values, progress: gr.Progress = PROGRESS) -> Values:
        raise NotImplementedError
