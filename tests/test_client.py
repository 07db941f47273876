from pathlib import Path

import numpy as np
import pytest
import tifffile
from clips import boxed, filmed, read, write
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from pictures import away, f1, pixels, psnr, shrunk, watermarked, worn
from PIL import Image


@pytest.fixture(scope="module")
def client(server):
    return Client(server, verbose=False, analytics_enabled=False)


def test_only_the_tasks_are_listed(client):
    names = set(client.view_api(return_format="dict")["named_endpoints"])
    assert names == {"/blind", "/watermark", "/upscale", "/restore", "/faces", "/remove"}


def test_blind_needs_only_the_file(client, case):
    photo, mask = client.predict(handle_file(case.file), api_name="/blind")
    assert Path(photo).name == "photo.png"
    assert psnr(pixels(photo), case.clean) > 30 and f1(pixels(mask, "L"), case.mask) > 0.9


def test_watermark_reads_heic_and_keeps_the_name(client, case, tmp_path):
    damaged, _ = watermarked(case.clean)
    Image.fromarray(damaged).save(path := tmp_path / "照片.HEIC", quality=90)
    photo, _ = client.predict(image=handle_file(path), sensitivity=0.6, api_name="/watermark")
    assert Path(photo).name == "照片.HEIC"
    assert psnr(pixels(photo), case.clean) > psnr(damaged, case.clean) + 6


def test_16_bits_survive_with_a_mask(client, case, tmp_path):
    deep = case.damaged.astype(np.uint16) * 256 + 7
    tifffile.imwrite(tmp_path / "scan.tif", deep)
    photo, _ = client.predict(handle_file(tmp_path / "scan.tif"), handle_file(case.mask_file), api_name="/blind")
    assert np.array_equal(tifffile.imread(photo)[away(case.mask)], deep[away(case.mask)])


@pytest.mark.parametrize("task", ["/blind", "/upscale", "/restore", "/remove"])
def test_a_bad_file_is_named_without_the_server_path(client, tmp_path, task):
    (tmp_path / "notes.jpg").write_text("hello")
    with pytest.raises(AppError, match=r"^notes\.jpg: not a readable image"):
        client.predict(handle_file(tmp_path / "notes.jpg"), api_name=task)


def test_upscale(client, case, tmp_path):
    Image.fromarray(shrunk(case.clean, 4)).save(path := tmp_path / "small.png")
    assert psnr(pixels(client.predict(handle_file(path), api_name="/upscale")[0]), case.clean) > 25
    assert pixels(client.predict(handle_file(path), scale=2, detail=0, api_name="/upscale")[0]).shape == (120, 180, 3)


def test_visitors_choose_only_among_the_operators_models(client, case, models):
    photo, _ = client.predict(handle_file(case.file), model="brighter4", api_name="/upscale")
    assert 20 < pixels(photo).mean() - case.damaged.mean() < 27
    with pytest.raises(AppError, match="not in the list of choices"):
        client.predict(handle_file(case.file), model=str(models / "brighter4.pth"), api_name="/upscale")
    assert str(models) not in str(client.config)


def test_restore(client, case, tmp_path):
    damaged, cracks = worn(case.clean)
    Image.fromarray(damaged).save(path := tmp_path / "old.png")
    photo, mask = client.predict(handle_file(path), keep_tones=True, api_name="/restore")
    assert psnr(pixels(photo), case.clean) > psnr(damaged, case.clean) + 4 and f1(pixels(mask, "L"), cracks) > 0.7


def test_remove(client, case):
    photo, _ = client.predict(handle_file(case.file), handle_file(case.mask_file), api_name="/remove")
    assert psnr(pixels(photo), case.clean) > 28


def test_faces(client, tmp_path):
    damaged, masks = boxed(clean := filmed(10))
    video, mask = client.predict(handle_file(write(tmp_path / "片.mov", damaged)), api_name="/faces")
    assert Path(video).name == "片.mp4" and psnr(read(video)[masks], clean[masks]) > 26
    assert f1(read(mask)[..., 0], masks) > 0.95
    with pytest.raises(AppError, match=r"^short\.mp4: the mask has 3 frames"):
        client.predict(handle_file(video), handle_file(write(tmp_path / "short.mp4", masks[:3])), api_name="/faces")
