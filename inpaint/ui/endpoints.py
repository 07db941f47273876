"""One client endpoint per task, with none of the page's previews to pay for."""

import functools
import inspect
from collections.abc import Iterator, Sequence
from typing import Any

import gradio as gr

from .. import media
from ..engine.progress import Listener, Progress
from ..tasks import Task
from .controls import control, value
from .jobs import QUEUE, repair, repair_clip, saved_clip
from .steps import Steps


def _deliver(task: Task, source: str, mask: str | None, options: dict[str, Any], listener: Listener) -> tuple[str, str]:
    if task.clips and media.is_clip(source):
        progress = Progress(listener)
        return saved_clip(repair_clip(source, mask, options, progress.part(0, 0.9)), progress.part(0.9, 1))
    delivery = repair(task, source, mask, options, listener)
    return delivery.photo, delivery.mask or delivery.result.summary


def add_endpoint(task: Task) -> None:
    source = "video" if task.clips else "image"
    with gr.Group(visible=False):
        files = {name: gr.File(label=name) for name in (source, "mask")[: 2 if task.mask else 1]}
        inputs = files | {option.name: control(task, option) for option in task.options}
        outputs = [gr.File(label="repaired"), gr.File(label="damage") if task.mask else gr.Textbox(label="summary")]
        button = gr.Button()

    def work(values: Sequence[Any], listener: Listener) -> tuple[str, str]:
        given = dict(zip(inputs, values, strict=True))
        options = {option.name: value(task, option, given[option.name]) for option in task.options}
        return _deliver(task, given[source], given.get("mask"), options, listener)

    def at_once(*values: Any) -> tuple[str, str]:
        return work(values[:-1], values[-1])

    def in_steps(*values: Any) -> Iterator[Any]:
        for share, stage in (steps := Steps(functools.partial(work, values[:-1]))):
            values[-1](share, stage)
            yield None, None
        yield steps.result

    endpoint: Any = in_steps if task.clips else at_once
    # Gradio takes the parameters' names and defaults from the signature, and sees there that progress is wanted.
    defaults = {name: part.value for name, part in inputs.items()}
    defaults |= {source: inspect.Parameter.empty, "progress": gr.Progress()}
    parameters = [inspect.Parameter(n, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=d) for n, d in defaults.items()]
    endpoint.__signature__, endpoint.__name__ = inspect.Signature(parameters), task.name
    about = {source: "The file to work on.", "mask": f"{task.mask}. White is damage."} | {
        o.name: o.help for o in task.options
    }
    endpoint.__doc__ = f"{task.summary}\n\nArgs:\n" + "".join(f"    {name}: {about[name]}\n" for name in inputs)
    button.click(endpoint, list(inputs.values()), outputs, api_name=task.name, api_description=task.summary, **QUEUE)
