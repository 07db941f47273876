"""A control for each kind of option."""

import os
from pathlib import PurePath
from typing import Any

import gradio as gr

from ..tasks import Task
from ..tasks.options import Choice, Flag, Model, Option, Rate, Share

BUILT_IN = "Built in"


def models(task: Task) -> dict[str, str | None]:
    """What visitors may choose, by the name that they see. Only the operator names files and repositories."""
    offered: dict[str, str | None] = {BUILT_IN: None}
    for source in filter(None, map(str.strip, os.environ.get(f"INPAINT_{task.name.upper()}_MODELS", "").split(","))):
        name = PurePath(source.partition("@")[0]).stem
        offered[f"{name} ({len(offered)})" if name in offered else name] = source
    return offered


def control(task: Task, option: Option) -> gr.components.Component:
    named: dict[str, Any] = {"label": option.label, "info": option.help, "value": option.default}
    match option:
        case Share():
            return gr.Slider(0, 1, step=0.05, **named)
        case Rate():
            return gr.Number(**named)
        case Flag():
            return gr.Checkbox(**named)
        case Choice():
            return gr.Radio(option.choices, **named)
        case Model():
            return gr.Dropdown(list(models(task)), value=BUILT_IN, label=option.label, visible=len(models(task)) > 1)
    return gr.JSON(label=option.label)


def value(task: Task, option: Option, shown: Any) -> Any:
    """What a control's value stands for."""
    return models(task).get(shown) if isinstance(option, Model) else shown
