"""One client endpoint per task, with none of the page's previews to pay for."""

import gradio as gr

from ..tasks import SENSITIVITY, Task
from .jobs import QUEUE, repair


def add_endpoint(task: Task) -> None:
    def endpoint(
        image: str,
        mask: str | None = None,
        sensitivity: float = SENSITIVITY,
        erase: bool = False,
        progress: gr.Progress = gr.Progress(),  # noqa: B008  (how Gradio asks for it)
    ) -> tuple[str, str]:
        delivery = repair(task, image, mask, sensitivity, erase, progress)
        return delivery.photo, delivery.mask

    endpoint.__name__ = task.name
    with gr.Group(visible=False):
        inputs = [
            gr.File(label="image"),
            gr.File(label="mask"),
            gr.Slider(0, 1, SENSITIVITY, label="sensitivity"),
            gr.Checkbox(label="erase"),
        ]
        outputs = [gr.File(label="repaired"), gr.File(label="damage")]
        gr.Button().click(endpoint, inputs, outputs, api_name=task.name, api_description=task.summary, **QUEUE)
