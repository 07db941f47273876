"""Other people's models, read by spandrel and run with our tiles and regions."""

import functools
import re
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..errors import InputError, WeightsError, one_line
from . import hub, run
from .device import device
from .enhance import Step
from .fill import Painter

PURPOSES = {"SR": "upscaling", "Inpainting": "inpainting"}
LEAST = 32  # LaMa fails on a shorter side


def _file(source: str) -> Path:
    path = Path(source).expanduser()
    match = re.fullmatch(rf"({hub.REPOSITORY})/([^@]+)(?:@(.+))?", source)
    if path.is_file():
        return path
    if not match or path.parent.is_dir():  # a mistyped path must not be sent to the Hub
        raise FileNotFoundError("no such file; a file on the Hub is named owner/name/file")
    return hub.download(match[1], match[2], match[3])


@functools.cache
def load(source: str, purpose: str) -> Any:
    """`source` is a file, or owner/name/file[@revision]. `purpose` is one of `PURPOSES`."""
    try:
        from spandrel import ModelLoader  # slow to import

        model = ModelLoader().load_from_file(_file(source)).eval()
    except Exception as error:  # the Hub, pickle, safetensors and spandrel each have their own
        raise WeightsError(f"{source}: cannot load the model: {one_line(error)}") from error
    if model.purpose != purpose or model.output_channels != 3:
        kind = model.architecture.name
        raise WeightsError(f"{source}: this {kind} model is not for {PURPOSES[purpose]} colour photos")
    return model


def upscaler(source: str, scale: int) -> Step:
    model = load(source, "SR").to(device())
    if model.scale < scale:
        raise InputError(f"the model enlarges only ×{model.scale}, so the scale cannot be {scale}")
    return Step(lambda image: model(image.contiguous()), side=256, margin=32)


def painter(source: str) -> Painter:
    model = load(source, "Inpainting").to(device())

    @torch.inference_mode()
    def paint(image: np.ndarray, hole: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        filled = model(*(run.tensor(x, LEAST).contiguous() for x in (image, hole)))
        return np.where(hole[..., None], run.array(filled, hole.shape), image), run.layout(image, hole)

    return Painter(paint, radius=96, plain=96)
