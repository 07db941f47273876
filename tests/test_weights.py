import json
import shutil

import pytest
import torch
from pictures import pixels, psnr

import inpaint
from inpaint.engine import run, tuned, weights

MANIFEST = json.loads((weights.PACKAGED / weights.MANIFEST).read_text())


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("INPAINT_WEIGHTS", str(tmp_path / "weights"))
    return shutil.copytree(weights.PACKAGED, tmp_path / "weights")


@pytest.mark.parametrize("name", MANIFEST["networks"])
def test_each_network_loads_and_is_accounted_for(name):
    assert all(p.isfinite().all() for p in weights.load(name, str(weights.PACKAGED)).parameters())
    assert all(MANIFEST["networks"][name][key] for key in ("data", "training", "terms"))


def test_the_weights_fit_in_55_mb():
    assert sum(path.stat().st_size for path in weights.PACKAGED.iterdir()) < 55e6


@pytest.mark.parametrize("fault", ["missing", "corrupt", "another shape", "no manifest"])
def test_bad_weights_are_an_error(case, folder, fault):
    file, manifest = folder / "detector.safetensors", folder / weights.MANIFEST
    if fault == "corrupt":
        file.write_bytes(file.read_bytes()[:-4] + b"oops")
    elif fault == "another shape":
        manifest.write_text(manifest.read_text().replace('"outputs": 3', '"outputs": 4'))
    else:
        (file if fault == "missing" else manifest).unlink()
    with pytest.raises(inpaint.WeightsError, match=r"^[^\n]*(detector\.safetensors|manifest\.json): [^\n]*$"):
        inpaint.blind(case.file)


def test_hub_weights_are_cached_and_then_work_offline(case, hub, tmp_path):
    def repair(source, out):
        return hub.command("blind", case.file, "-o", tmp_path / out, INPAINT_WEIGHTS=source)

    shutil.copytree(weights.PACKAGED, hub.folder / "team/weights/v1")
    online, absent = repair("team/weights@v1", "online.png"), repair("team/weights@v2", "absent.png")
    hub.stop()
    assert online.returncode == 0, online.stderr
    assert absent.returncode == 1 and "team/weights@v2" in absent.stderr and "Traceback" not in absent.stderr
    assert len(list(hub.cache.rglob("*.safetensors"))) == len(weights.NAMES)
    assert repair("team/weights@v1", "offline.png").returncode == 0
    assert psnr(pixels(tmp_path / "offline.png"), case.clean) > 30


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("name", ["detector", "upscaler", "restorer"])
def test_tuning_keeps_what_a_network_gives(case, monkeypatch, name, dtype):
    monkeypatch.setattr(tuned, "precision", lambda: dtype)
    net, image = weights.load_all()[name], run.tensor(case.damaged[:96, :96] / 255)
    plain, fast = (each(image) for each in (net, tuned.Tuned(net)))
    error = (plain.sigmoid() - fast.sigmoid() if name == "detector" else plain - fast).abs().mean()
    assert fast.dtype == torch.float32 and error < (1e-5 if dtype == torch.float32 else 1e-3)
