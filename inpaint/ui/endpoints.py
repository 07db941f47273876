"""One client endpoint per task, with none of the page's previews to pay for."""

import inspect
from typing import Any

import gradio as gr

from ..tasks import Task
from .controls import control, value
from .jobs import QUEUE, repair


def add_endpoint(task: Task) -> None:
    with gr.Group(visible=False):
        files = {name: gr.File(label=name) for name in ("image", "mask")[: 2 if task.mask else 1]}
        inputs = files | {option.name: control(task, option) for option in task.options}
        outputs = [gr.File(label="repaired"), gr.File(label="damage") if task.mask else gr.Textbox(label="summary")]
        button = gr.Button()

    def endpoint(*values: Any) -> tuple[str, str]:
        given = dict(zip((*inputs, "progress"), values, strict=True))
        options = {option.name: value(task, option, given[option.name]) for option in task.options}
        delivery = repair(task, given["image"], given.get("mask"), options, given["progress"])
        return delivery.photo, delivery.mask or delivery.result.summary

    # Gradio takes the parameters' names and defaults from the signature, and sees there that progress is wanted.
    defaults = {name: part.value for name, part in inputs.items()}
    defaults |= {"image": inspect.Parameter.empty, "progress": gr.Progress()}
    parameters = [inspect.Parameter(n, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=d) for n, d in defaults.items()]
    endpoint.__signature__, endpoint.__name__ = inspect.Signature(parameters), task.name  # type: ignore[attr-defined]
    button.click(endpoint, list(inputs.values()), outputs, api_name=task.name, api_description=task.summary, **QUEUE)
