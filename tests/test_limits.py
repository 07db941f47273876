"""Past each of the server's limits, the refusal is clear and the next request is served."""

import os
import shutil
import sys
import time
from concurrent import futures

import httpx
import pytest
from conftest import serving
from gradio_client import Client, handle_file
from gradio_client.utils import QueueError
from pictures import pixels, psnr
from playwright.sync_api import expect, sync_playwright

UPLOAD, WAITING, BATCH = 2**20, 4, 2
PATIENCE = 60  # seconds
# The app with low limits. While the file "hold" exists, a repair waits, and says so with the file "held".
APP = f"""
import pathlib, sys, time
from inpaint import limits

limits.MAX_UPLOAD, limits.MAX_WAITING, limits.MAX_BATCH = "{UPLOAD}b", {WAITING}, {BATCH}
from inpaint.ui import build, gpu, launch

def held(work, listener):
    while pathlib.Path(sys.argv[1], "hold").exists():
        pathlib.Path(sys.argv[1], "held").touch()
        time.sleep(0.05)
    return work(listener)

gpu.runner = held
launch(build())
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("limits")


@pytest.fixture(scope="module")
def server(folder):
    with serving(os.environ, folder, (sys.executable, "-c", APP, folder)) as address:
        yield address


@pytest.fixture
def client(server):
    return Client(server, verbose=False, analytics_enabled=False)


@pytest.fixture
def page(server):
    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(server)
        yield page


def padded(case, size):
    """The same photo in a file of `size` bytes."""
    (file := case.file.with_stem(str(size))).write_bytes(case.file.read_bytes().ljust(size, b"\0"))
    return file


def submitted(client, file):
    return client.submit(handle_file(file), api_name="/blind")


def repaired(job, case):
    return psnr(pixels(job.result(PATIENCE)[0]), case.clean) > 30


def upload(page, files):
    page.locator(".drop:visible input[type=file]").first.set_input_files(files)


def test_an_upload_one_byte_too_large_is_refused(server, client, folder, case):
    large = padded(case, UPLOAD + 1)
    with pytest.raises(ValueError, match=f"exceeds the maximum file size of {UPLOAD} bytes"):
        submitted(client, large).result(PATIENCE)
    # Gradio's client checks before it sends, so the server's own check takes a plain request.
    answer = httpx.post(f"{server}/gradio_api/upload", files={"files": (large.name, large.read_bytes())})
    assert answer.status_code == 413 and f"maximum allowed size of {UPLOAD} bytes" in answer.text
    assert not list(folder.rglob(large.name))
    assert repaired(submitted(client, padded(case, UPLOAD)), case)


def test_the_page_names_the_upload_limit(page, case):
    upload(page, padded(case, UPLOAD + 1))
    expect(page.locator(".toast-body")).to_contain_text("maximum allowed size")
    upload(page, case.file)
    expect(page.locator("p.status:visible")).to_contain_text("360 × 240 pixels")


def test_a_full_queue_refuses_one_more_and_serves_the_rest(client, folder, case):
    (folder / "hold").touch()
    try:
        running = submitted(client, case.file)
        while not ((folder / "held").exists() or running.done()):
            time.sleep(0.05)
        jobs = [submitted(client, case.file) for _ in range(WAITING + 1)]
        (refused,), _ = futures.wait([job.future for job in jobs], PATIENCE, futures.FIRST_COMPLETED)
        with pytest.raises(QueueError, match="Queue is full"):
            refused.result()
    finally:
        (folder / "hold").unlink()
    assert all(repaired(job, case) for job in (running, *jobs) if job.future is not refused)
    assert repaired(submitted(client, case.file), case)


def test_a_batch_with_one_photo_too_many_is_refused(page, case):
    page.get_by_role("tab", name="Batch").click()
    expect(page.get_by_text(f"up to {BATCH} photos")).to_be_visible()
    upload(page, [shutil.copy(case.file, case.file.with_stem(str(index))) for index in range(BATCH + 1)])
    expect(page.locator(".drop:visible .filename")).to_have_count(BATCH + 1)
    page.get_by_role("button", name="Run on all photos").click()
    expect(page.locator(".toast-body")).to_contain_text(f"{BATCH + 1} photos, and a batch takes at most {BATCH}.")
    page.get_by_label("Remove this file").locator("visible=true").last.click()
    expect(page.locator(".drop:visible .filename")).to_have_count(BATCH)
    page.get_by_role("button", name="Run on all photos").click()
    expect(page.locator("p.status:visible")).to_contain_text(f"Finished {BATCH} of {BATCH} photos")
