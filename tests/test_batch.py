import contextlib
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from clips import boxed, filmed, read, write
from pictures import photo, pixels, psnr, scribbled
from PIL import Image

from inpaint.cli import main

NAMES = ["a.png", "b.jpg", "trip/a.png", "trip/day 2/照片.png"]
LOOPBACK = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_AUTH_TOKEN": "made-up"}


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for index, name in enumerate([*NAMES, ".hidden/c.png"]):
        (file := Path("in", name)).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(scribbled(photo(size=(200 + 8 * index, 160)))[0]).save(file)


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in sorted(Path(folder).rglob("*")) if p.is_file()}


def skipped(capsys, *arguments):
    assert main(["blind", *arguments]) == 0
    return capsys.readouterr().out.count("already done")


def test_the_tree_is_mirrored_and_so_are_masks(tree):
    assert main(["blind", "in", "-o", "out", "--save-masks", "masks"]) == 0
    assert list(contents("out")) == NAMES and len(contents("masks")) == 4
    assert main(["remove", "in", "-o", "removed", "--mask", "masks"]) == 0
    assert psnr(pixels("removed/trip/a.png"), photo(size=(216, 160))) > 26


def test_a_rerun_does_only_what_has_changed(tree, capsys):
    assert [skipped(capsys, "in", "-o", "out", "--overwrite") for _ in range(2)] == [0, 4]
    Path("out/a.png").unlink()
    shutil.copy("in/a.png", "in/trip/a.png")
    assert skipped(capsys, "in", "-o", "out", "--overwrite") == 2
    assert list(contents("out")) == NAMES and contents("out")["a.png"] == contents("out")["trip/a.png"]
    assert skipped(capsys, "in", "-o", "out", "--overwrite", "--sensitivity", "0.6") == 0


@pytest.mark.parametrize("out", ["in", "in/repaired"])
def test_results_among_the_inputs_are_not_repaired_again(tree, capsys, out):
    skipped(capsys, "in", "-o", out)
    first = contents("in")
    assert skipped(capsys, "in", "-o", out) == 4 and contents("in") == first and len(first) == 9


def test_a_folder_of_frames_keeps_the_dots_in_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    damaged, masks = boxed(filmed(2))
    for take in ("take.1", "take.2"):
        for root, frames in (("in", damaged), ("masks", masks)):
            Path(root, take).mkdir(parents=True)
            for index, frame in enumerate(frames):
                Image.fromarray(frame).save(f"{root}/{take}/{index}.png")
    assert main(["faces", "in", "-o", "out", "--mask", "masks", "--save-masks", "saved"]) == 0
    assert list(contents("out")) == list(contents("saved")) == ["take.1.mp4", "take.2.mp4"]


def test_a_home_that_cannot_be_written_stops_nothing(tree, monkeypatch, capsys):
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("in/a.png").resolve()))
    assert skipped(capsys, "in", "-o", "out") == 0 and list(contents("out")) == NAMES


def started(*arguments, **settings):
    command = [sys.executable, "-m", "inpaint", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | settings)


def test_a_killed_run_loses_nothing(tree, tmp_path, capsys):
    with started("blind", "in", "-o", "out", TMPDIR=str(tmp_path)) as run:
        run.stdout.readline()
        run.kill()
    assert skipped(capsys, "in", "-o", "out") >= 1
    skipped(capsys, "in", "-o", "whole")
    assert {name: data for name, data in contents("out").items() if not name.endswith(".part")} == contents("whole")


@pytest.fixture(scope="module")
def cluster():
    """Two nodes with a core each."""
    with pytest.MonkeyPatch.context() as patch:
        for name, value in LOOPBACK.items():
            patch.setenv(name, value)
        from ray.cluster_utils import Cluster

        node = {"num_cpus": 1, "num_gpus": 0, "node_ip_address": "127.0.0.1", "object_store_memory": 10**8}
        nodes = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
        nodes.add_node(**node)
        yield nodes.address
        nodes.shutdown()


def busy_worker():
    for _ in range(2000):
        for child in psutil.Process().children(recursive=True):
            with contextlib.suppress(psutil.Error):
                if "_made_there" in " ".join(child.cmdline()):
                    return child
        time.sleep(0.05)
    raise AssertionError("no worker started")


def test_ray_gives_the_same_files_though_a_worker_is_killed(tree, cluster, capfd):
    Path("in/bad.jpg").write_text("hello")
    with started("blind", "in", "-o", "ray", "--save-masks", "ray/masks", "--ray", cluster) as run:
        busy_worker().kill()
        assert [line.partition(" -> ")[0] for line in run.stdout] == [f"in/{name}" for name in NAMES]
        assert run.wait() == 1
    assert capfd.readouterr().err.count("error: in/bad.jpg: not a readable image") == 1
    started("blind", "in", "-o", "one", "--save-masks", "one/masks", OMP_NUM_THREADS="1").communicate()
    assert len(contents("ray")) == 8 and contents("ray") == contents("one")


def test_ray_takes_clips_and_their_masks(tmp_path, cluster):
    damaged, masks = boxed(clean := filmed(6))
    (tmp_path / "take").mkdir()
    for index, frame in enumerate(damaged):
        Image.fromarray(frame).save(tmp_path / f"take/{index}.png")
    mask = write(tmp_path / "mask.mp4", masks)
    with started("faces", tmp_path / "take", "--mask", mask, "-o", tmp_path / "out", "--ray", cluster) as run:
        assert "repaired 6 of 6 frames" in run.stdout.read()
    assert psnr(read(tmp_path / "out/take.mp4")[masks], clean[masks]) > 24
