"""The mask editor. It works on a small copy, so only the strokes are carried to the full-size mask."""

from typing import Any

import gradio as gr
import numpy as np

from .. import media
from ..engine.regions import resized_mask, widened
from . import previews


def editor() -> gr.ImageEditor:
    colour = "#{:02x}{:02x}{:02x}".format(*previews.HIGHLIGHT)
    return gr.ImageEditor(
        type="numpy",
        format="png",
        sources=(),
        transforms=(),
        layers=False,
        buttons=[],
        show_label=False,
        height=520,
        brush=gr.Brush(colors=[colour], default_color=colour, color_mode="fixed"),
        interactive=True,
        elem_classes="brush",
    )


def canvas(small: media.Picture, damage: np.ndarray) -> dict[str, Any]:
    """Shows the photo, under a layer that holds `damage`."""
    layer = np.zeros((*small.shape, 4), np.uint8)
    layer[resized_mask(damage, small.shape, 0)] = (*previews.HIGHLIGHT, 255)
    background = previews.file(small)
    strokes = previews.file(media.Picture(layer[..., :3], layer[..., 3]))
    # Gradio centres the layer on the canvas, so the canvas must have the photo's size.
    value = {"background": background, "layers": [strokes], "composite": background}
    return gr.update(value=value, canvas_size=small.shape[::-1])


def edited(damage: np.ndarray, value: dict[str, Any] | None) -> np.ndarray:
    """`damage` with what was brushed in, and without what was erased."""
    if not value or not value["layers"]:
        return damage
    now = np.any([layer[..., 3] > 127 for layer in value["layers"]], axis=0)
    before = resized_mask(damage, now.shape, 0)
    added, erased = (widened(strokes, 1) & side for strokes, side in ((now & ~before, now), (before & ~now, ~now)))
    return (damage | resized_mask(added, damage.shape)) & ~resized_mask(erased, damage.shape, 0.2)
