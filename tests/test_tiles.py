"""A large photo is worked on in tiles. Small tiles take a small one down the same paths."""

from types import SimpleNamespace

import numpy as np
import pytest
from pictures import photo, psnr, scribbled, watermarked
from PIL import Image

import inpaint
from inpaint.engine import memory


@pytest.mark.parametrize("modes", [["L"], ["L", "RGB"], ["LA"], ["RGBA"]], ids=" as ".join)
@pytest.mark.parametrize("task", ["blind", "watermark", "upscale", "restore"])
def test_every_mode_gives_the_same_in_many_tiles(monkeypatch, task, modes):
    damage = watermarked if task == "watermark" else scribbled
    image = Image.fromarray(damage(photo("chelsea", (240, 160)))[0])
    for mode in modes:
        image = image.convert(mode)
    whole = getattr(inpaint, task)(image).array
    monkeypatch.setattr(memory, "_shrink", SimpleNamespace(get=lambda: 4, set=lambda _: None))
    tiled = getattr(inpaint, task)(image).array
    assert tiled.shape == whole.shape and psnr(tiled, whole) > 30
    if modes == ["L", "RGB"]:
        assert not np.ptp(tiled, axis=2).any()
