import shutil

import numpy as np
import pytest
from pictures import away, f1, pixels, psnr
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    assert shutil.which("chromium"), "these tests need Chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--enable-unsafe-swiftshader"])


@pytest.fixture
def page(browser, server):
    with browser.new_context(viewport={"width": 1280, "height": 1000}) as context:
        page = context.new_page()
        page.goto(server)
        yield page


def status(page):
    return page.locator("p.status:visible")


def upload(page, file):
    page.locator(".drop:visible input[type=file]").first.set_input_files(file)


def download(page, name):
    with page.expect_download() as event:
        page.get_by_text(name, exact=True).locator("visible=true").click()
    return event.value


def repair(page, file):
    upload(page, file)
    expect(status(page)).to_contain_text("360 × 240")
    page.get_by_role("button", name="Repair photo").click()
    expect(status(page)).to_contain_text("Took")


def test_upload_repair_and_download(page, case):
    repair(page, case.file)
    photo = download(page, "Download photo")
    assert photo.suggested_filename == "photo.png"
    assert psnr(pixels(photo.path()), case.clean) > 30
    assert np.array_equal(pixels(photo.path())[away(case.mask)], case.damaged[away(case.mask)])
    assert f1(pixels(download(page, "Download mask").path(), "L"), case.mask) > 0.9


def test_the_brush_adds_and_the_eraser_takes_away(page, case):
    def drag(y):
        box = page.locator(".brush canvas:visible").first.bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] * y
        page.mouse.move(x - 150, y)
        page.mouse.down()
        page.mouse.move(x + 100, y, steps=12)
        page.mouse.up()

    repair(page, case.file)
    before = pixels(download(page, "Download mask").path(), "L") > 0
    page.get_by_role("button", name="Edit the mask").click()
    again = page.get_by_role("button", name="Run again")
    again.scroll_into_view_if_needed()
    page.wait_for_timeout(3000)  # the canvas gives no sign that its layers have loaded
    page.get_by_role("button", name="Brush", exact=True).click()
    drag(0.68)
    page.get_by_role("button", name="Erase", exact=True).click()
    drag(0.42)
    again.click()
    expect(again).to_be_hidden()
    after = pixels(download(page, "Download mask").path(), "L") > 0
    assert (after & ~before).sum() > 300 and (before & ~after).sum() > 20
    assert (after & before).sum() > 0.5 * before.sum()


def test_a_watermark_example_takes_one_click_at_phone_width(page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.get_by_role("tab", name="Watermark removal").click()
    expect(page.get_by_text("the right to edit")).to_be_visible()
    page.locator(".examples:visible img").nth(1).click()
    expect(status(page)).to_contain_text("Repaired")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_bad_file_gets_a_message(page):
    upload(page, {"name": "notes.jpg", "mimeType": "image/jpeg", "buffer": b"hello"})
    expect(page.get_by_text("notes.jpg: not a readable image")).to_be_visible()
