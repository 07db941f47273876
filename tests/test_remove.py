import numpy as np
import pytest
from pictures import away, f1, pixels, roughness, with_balls
from PIL import Image
from scipy.ndimage import binary_erosion
from skimage import data

import inpaint
from inpaint import media
from inpaint.engine.select import Selector
from inpaint.ui.removal import Removal


def is_grass(image, where):
    colours = np.asarray(image, int)[where]
    return (colours[:, 1] >= np.maximum(colours[:, 0], colours[:, 2]) - 8).mean() > 0.99


@pytest.mark.parametrize("size", [(480, 320), (2040, 1360)])
def test_an_object_gives_way_to_real_texture(size):
    clean, shown, red, _ = with_balls(size)
    result = inpaint.remove(shown, red)
    assert is_grass(result.image, red)
    assert 0.65 < roughness(result.image, red) / roughness(clean, red) < 1.4
    assert np.array_equal(result.array[away(red, size[0] // 60)], shown[away(red, size[0] // 60)])


def test_a_mask_that_is_too_tight_still_works():
    _, shown, red, _ = with_balls()
    assert is_grass(inpaint.remove(shown, binary_erosion(red, iterations=3)).image, red)


def test_clicks_add_and_subtract(sam):
    _, shown, red, blue = with_balls()
    both = inpaint.remove(shown, add=[(120, 160), (360, 160)])
    assert f1(both.mask, red | blue) > 0.88 and is_grass(both.image, red | blue)
    assert f1(inpaint.remove(shown, red | blue, subtract=[(360, 160)]).mask, red) > 0.95


def test_a_click_takes_the_whole_object_and_another_spares_a_part(sam):
    selector, nothing = Selector(data.coffee()), np.zeros((400, 600), bool)
    cup, spoon = (0.35, 0.45), (0.6, 0.72)
    both, spared = selector.applied(nothing, [cup, spoon], []), selector.applied(nothing, [cup], [spoon])
    assert both[140, 290] and both[288, 360] and not both[30, 30]
    assert spared[180, 210] and not spared[288, 360]


def test_without_sam_a_click_picks_a_layout_region_and_says_so(hub, tmp_path):
    Image.fromarray(data.rocket()).save(tmp_path / "a.png")
    done = hub.command(
        "remove", tmp_path / "a.png", "--add", "320,250", "-o", tmp_path / "b.png", "--save-masks", tmp_path / "m"
    )
    assert done.returncode == 0 and "layout map" in done.stdout, done.stderr
    mask = pixels(tmp_path / "m/a.png", "L") > 0
    assert mask[250, 320] and mask.mean() < 0.6


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "nothing is selected"),
        ({"add": [(480, 10)]}, "outside the photo"),
        ({"add": (3, 4)}, "list of .x, y. pairs"),
        ({"mask": np.ones((320, 480), bool)}, "covers the whole photo"),
        ({"mask": np.pad(np.ones((318, 478), bool), 1)}, "leaves nothing"),
        ({"mask": np.ones((32, 48), bool)}, "the mask is 48×32"),
    ],
)
def test_a_bad_selection_is_explained(arguments, cause):
    with pytest.raises(inpaint.InputError, match=cause):
        inpaint.remove(with_balls()[1], **arguments)


def test_on_the_page_the_latest_click_counts_most(sam):
    _, shown, red, _ = with_balls()
    work = Removal(media.read(shown))
    for adding in (True, False, True):
        work.click(120, 160, adding)
        assert work.mask(work.shape)[red].mean().round(1) == adding
        assert work.mask(work.shape).any() == adding  # not even a rim is left
