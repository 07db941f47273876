import re
import shutil
import zipfile

import numpy as np
import pytest
from clips import boxed, filmed, read, sounds, write
from pictures import away, f1, pixels, psnr, with_balls
from PIL import Image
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


def drag(page, y):
    box = page.locator(".brush canvas:visible").first.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] * y
    page.mouse.move(x - 150, y)
    page.mouse.down()
    page.mouse.move(x + 100, y, steps=12)
    page.mouse.up()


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
    repair(page, case.file)
    before = pixels(download(page, "Download mask").path(), "L") > 0
    page.get_by_role("button", name="Edit the mask").click()
    again = page.get_by_role("button", name="Run again")
    expect(again).to_be_in_viewport()
    page.wait_for_timeout(3000)  # the canvas gives no sign that its layers have loaded
    page.get_by_role("button", name="Brush", exact=True).click()
    drag(page, 0.68)
    page.get_by_role("button", name="Erase", exact=True).click()
    drag(page, 0.42)
    again.click()
    expect(again).to_be_hidden()
    expect(status(page)).to_be_in_viewport()
    after = pixels(download(page, "Download mask").path(), "L") > 0
    assert (after & ~before).sum() > 300 and (before & ~after).sum() > 20
    assert (after & before).sum() > 0.5 * before.sum()


def test_a_watermark_example_takes_one_click_at_phone_width(page):
    page.set_viewport_size({"width": 390, "height": 800})
    expect(page.get_by_role("tab", name="Batch")).to_be_in_viewport(ratio=1)
    page.get_by_role("tab", name="Watermark removal").click()
    expect(page.get_by_text("the right to edit")).to_be_visible()
    page.locator(".examples:visible img").nth(1).click()
    expect(status(page)).to_contain_text("Repaired")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_bad_file_gets_a_message(page):
    upload(page, {"name": "notes.jpg", "mimeType": "image/jpeg", "buffer": b"hello"})
    expect(status(page)).to_contain_text("notes.jpg: not a readable image")


@pytest.mark.parametrize(
    ("tab", "button"), [("Blind inpainting", "Repair photo"), ("Face video", "Repair faces"), ("Batch", "Run on all")]
)
def test_the_button_asks_for_a_file_first(page, tab, button):
    page.get_by_role("tab", name=tab).click()
    page.get_by_role("button", name=button).click()
    expect(status(page)).to_contain_text("first.")
    expect(page.get_by_role("button", name=button)).to_be_enabled()


@pytest.mark.parametrize(
    ("tab", "said", "size"), [("Super-resolution", "Enlarged ×4", 800), ("Old photos", "Mended", 400)]
)
def test_an_example_takes_one_click(page, tab, said, size):
    page.get_by_role("tab", name=tab).click()
    page.locator(".examples:visible img").first.click()
    expect(status(page)).to_contain_text(said)
    assert pixels(download(page, "Download photo").path()).shape[1] == size


def open_balls(page, tmp_path):
    _, shown, red, blue = with_balls()
    Image.fromarray(shown).save(tmp_path / "balls.png")
    page.get_by_role("tab", name="Object removal").click()
    expect(page.get_by_text("Removes the objects")).to_be_visible()
    upload(page, tmp_path / "balls.png")
    expect(status(page)).to_contain_text("Click the object")
    return shown, red, blue


def act(page, target, **options):
    """Clicks, and waits for the picture to follow."""
    picture = page.locator(".clickable img")
    source = picture.get_attribute("src")
    target.click(**options)
    expect(picture).not_to_have_attribute("src", source)


def test_objects_go_one_by_one_and_come_back_by_undo(page, sam, tmp_path):
    def point(x):
        box = page.locator(".clickable img").bounding_box()
        width = min(box["width"], box["height"] * 1.5)
        act(
            page,
            page.locator(".clickable img"),
            position={"x": box["width"] / 2 + (x - 0.5) * width, "y": box["height"] / 2},
        )

    def gone():
        changed = (pixels(download(page, "Download photo").path()) != shown).any(2)
        assert not changed[away(red | blue)].any()
        return [changed[ball].mean().round(1) for ball in (red, blue)]

    shown, red, blue = open_balls(page, tmp_path)
    remove = page.get_by_role("button", name="Remove selection")
    remove.click()
    expect(status(page)).to_contain_text("Click an object first")
    point(0.25)
    point(0.75)
    page.get_by_role("radio", name="Subtract").check()
    point(0.75)
    act(page, remove)
    assert gone() == [1, 0]
    point(0.75)
    act(page, remove)
    assert gone() == [1, 1]
    act(page, page.get_by_text("Undo", exact=True))
    assert gone() == [1, 0]


def test_without_sam_the_tab_says_so_and_the_brush_works(browser, server_without_sam, tmp_path):
    page = browser.new_page(viewport={"width": 1280, "height": 1000})
    page.goto(server_without_sam)
    shown, _, _ = open_balls(page, tmp_path)
    expect(status(page)).to_contain_text("layout map")
    page.get_by_role("button", name="Use the brush").click()
    page.wait_for_timeout(3000)
    page.get_by_role("button", name="Brush", exact=True).click()
    drag(page, 0.68)
    page.get_by_role("button", name="Use this selection").click()
    page.get_by_role("button", name="Remove selection").click()
    expect(status(page)).to_contain_text("Removed")
    changed = (pixels(download(page, "Download photo").path()) != shown).any(2)
    assert changed.sum() > 500 and not changed[:160].any()


def repair_clip(page, file):
    upload(page, file)
    expect(status(page)).to_contain_text("200 × 176")
    page.get_by_role("button", name="Repair faces").click()


def test_face_video_can_be_stopped_played_and_downloaded(page, tmp_path):
    damaged, masks = boxed(clean := filmed(10))
    page.get_by_role("tab", name="Face video").click()
    repair_clip(page, write(tmp_path / "long.mp4", np.tile(damaged, (500, 1, 1, 1))))
    expect(status(page)).to_contain_text("Repairing")
    page.get_by_role("button", name="Stop").click()
    expect(status(page)).to_contain_text("Stopped")
    page.locator(".drop:visible").first.get_by_label("Clear").click()
    repair_clip(page, write(tmp_path / "short.mp4", damaged, sounds=[("aac", "eng")]))
    expect(status(page)).to_contain_text("Repaired 10 of 10 frames")
    video = page.locator(".clip video")
    expect(video).to_have_js_property("videoWidth", 400)
    plain = video.get_attribute("src")
    page.get_by_label("Show landmarks").check()
    expect(video).not_to_have_attribute("src", plain)
    download(page, "Download result").save_as(tmp_path / "out.mp4")
    assert psnr(read(tmp_path / "out.mp4")[masks], clean[masks]) > 26 and len(sounds(tmp_path / "out.mp4")) == 1


def test_a_stopped_batch_stays_stopped_and_starts_again(page, case):
    page.get_by_role("tab", name="Batch").click()
    expect(page.get_by_text("a zip of the results")).to_be_visible()
    upload(page, [{"name": f"{n}.png", "mimeType": "image/png", "buffer": case.file.read_bytes()} for n in range(40)])
    expect(page.locator(".drop:visible .filename")).to_have_count(40)
    for _ in range(3):
        page.get_by_role("button", name="Run on all photos").click()
        expect(status(page)).to_contain_text("of 40")
        page.get_by_role("button", name="Stop").click()
        page.wait_for_timeout(1500)  # for progress that is still on its way
        expect(status(page)).to_have_text("Stopped.")


def test_on_a_phone_a_batch_has_its_button_then_its_status_then_its_options(page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.get_by_role("tab", name="Batch").click()
    page.get_by_role("radio", name="Super-resolution").check()
    parts = page.get_by_role("button", name="Run on all photos"), status(page), page.get_by_role("radio", name="×2")
    expect(parts[-1]).to_be_visible()
    tops = [part.bounding_box()["y"] for part in parts]
    assert tops == sorted(tops)


def test_a_batch_gives_a_gallery_and_a_zip(page, case):
    page.get_by_role("tab", name="Batch").click()
    expect(page.get_by_text("a zip of the results")).to_be_visible()
    names = {"one.png": case.file.read_bytes(), "two.png": case.file.read_bytes(), "a&b<i>.jpg": b"hello"}
    upload(page, [{"name": name, "mimeType": "image/png", "buffer": data} for name, data in names.items()])
    expect(page.locator(".drop:visible .filename")).to_have_count(3)
    page.get_by_role("button", name="Run on all photos").click()
    expect(status(page)).to_contain_text("Finished 2 of 3 photos")
    expect(page.locator("p.failed")).to_have_text(re.compile(r"^a[^/]*\.jpg: not a readable image"))
    expect(page.locator(".results img")).to_have_count(2)
    with zipfile.ZipFile(download(page, "Download all as a zip").path()) as archive:
        assert archive.namelist() == ["one.png", "two.png"]
        assert psnr(pixels(archive.open("two.png")), case.clean) > 30
