import json
import signal
import subprocess
import sys

import numpy as np
import pytest
import torch
from clips import filmed
from pictures import photo
from PIL import Image
from torch.utils._python_dispatch import TorchDispatchMode

from inpaint.cli import main
from inpaint.engine import weights
from inpaint.training import ablations
from inpaint.training.fresh import fresh
from inpaint.training.portraits import Portraits
from inpaint.training.recipes import RECIPES
from inpaint.training.run import Run
from inpaint.training.samples import Samples

WITH_DINO = ("layout", "layout-centres", "upscaler-sharp", "filler", "filler-blind")


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for name in ("photos/trip", "faces"):
        (folder / name).mkdir(parents=True)
    Image.fromarray(photo()).save(folder / "photos/a.HEIC")
    Image.fromarray(photo("rocket")).convert("CMYK").save(folder / "photos/trip/b.jpg")
    (folder / "photos/broken.jpg").write_text("hello")
    Image.fromarray(filmed(1)[0]).save(folder / "faces/a.png")
    Image.fromarray(photo("rocket")).save(folder / "faces/nobody.png")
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


@pytest.mark.skipif(torch.accelerator.is_available(), reason="this is about processors")
@pytest.mark.parametrize("native", [False, True])
def test_bfloat16_is_never_emulated(data, tmp_path, small, monkeypatch, sam, native):
    """Emulated, a step takes over ten times as long."""
    seen = set()

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
            seen.update(x.dtype for x in args if isinstance(x, torch.Tensor))
            return operation(*args, **kwargs or {})

    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": native})
    with Watch():
        assert main(arguments(data, "filler-blind", tmp_path, 1)) == 0
    assert (torch.bfloat16 in seen) == native


@pytest.mark.parametrize("recipe", ["scratches", "face-blender", "filler"])
def test_an_interrupted_run_resumes_exactly(data, tmp_path, small, monkeypatch, capsys, request, recipe):
    if recipe in WITH_DINO:
        request.getfixturevalue("sam")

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


def test_workers_draw_the_samples(data, tmp_path, small):
    command = [sys.executable, "-m", "inpaint", *arguments(data, "restorer", tmp_path, 3), "--workers", "1"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert changed(tmp_path) == {"restorer"}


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


def test_an_unknown_switch_is_refused(data, tmp_path, capsys):
    assert main([*arguments(data, "filler", tmp_path), "--without", "mask"]) == 1
    assert "the filler recipe has layout, semantic" in capsys.readouterr().err


def test_each_switch_changes_what_is_learnt(data, tmp_path, small, sam):
    switches, learnt = RECIPES["filler-blind"].switches, set()
    for index, more in enumerate([[], *(["--without", switch] for switch in switches)]):
        assert main(arguments(data, "filler-blind", tmp_path / str(index), 1) + more) == 0
        learnt.add(hashes(tmp_path / str(index))["filler"])
    assert len(learnt) == 1 + len(switches) == 8


def test_an_ablation_trains_anew_and_scores(data, small, sam, monkeypatch, capsys):
    photos = str(data / "photos")
    monkeypatch.setattr(sys, "argv", ["", photos, photos, "--steps=1", "--batches=1", "--fresh", "--rows", "layout"])
    ablations.main()
    row = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert row["without"] == ["layout"] and 12 < row["psnr"] < 40 and 0 < row["features"] < 1


def test_fresh_networks_start_from_their_parents(sam):
    def tensor(net, name):
        return net.state_dict()[name]

    shipped = weights.load_all()["detector"]
    assert torch.equal(tensor(fresh("scratches", weights.PACKAGED), "head.bias"), tensor(shipped, "head.bias")[:4])
    first, second = (fresh(name, weights.PACKAGED) for name in ("detector", "layout"))
    assert torch.equal(tensor(first, "trunk.conv1.weight"), tensor(second, "trunk.conv1.weight"))
    assert not torch.equal(tensor(first, "head.bias"), tensor(shipped, "head.bias"))


def test_portraits_are_labelled_by_the_finder_or_a_file(data, tmp_path, capsys):
    found = Portraits(data / "faces", np.random.default_rng(0))
    assert [path.name for path in found.paths] == ["a.png"] and "nobody.png: no face" in capsys.readouterr().err
    large = Image.open(found.paths[0])
    large.resize((6 * large.width, 6 * large.height)).save(tmp_path / "b.png")
    np.savez(tmp_path / "landmarks.npz", names=["b.png"], points=(found.points + 0.5) * 6 - 0.5)
    image, points = Portraits(tmp_path, np.random.default_rng(0)).plain(0)
    assert len(image) < 3 * large.height and np.allclose(points / len(image), found.points[0] / large.height, atol=0.01)


def test_lettering_on_a_blank_page_is_no_damage(data):
    samples, page = Samples(data / "photos", None, np.random.default_rng(0)), np.full((128, 128, 3), 240, np.uint8)
    drawn = [samples.detect(128, page) for _ in range(30)]
    assert not any(sample["cover"].any() for sample in drawn)
    assert sum(sample["image"].std((0, 1)).max() > 2 for sample in drawn) > 10


def test_every_shipped_network_has_a_recipe():
    assert {name for recipe in RECIPES.values() for name in (recipe.network, *recipe.partners)} == set(
        hashes(weights.PACKAGED)
    )
