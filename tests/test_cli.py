import shutil
import subprocess
import sys

import numpy as np
import pytest
from pictures import f1, pixels, psnr
from PIL import Image

from inpaint.cli import main


@pytest.fixture
def folder(case, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    shutil.copy(case.file, tmp_path / "in")
    return tmp_path / "in"


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_bad_files_do_not_stop_a_folder(case, folder, tmp_path):
    (folder / "empty.jpg").touch()
    (folder / "notes.txt").write_text("not a photo")
    command = [sys.executable, "-m", "inpaint", "blind", "in", "-o", "out", "--save-masks", "masks"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.splitlines() == ["error: in/empty.jpg: the file is empty"]
    assert psnr(pixels("out/photo.png"), case.clean) > 30
    assert f1(pixels("masks/photo.png", "L"), case.mask) > 0.9


def test_names_are_kept_and_formats_told_by_content(case, folder, tmp_path):
    shutil.move(folder / "photo.png", folder / "照片 1.jpg")
    Image.fromarray(case.damaged).save(folder / "IMG.v2.JPG")
    shutil.copy(case.file, folder / "download")
    assert main(["blind", "in", "-o", "out"]) == 0
    assert names(tmp_path / "out") == ["IMG.v2.JPG", "download.png", "照片 1.png"]


def test_one_stem_never_collides(case, folder, tmp_path):
    Image.fromarray(case.damaged).save(folder / "photo.jpg")
    assert main(["blind", "in", "photo.png", "-o", "out", "--save-masks", "masks", "--overwrite"]) == 0
    assert names(tmp_path / "out") == ["photo-2.png", "photo.jpg", "photo.png"]
    assert len(names(tmp_path / "masks")) == 3
    assert main(["blind", "in", "-o", "again", "--mask", "masks"]) == 0


def test_a_rerun_adds_nothing_and_other_files_survive(case, folder, tmp_path):
    for _ in range(2):
        main(["blind", "in", "-o", "out"])
    assert names(tmp_path / "out") == ["photo.png"]
    (tmp_path / "out/photo.png").write_text("mine")
    main(["blind", "in", "-o", "out"])
    assert (tmp_path / "out/photo.png").read_text() == "mine"
    main(["blind", "in", "-o", "out", "--overwrite"])
    assert psnr(pixels("out/photo.png"), case.clean) > 30


def test_inputs_survive(case, folder):
    assert main(["blind", "in/photo.png", "-o", "in/photo.png"]) == 1
    assert main(["blind", "in", "-o", "in", "--save-masks", "in", "--overwrite"]) == 0
    assert np.array_equal(pixels(folder / "photo.png"), case.damaged)
    assert len(names(folder)) == 3


def test_a_mask_folder_is_matched_by_stem(case, folder, tmp_path, capsys):
    shutil.copy(case.file, folder / "other.png")
    (tmp_path / "masks").mkdir()
    Image.fromarray(case.mask).save("masks/photo.bmp")
    assert main(["watermark", "in", "-o", "out", "--mask", "masks"]) == 1
    assert "no masks named other" in capsys.readouterr().err
    assert psnr(pixels("out/photo.png"), case.clean) > 30


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("gone.png -o out", "gone.png: no such file"),
        ("photo.png -o out.pdf", "out.pdf: the name must end"),
        ("photo.png mask.png -o out.png", "must be a folder"),
        ("photo.png -o photo.png/out.png", "cannot be written"),
    ],
)
def test_bad_arguments_get_one_line(folder, capsys, arguments, cause):
    assert main(["blind", *arguments.split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_help_imports_neither_torch_nor_gradio():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "inpaint", "--help"], capture_output=True, text=True
    )
    assert "watermark" in done.stdout and "torch" not in done.stderr and "gradio" not in done.stderr
