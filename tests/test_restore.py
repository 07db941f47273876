import numpy as np
import pytest
from pictures import f1, photo, psnr, worn
from skimage import color, data

import inpaint


def sepia(pixels, darkest=(35, 25, 15), lightest=(225, 210, 185)):
    return (darkest + color.rgb2gray(pixels)[..., None] * np.subtract(lightest, darkest)).round().astype(np.uint8)


@pytest.mark.parametrize("unit", [1, 4])
def test_cracks_and_grain_go(unit):
    clean = sepia(photo("chelsea", (450 * unit, 300 * unit)))
    damaged, mask = worn(clean, unit)
    result = inpaint.restore(damaged, keep_tones=True)
    assert f1(result.mask, mask) > 0.75
    assert psnr(result.image, clean, mask) > 24
    assert psnr(result.image, clean, ~mask) > psnr(damaged, clean, ~mask) + 3
    assert np.abs(result.array.mean((0, 1)) - clean.mean((0, 1))).max() < 1.5


def test_a_face_and_a_collar_are_not_damage():
    clean = sepia(data.astronaut())
    result, face = inpaint.restore(worn(clean)[0], keep_tones=True), np.s_[70:260, 160:300]
    assert not np.array(result.mask)[85:180, 175:275].any()
    assert np.array(result.mask)[face].mean() < 0.005 * 255
    assert psnr(result.image, clean, face) > 31


def test_a_mask_takes_the_place_of_detection():
    clean = sepia(photo("chelsea"))
    damaged, mask = worn(clean)
    left = mask & (np.arange(mask.shape[1]) < 180)
    result = inpaint.restore(damaged, left, keep_tones=True)
    assert psnr(result.image, clean, left) > psnr(result.image, clean, mask & ~left) + 10


def test_grey_stays_grey_and_gains_contrast():
    faded = sepia(photo(), (70, 70, 70), (190, 190, 190))
    result = inpaint.restore(worn(faded)[0], scale=2).array
    assert result.shape == (480, 720, 3) and not np.ptp(result, axis=2).any()
    assert 1.25 * faded.std() < result.std() < 1.7 * faded.std()


def test_a_faded_colour_print_comes_nearer_to_what_it_was():
    clean = photo("astronaut", (256, 256))
    faded = ((75, 35, 50) + clean / 255 * (165, 170, 135)).astype(np.uint8)
    assert psnr(inpaint.restore(faded).image, clean) > psnr(faded, clean) + 5


def test_a_yellowed_print_keeps_a_mild_tone():
    yellow = sepia(photo(), (60, 40, 0), (240, 200, 60))
    red, green, blue = inpaint.restore(yellow).array.mean((0, 1))
    assert red > green > blue > red - 45


@pytest.mark.parametrize("name", ["astronaut", "coffee", "rocket"])
def test_a_healthy_photo_keeps_its_look(name):
    clean = getattr(data, name)()
    assert psnr(inpaint.restore(clean).image, clean) > 26
