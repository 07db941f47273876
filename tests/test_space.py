"""Publishes to a mock Hub, and runs the Space that arrives there on a stand-in for ZeroGPU."""

import sys
from pathlib import Path

import pytest
from clips import boxed, filmed, read, write
from conftest import ROOT, serving
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from huggingface_hub import metadata_load
from mock_hub import COMMIT, TOKEN, Hub
from pictures import pixels, psnr


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    hub = Hub(tmp_path_factory.mktemp("published"))
    (space := hub.folder / "spaces/ann/repair/main" / "inpaint").mkdir(parents=True)
    for file in (space / "old.py", space.parent / "packages.txt"):
        file.touch()
    done = hub.command("publish", "ann/repair", HF_TOKEN=TOKEN)
    assert done.returncode == 0, done.stderr
    yield hub
    hub.stop()


def test_the_header_makes_a_valid_space():
    header = metadata_load(ROOT / "README.md")
    assert (
        header["sdk"] == "gradio" and (ROOT / header["app_file"]).is_file() and len(header["short_description"]) <= 60
    )
    assert f"gradio>={header['sdk_version'].removesuffix('.0')}," in (ROOT / "requirements.txt").read_text()


def test_what_is_published(published):
    model, space = (published.folder / kind / "ann/repair/main" for kind in ("", "spaces"))
    assert metadata_load(model / "README.md")["license_name"] == "non-commercial-research-only"
    assert (model / "detector.safetensors").is_file() and not list(space.rglob("*.safetensors"))
    assert not (space / "inpaint/old.py").exists() and (space / "packages.txt").exists()
    sent = dict(published.requests)
    assert sent["/api/repos/create"]["hardware"] == "zero-a10g"
    assert sent["/api/spaces/ann/repair/variables"] == {"key": "INPAINT_WEIGHTS", "value": f"ann/repair@{COMMIT}"}


def test_a_dry_run_and_a_refusal_send_nothing(hub):
    listed = hub.command("publish", "ann/repair", "--dry-run").stdout.splitlines()
    assert {"model ann/repair: manifest.json", "space ann/repair: app.py"} <= set(listed)
    refused = hub.command("publish", "ann/repair")
    assert refused.returncode == 1 and refused.stderr.startswith("error: ann/repair: cannot publish: ")
    assert not hub.requests and not hub.folder.exists()


def test_every_task_survives_pickling_and_a_forked_worker(published, case, tmp_path):
    settings = {
        "SPACES_ZERO_GPU": "true",
        "INPAINT_WEIGHTS": f"ann/repair@{COMMIT}",
        "DURATIONS": str(tmp_path / "log"),
    }
    settings["PYTHONPATH"] = str(ROOT / "tests/zero_gpu")
    space = published.folder / "spaces/ann/repair/main"
    with serving(published.environment | settings, tmp_path, (sys.executable, "app.py"), space) as address:
        client, file = Client(address, verbose=False, analytics_enabled=False), handle_file(case.file)
        for task in ("/blind", "/watermark", "/remove", "/faces"):
            assert psnr(pixels(client.predict(file, handle_file(case.mask_file), api_name=task)[0]), case.clean) > 27
        for task in ("/upscale", "/restore"):
            assert pixels(client.predict(file, scale=2, api_name=task)[0]).shape == (480, 720, 3)
        with pytest.raises(AppError, match="nothing is selected"):
            client.predict(file, api_name="/remove")
        damaged, masks = boxed(clean := filmed(6))
        clip, mask = (handle_file(write(tmp_path / name, x)) for name, x in (("a.mp4", damaged), ("m.mp4", masks)))
        assert psnr(read(client.predict(clip, mask, api_name="/faces")[0])[masks], clean[masks]) > 24
    durations = [int(line) for line in Path(settings["DURATIONS"]).read_text().split()]
    assert len(durations) == 8 and max(durations) <= 10
