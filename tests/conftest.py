import contextlib
import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from huggingface_hub.constants import HF_HOME
from mock_hub import Hub
from pictures import photo, scribbled
from PIL import Image

import inpaint.media  # noqa: F401  (teaches Pillow HEIC)
from inpaint.engine.select import Selector

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session", autouse=True)
def own_ledger(tmp_path_factory):
    """Batches remember their files in the user's cache. The Hub's cache stays where it is."""
    os.environ.setdefault("HF_HOME", HF_HOME)
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def case(tmp_path):
    clean = photo()
    damaged, mask = scribbled(clean)
    Image.fromarray(damaged).save(tmp_path / "photo.png")
    Image.fromarray(mask).save(tmp_path / "mask.png")
    return SimpleNamespace(
        clean=clean, damaged=damaged, mask=mask, file=tmp_path / "photo.png", mask_file=tmp_path / "mask.png"
    )


@pytest.fixture
def hub(tmp_path):
    yield (hub := Hub(tmp_path))
    hub.stop()


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """Real spandrel architectures, with weights set by hand so that their results are known.

    The upscalers repeat each pixel and add 0.1; one is in torch's old file format, like many published ones.
    LaMa paints everything mid-grey.
    """
    from spandrel.architectures.Compact import Compact
    from spandrel.architectures.LaMa import LaMa

    folder = tmp_path_factory.mktemp("models")
    for scale in (2, 4):
        state = Compact(num_feat=8, num_conv=2, upscale=scale).state_dict()
        *_, weight, bias = state.values()
        weight.zero_(), bias.fill_(0.1)
        torch.save({"params": state}, folder / f"brighter{scale}.pth", _use_new_zipfile_serialization=scale == 4)
    torch.save(
        {k: v.new_zeros(1).expand(v.shape or 1) for k, v in LaMa(in_nc=4).state_dict().items()}, folder / "lama.pth"
    )
    return folder


@contextlib.contextmanager
def serving(environment, folder, command=(sys.executable, "app.py"), cwd=ROOT):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {"GRADIO_SERVER_PORT": str(port), "GRADIO_TEMP_DIR": str(folder / "gradio")}
    with subprocess.Popen(command, cwd=cwd, env=environment | settings) as app:
        try:
            for _ in range(600):
                assert app.poll() is None, "the app stopped"
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            app.kill()


@pytest.fixture(scope="session")
def server(tmp_path_factory, models):
    """The address of `python app.py`, with one more upscaler on offer."""
    environment = os.environ | {"INPAINT_UPSCALE_MODELS": str(models / "brighter4.pth")}
    with serving(environment, tmp_path_factory.mktemp("server")) as address:
        yield address


@pytest.fixture
def server_without_sam(hub, tmp_path):
    with serving(hub.environment, tmp_path) as address:
        yield address


@pytest.fixture(scope="session")
def sam():
    if Selector(photo()).notice:
        pytest.skip("SAM 2.1 is neither cached nor within reach")
