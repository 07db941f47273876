import json
import urllib.error

import numpy as np
import pytest
import torch
import torchvision
from clips import filmed, write
from pictures import f1, photo, psnr, scribbled
from PIL import Image

from inpaint.cli import main


@pytest.fixture
def folders(tmp_path):
    clean = photo()
    damaged, mask = scribbled(clean)
    half = np.indices(mask.shape)[1] < 130
    cases = {"a": (damaged, clean, mask, np.roll(mask, 2, 0)), "b": (clean, clean, half, half)}
    for stem, pictures in cases.items():
        for name, pixels in zip(("results", "truth", "masks", "detected"), pictures, strict=True):
            (tmp_path / name).mkdir(exist_ok=True)
            Image.fromarray(pixels).save(tmp_path / name / f"{stem}.png")
    return cases


def evaluated(folder, *more):
    return main(["evaluate", str(folder / "results"), "--truth", str(folder / "truth"), *map(str, more)])


def test_figures_by_mask_ratio(tmp_path, folders, capsys):
    assert evaluated(tmp_path, "--masks", tmp_path / "masks", "--detected", tmp_path / "detected", "--quick") == 0
    table, (damaged, clean, mask, found) = json.loads(capsys.readouterr().out), folders["a"]
    assert table["30-40%"] == {"count": 1, "L1": 0, "PSNR": 60, "SSIM": 1, "F1": 1, "AUC": 1, "MAE": 0}
    assert table["0-10%"]["PSNR"] == pytest.approx(psnr(damaged, clean), abs=1e-3)
    assert table["0-10%"]["F1"] == pytest.approx(f1(found, mask), abs=1e-3) and table["all"]["count"] == 2


def test_consistency_of_a_still_clip(tmp_path, capsys):
    still = (filmed(1) // 2).repeat(2, 0)
    for name, frames in (("results", still + np.uint8([0, 20]).reshape(2, 1, 1, 1)), ("truth", still)):
        (tmp_path / name).mkdir()
        write(tmp_path / name / "a.mp4", frames)
    assert evaluated(tmp_path, "--quick") == 0
    assert json.loads(capsys.readouterr().out)["all"]["consistency"] == pytest.approx(22.1, abs=0.3)


def test_a_metric_without_weights_gives_no_number(tmp_path, folders, monkeypatch, capsys):
    """LPIPS gets made-up weights, and the other two get none."""

    def download(url, path, *_, **__):
        if "alexnet" not in url:
            raise urllib.error.URLError("offline")
        torch.save(torchvision.models.alexnet().state_dict(), path)

    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "torch"))
    monkeypatch.setattr(torch.hub, "download_url_to_file", download)
    assert evaluated(tmp_path) == 0
    out, err = capsys.readouterr()
    assert "no FID: its weights cannot be downloaded" in err and "no IS" in err
    assert set(json.loads(out)["all"]) == {"count", "L1", "PSNR", "SSIM", "LPIPS"}


def test_a_missing_result_is_an_error(tmp_path, folders, capsys):
    (tmp_path / "results/b.png").unlink()
    assert evaluated(tmp_path, "--quick") == 1 and "no file named b" in capsys.readouterr().err


def test_masks_are_read_as_the_tasks_read_them(tmp_path, folders, capsys):
    arguments = "--masks", tmp_path / "masks", "--detected", tmp_path / "detected", "--quick"
    assert evaluated(tmp_path, *arguments) == 0
    plain, (_, clean, mask, found) = capsys.readouterr().out, folders["a"]
    Image.fromarray(mask.astype(np.uint8)).save(tmp_path / "masks/a.png")
    Image.fromarray(np.dstack([0 * clean, found * np.uint8(255)])).save(tmp_path / "detected/a.png")
    assert evaluated(tmp_path, *arguments) == 0 and capsys.readouterr().out == plain
