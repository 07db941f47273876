import json
import signal
import subprocess
import sys

import numpy as np
import pytest
from clips import filmed
from pictures import photo
from PIL import Image

import inpaint
from inpaint.cli import main
from inpaint.engine import weights
from inpaint.training.recipes import RECIPES
from inpaint.training.run import Run

WITH_DINO = ("layout", "upscaler-sharp")


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for name in ("photos/trip", "faces"):
        (folder / name).mkdir(parents=True)
    Image.fromarray(photo()).save(folder / "photos/a.HEIC")
    Image.fromarray(photo("rocket")).convert("CMYK").save(folder / "photos/trip/b.jpg")
    (folder / "photos/broken.jpg").write_text("hello")
    Image.fromarray(face := filmed(1)[0]).save(folder / "faces/a.png")
    np.savez(folder / "faces/landmarks.npz", names=["a.png"], points=inpaint.faces(face, face[..., 0] * 0).landmarks)
    return folder


def arguments(data, recipe, out, steps=2):
    given = recipe, "--photos", data / "photos", "--faces", data / "faces", "-o", out, "--steps", steps, "--eager"
    return ["train", *map(str, given)]


def hashes(folder):
    networks = json.loads((folder / weights.MANIFEST).read_text())["networks"]
    return {name: entry["sha256"] for name, entry in networks.items()}


def changed(folder):
    return {name for name, digest in hashes(folder).items() if digest != hashes(weights.PACKAGED)[name]}


@pytest.fixture
def small(monkeypatch):
    """Few samples a batch, and Pillow's own font."""
    for recipe in RECIPES.values():
        monkeypatch.setattr(recipe, "needs", ())
        count = {"face-prior": 12, "unmixer": 8}.get(recipe.network, 2)
        monkeypatch.setattr(recipe, "shapes", tuple((side, count) for side, _ in recipe.shapes))


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_recipe_trains_its_own_networks(data, tmp_path, small, request, recipe):
    if recipe in WITH_DINO:
        request.getfixturevalue("sam")  # skips where the Hub is out of reach
    assert main(arguments(data, recipe, tmp_path)) == 0
    assert changed(tmp_path) == {RECIPES[recipe].network, *RECIPES[recipe].partners}
    assert {path.name for path in (tmp_path / "runs" / recipe).iterdir()} == {"curves.png", "samples.png"}


@pytest.mark.parametrize("recipe", ["scratches", "face-blender"])
def test_an_interrupted_run_resumes_exactly(data, tmp_path, small, monkeypatch, capsys, recipe):
    def interrupted(run, log=Run.log):
        log(run)
        if run.step == 2:
            signal.raise_signal(signal.SIGINT)

    assert main(arguments(data, recipe, tmp_path / "whole", 4)) == 0
    monkeypatch.setattr(Run, "log", interrupted)
    assert main(arguments(data, recipe, tmp_path / "parts", 4)) == 130
    assert main(arguments(data, recipe, tmp_path / "parts", 5)) == 1
    assert "other settings" in capsys.readouterr().err
    assert main(arguments(data, recipe, tmp_path / "parts", 4)) == 0
    assert hashes(tmp_path / "parts") == hashes(tmp_path / "whole")


def test_two_processes_learn_from_both_their_batches(data, tmp_path):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    torchrun += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1", "-m", "inpaint"]
    done = subprocess.run(torchrun + arguments(data, "restorer", tmp_path / "two"), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "skipped" in done.stderr and "broken.jpg: not a readable image" in done.stderr
    assert main(arguments(data, "restorer", tmp_path / "one")) == 0
    assert changed(tmp_path / "two") == {"restorer"} and hashes(tmp_path / "two") != hashes(tmp_path / "one")


@pytest.mark.parametrize(
    "recipe, cause", [("nothing", "no such recipe"), ("detector", "needs --fonts"), ("filler", "no readable photo")]
)
def test_bad_input(tmp_path, capsys, recipe, cause):
    (tmp_path / "photos").mkdir()
    assert main(arguments(tmp_path, recipe, tmp_path / "out")) == 1 and cause in capsys.readouterr().err
