"""The shipped weights, judged on the pictures."""

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from pictures import away, f1, photo, psnr, scribbled, watermarked
from PIL import Image, ImageDraw, ImageFont, ImageOps
from skimage import data

import inpaint
from inpaint.engine import detect
from inpaint.engine.consensus import unlike
from inpaint.engine.tuned import Tuned


@pytest.mark.parametrize("size", [(360, 240), (2400, 1600)])
def test_scribbles_go_and_nothing_else_changes(size):
    clean = photo(size=size)
    damaged, mask = scribbled(clean)
    result = inpaint.blind(damaged)
    assert f1(result.mask, mask) > 0.9
    assert psnr(result.image, clean, mask) > 20
    assert (result.array[..., 1].astype(int) - result.array[..., 0]).max() < 40, "green is left"
    assert np.array_equal(result.array[away(mask, 32)], damaged[away(mask, 32)])


def test_a_block_of_noise_goes():
    clean = photo("chelsea")
    damaged = clean.copy()
    damaged[150:210, 40:110] = np.random.default_rng(0).integers(0, 256, (60, 70, 3))
    result, block = inpaint.blind(damaged), (damaged != clean).any(2)
    assert f1(result.mask, block) > 0.97
    assert psnr(result.image, clean, block) > psnr(damaged, clean, block) + 8


@pytest.mark.parametrize("size", [(360, 240), (2400, 1600)])
@pytest.mark.parametrize("task", ["blind", "watermark"])
def test_a_see_through_mark_is_lifted(task, size):
    clean = photo("chelsea", size)
    damaged, mask = watermarked(clean)
    result = getattr(inpaint, task)(damaged)
    assert f1(result.mask, mask) > 0.85
    assert psnr(result.image, clean) > psnr(damaged, clean) + 12


def test_a_solid_caption_goes():
    clean = photo("chelsea")
    damaged, mask = watermarked(clean, 1.0)
    assert psnr(inpaint.watermark(damaged).image, clean, mask) > 20


def test_a_tiled_mark_goes():
    clean = photo("chelsea", (600, 400))
    cover = np.tile(watermarked(np.zeros((100, 200, 3)), 1.0)[0], (4, 3, 1)) / 255
    damaged = (clean + (255 - clean) * cover * 0.5).round().astype(np.uint8)
    assert psnr(inpaint.watermark(damaged).image, clean) > psnr(damaged, clean) + 9


@pytest.mark.parametrize("name", ["astronaut", "coffee", "chelsea", "rocket", "camera", "brick"])
@pytest.mark.parametrize("task", ["blind", "watermark"])
def test_a_clean_photo_is_left_alone(task, name):
    clean = getattr(data, name)()
    result = getattr(inpaint, task)(clean)
    assert not result.found and "nothing found" in result.summary
    assert np.array_equal(result.array, clean)


def test_sensitivity_finds_more():
    damaged, _ = watermarked(photo("chelsea"), 0.15)
    low, high = (np.count_nonzero(inpaint.watermark(damaged, sensitivity=value).mask) for value in (0, 1))
    assert high > low


def test_the_colour_under_a_mask_cannot_bleed_in(case):
    red, _ = scribbled(case.clean, (255, 0, 0))
    assert np.array_equal(inpaint.blind(red, case.mask).array, inpaint.blind(case.damaged, case.mask).array)


def test_a_mask_takes_the_place_of_detection(case):
    elsewhere = np.zeros_like(case.mask)
    elsewhere[180:220, 290:330] = True
    result = inpaint.blind(case.damaged, elsewhere)
    assert np.array_equal(result.array[away(elsewhere)], case.damaged[away(elsewhere)])
    assert (result.array != case.damaged).any(2)[elsewhere].mean() > 0.9
    assert np.array_equal(np.array(result.mask) > 0, elsewhere)


def test_a_tight_mask_is_widened(case):
    tight = cv2.erode(case.mask.astype(np.uint8), np.ones((3, 3))) > 0
    assert psnr(inpaint.blind(case.damaged, tight).image, case.clean, case.mask) > 19


def test_a_loose_mask_over_a_see_through_mark_keeps_the_detail_unless_erased():
    clean = photo("chelsea")
    damaged, mask = watermarked(clean)
    box = ~away(mask, 12)
    lifted, erased = (psnr(inpaint.watermark(damaged, box, erase=erase).image, clean, box) for erase in (False, True))
    assert lifted > 29 and lifted > erased + 5


@pytest.mark.parametrize("side", [512, 1536])
def test_a_big_hole_gets_texture(side):
    clean = np.tile(data.grass(), (side // 512, side // 512))
    hole, middle = np.zeros(clean.shape, bool), slice(side * 7 // 16, side * 9 // 16)
    hole[side // 3 : side * 2 // 3, side // 3 : side * 2 // 3] = True
    filled, real = (
        cv2.Laplacian(x[middle, middle], cv2.CV_32F).std() for x in (inpaint.blind(clean, hole).array, clean)
    )
    assert 0.45 < filled / real < 1.3


def test_paths_images_and_arrays_agree(case):
    results = [
        inpaint.blind(source).array for source in (case.file, str(case.file), Image.open(case.file), case.damaged)
    ]
    assert all(np.array_equal(results[0], other) for other in results)


def test_progress_only_rises(case):
    shares = []
    inpaint.blind(case.damaged, progress=lambda share, stage: shares.append(share))
    assert len(shares) > 1 and shares == sorted(shares) and shares[0] >= 0 and shares[-1] <= 1


def test_a_mask_over_everything_is_refused(case):
    with pytest.raises(inpaint.InputError, match="covers the whole photo"):
        inpaint.blind(case.damaged, np.ones_like(case.mask))


SIDES = st.one_of(st.integers(1, 40), st.sampled_from([97, 300, 1100]))


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(SIDES, SIDES, st.integers(1, 4), st.sampled_from([np.uint8, np.uint16]), st.floats(0, 0.95))
def test_any_size_and_mode_keeps_its_shape_and_all_outside_the_mask(height, width, channels, dtype, share):
    image = np.random.default_rng(0).integers(1, np.iinfo(dtype).max, (height, width, channels), dtype)
    image = image[..., 0] if channels == 1 else image
    mask = np.zeros((height, width), bool)
    mask[: int(height * share) + 1, : int(width * share)] = True
    result = inpaint.blind(image, mask).array
    assert result.shape == image.shape and result.dtype == dtype
    assert np.array_equal(result[away(mask)], image[away(mask)])


@pytest.mark.parametrize("shape", [(1, 1), (1, 3000), (3000, 2), (17, 33)])
def test_detection_takes_any_size(shape):
    result = inpaint.watermark(np.full((*shape, 3), 90, np.uint8))
    assert result.image.size == shape[::-1] and not result.found and min(result.layout.size) >= 1


def test_a_large_block_in_a_jpeg_leaves_no_rim(tmp_path):
    damaged = photo("astronaut", (900, 900))
    damaged[563:763, 203:703] = (30, 220, 60)
    Image.fromarray(damaged).save(tmp_path / "a.jpg", quality=80)
    assert np.array(inpaint.blind(tmp_path / "a.jpg").mask)[563:763, 203:703].mean() > 0.995 * 255


@pytest.mark.parametrize("task", ["blind", "watermark", "remove", "faces"])
@settings(max_examples=8, deadline=None, derandomize=True, database=None)
@given(SIDES, SIDES, st.sampled_from(["1", "L", "LA", "P", "RGB", "RGBA", "CMYK", "I;16"]), st.integers(0, 99))
def test_every_task_keeps_the_size_and_all_outside_any_mask(task, height, width, mode, seed):
    image = Image.fromarray(photo(size=(width, height))).convert("L" if mode == "I;16" else "RGB").convert(mode)
    mask = np.random.default_rng(seed).random((height, width)) < 0.002 * (height * width > 4000)
    result = getattr(inpaint, task)(image, mask)
    assert result.image.size == image.size
    assert np.array_equal(result.picture.samples()[away(mask)], result.source.samples()[away(mask)])


def test_running_out_of_memory_is_met_with_smaller_tiles(monkeypatch):
    def limited(net, image, *more, forward=Tuned.forward):
        if image[0, 0].numel() > most:
            raise torch.OutOfMemoryError
        return forward(net, image, *more)

    monkeypatch.setattr(Tuned, "forward", limited)
    damaged, most = scribbled(clean := photo(size=(720, 480)))[0], 400 * 400
    assert psnr(inpaint.blind(damaged).array, clean) > 30
    most = 10
    with pytest.raises(inpaint.InputError, match="not enough memory"):
        inpaint.upscale(damaged)


@pytest.mark.parametrize("task", [inpaint.blind, inpaint.watermark])
def test_pages_drawings_and_borders_are_left_alone(task):
    page = Image.new("RGB", (480, 360), "#f4f4f4")
    draw = ImageDraw.Draw(page)
    draw.rectangle((0, 0, 480, 56), "#20508c")
    draw.text((16, 12), "Account settings", "white", ImageFont.load_default(28))
    for row in range(6):
        draw.text((16, 80 + 28 * row), f"Option {row}: keep my photos as they are", "#333", ImageFont.load_default(16))
    draw.ellipse((340, 220, 450, 330), "orange", "black", 5)
    bordered = [ImageOps.expand(Image.fromarray(photo()), *border) for border in (((0, 50), "black"), (24, "white"))]
    assert [task(image).found for image in (page, *bordered)] == [False] * 3


def test_a_block_of_noise_leaves_no_speck():
    clean = photo()
    damaged, mask = clean.copy(), np.zeros(clean.shape[:2], bool)
    mask[20:70, 20:90] = True
    damaged[mask] = np.random.default_rng(0).normal(128, 64, (mask.sum(), 3)).clip(0, 255)
    kept = (inpaint.blind(damaged).array == damaged).all(2) & mask
    assert not (np.abs(damaged.astype(int) - clean)[kept] > 60).any()


def test_paint_along_an_edge_goes_whole():
    damaged, mask = photo(), np.zeros((240, 360), bool)
    mask[:, 320:], mask[:45, 190:], mask[205:, 260:] = True, True, True
    mask |= np.hypot(*(np.indices(mask.shape) - np.array([50, 220])[:, None, None])) < 40
    damaged[mask] = (130, 250, 170)
    assert inpaint.blind(damaged).damage[mask].all()


def test_a_mark_of_another_colour_does_not_get_the_main_correction():
    image, outline, own = np.full((8, 16, 3), 170, np.uint8), np.zeros((8, 16), bool), np.zeros((8, 16, 4), np.float32)
    outline[2:6, 1:6], outline[2:6, 10:15] = True, True
    own[:, :8], own[:, 8:] = (white := np.float32([0.7, -0.5, -0.5, -0.5])), (0.7, 0, 0, 0)
    assert np.array_equal(unlike(image, outline, own, white), outline & (np.arange(16) > 8))


def test_a_small_certain_mark_does_not_vouch_for_far_larger_things(monkeypatch):
    monkeypatch.setattr(detect, "margin", lambda image, level, *_: 3 if level.factor == 1 else -0.5)
    levels = [detect.Level(factor, np.ones((8, 8), np.float32), np.ones((8, 8))) for factor in (1, 2, 4)]
    kept = detect.believed(levels, dict.fromkeys((1, 2, 4)), True, 0.5)
    assert [level.chance.any() for level in kept] == [True, True, False]
