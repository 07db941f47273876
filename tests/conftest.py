import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from pictures import photo, scribbled
from PIL import Image

import inpaint.media  # noqa: F401  (teaches Pillow HEIC)

ROOT = Path(__file__).parent.parent


@pytest.fixture
def case(tmp_path):
    clean = photo()
    damaged, mask = scribbled(clean)
    Image.fromarray(damaged).save(tmp_path / "photo.png")
    Image.fromarray(mask).save(tmp_path / "mask.png")
    return SimpleNamespace(
        clean=clean, damaged=damaged, mask=mask, file=tmp_path / "photo.png", mask_file=tmp_path / "mask.png"
    )


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The address of `python app.py`."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {"GRADIO_SERVER_PORT": str(port), "GRADIO_TEMP_DIR": str(tmp_path_factory.mktemp("gradio"))}
    with subprocess.Popen([sys.executable, "app.py"], cwd=ROOT, env=os.environ | settings) as app:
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
