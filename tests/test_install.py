import os
import shutil
import subprocess
import sys

from conftest import ROOT, serving
from gradio_client import Client, handle_file
from pictures import pixels, psnr


def test_a_wheel_repairs_and_serves_outside_the_checkout(case, tmp_path):
    """Only the libraries are shared with this environment."""
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__"))
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-build-isolation", "--target", site, source]
    subprocess.run(pip, check=True)
    shutil.rmtree(source)
    environment, command = os.environ | {"PYTHONPATH": str(site)}, site / "bin/inpaint"
    where = subprocess.check_output(
        [sys.executable, "-c", "import inpaint; print(inpaint)"], env=environment, cwd=tmp_path
    )
    assert str(site).encode() in where
    subprocess.run([command, "blind", "photo.png", "-o", "out.png"], env=environment, cwd=tmp_path, check=True)
    assert psnr(pixels(tmp_path / "out.png"), case.clean) > 30
    with serving(environment, tmp_path, (command, "serve"), tmp_path) as address:
        served = Client(address, verbose=False, analytics_enabled=False).predict(
            handle_file(case.file), api_name="/blind"
        )
    assert psnr(pixels(served[0]), case.clean) > 30
