"""Other people's models, through spandrel."""

import os
import shutil

import numpy as np
import pytest
import torch
from pictures import away, photo, pixels, psnr, with_balls
from PIL import Image

import inpaint


def brighter(image, scale):
    return (image.repeat(scale, 0).repeat(scale, 1) + 25.5).clip(0, 255)


def test_an_upscaler_runs_in_our_tiles(models):
    image = photo(size=(530, 270))
    assert np.abs(inpaint.upscale(image, model=models / "brighter4.pth").array - brighter(image, 4)).max() <= 1
    assert psnr(inpaint.upscale(image, 2, model=models / "brighter4.pth").array, brighter(image, 2)) > 35


def test_hub_models_are_cached(models, hub, tmp_path):
    shutil.copytree(models, hub.folder / "team/models/main/files")
    _, shown, red, _ = with_balls()
    Image.fromarray(shown).save(file := tmp_path / "a.png")
    Image.fromarray(red).save(mask := tmp_path / "mask.png")
    done = hub.command(
        "remove", file, "--mask", mask, "--model", "team/models/files/lama.pth", "-o", tmp_path / "b.png"
    )
    assert done.returncode == 0, done.stderr
    assert (pixels(tmp_path / "b.png")[red] == 128).all()
    assert np.array_equal(pixels(tmp_path / "b.png")[away(red)], shown[away(red)])

    upscale = "upscale", file, "--scale", "2", "--model", "team/models/files/brighter2.pth", "-o"
    assert hub.command(*upscale, tmp_path / "online.png").returncode == 0
    hub.stop()
    assert hub.command(*upscale, tmp_path / "offline.png").returncode == 0
    assert np.abs(pixels(tmp_path / "offline.png") - brighter(shown, 2)).max() <= 1


@pytest.mark.parametrize(
    ("name", "cause"),
    [("gone.pth", "no such file"), ("lama.pth", "not for upscaling"), ("brighter2.pth", "enlarges only ×2")],
)
def test_a_wrong_model_is_explained(models, name, cause):
    with pytest.raises(inpaint.InpaintError, match=cause):
        inpaint.upscale(photo(), model=models / name)


def test_a_model_file_cannot_run_code(tmp_path):
    class Code:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"params": Code()}, tmp_path / "model.pth")
    with pytest.raises(inpaint.WeightsError, match="model.pth: cannot load"):
        inpaint.upscale(photo(), model=tmp_path / "model.pth")
    assert not (tmp_path / "ran").exists()
