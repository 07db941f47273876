import io
from dataclasses import replace

import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from pictures import bicubic, photo, pixels, psnr, roughness, shrunk
from PIL import ExifTags, Image, ImageCms, ImageDraw
from skimage import data

import inpaint
from inpaint.engine import enhance
from inpaint.engine.progress import Progress


@pytest.mark.parametrize("scale", [2, 3, 4])
def test_it_beats_bicubic(scale):
    clean = data.astronaut()[:360, 60:420]
    small = shrunk(clean, scale)
    assert psnr(inpaint.upscale(small, scale, detail=0).image, clean) > psnr(bicubic(small, scale), clean) + 1.5


def test_noise_and_compression_are_cleaned():
    clean, file = photo(size=(600, 400)), io.BytesIO()
    noisy = shrunk(clean, 4) + np.random.default_rng(0).normal(0, 5, (100, 150, 3))
    Image.fromarray(noisy.clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=55)
    assert psnr(inpaint.upscale(Image.open(file), detail=0).image, clean) > psnr(bicubic(pixels(file), 4), clean) + 0.8


def test_detail_runs_from_faithful_to_sharp():
    clean = data.chelsea()[:296, :448]
    faithful, middle, sharp = (inpaint.upscale(shrunk(clean, 4), detail=detail).array for detail in (0, 0.5, 1))
    assert roughness(faithful) < roughness(middle) < roughness(sharp) < 1.2 * roughness(clean)
    assert psnr(faithful, clean) > psnr(middle, clean) > psnr(sharp, clean) > psnr(faithful, clean) - 3


@pytest.mark.parametrize("scale", [2, 3, 4])
def test_the_sin_fills_a_sparse_grid(scale):
    clean = photo()
    small = shrunk(clean, scale)
    assert psnr(inpaint.upscale(small, scale, method="sin").image, clean) > psnr(bicubic(small, scale), clean) - 1


@pytest.mark.parametrize(("name", "scale"), [("faithful", 4), ("sharp", 4), ("sharp", 3), ("restorer", 1)])
def test_tiles_equal_the_whole(name, scale):
    step = enhance.RESTORER if name == "restorer" else enhance.upscaler(float(name == "sharp"))
    image = photo("astronaut", (211, 173))
    tiled, whole = (enhance.applied(image, replace(step, side=side), scale, Progress()) for side in (80, 1024))
    assert np.abs(tiled.astype(int) - whole).max() <= 1


def test_alpha_is_enlarged_and_hidden_colours_stay_hidden():
    outline = Image.new("L", (256, 256))
    ImageDraw.Draw(outline).ellipse((40, 40, 216, 216), 255)
    alpha = np.array(outline.reduce(4))
    result = inpaint.upscale(
        np.dstack([np.where(alpha[..., None], [230, 230, 230], [255, 0, 0]), alpha]).astype(np.uint8)
    )
    assert psnr(result.array[..., 3], outline) > psnr(bicubic(alpha, 4), outline) + 1
    assert not result.array[:24, :, 3].any() and (result.array[100:156, 100:156, 3] == 255).all()
    assert np.abs(result.array[result.array[..., 3] > 0][:, :3].astype(int) - 230).max() < 10


@pytest.mark.parametrize("level", [0, 128, 255])
def test_an_even_background_stays_even(level):
    assert np.abs(inpaint.upscale(np.full((40, 40, 3), level, np.uint8)).array.astype(int) - level).max() <= 1


@pytest.mark.parametrize(("side", "advice"), [(2600, "largest scale that fits is ×3"), (5100, "too large to enlarge")])
@pytest.mark.parametrize("task", ["upscale", "restore"])
def test_too_large_a_result_is_refused_before_any_work(task, side, advice):
    with pytest.raises(inpaint.InputError, match=advice):
        getattr(inpaint, task)(np.zeros((side, side), np.uint8), scale=4, progress=lambda *_: pytest.fail("it began"))


@pytest.mark.parametrize(
    "option", [{"scale": 5}, {"scale": "4"}, {"detail": float("nan")}, {"method": "x"}, {"model": 3}]
)
def test_bad_options_are_named(option):
    with pytest.raises(inpaint.InputError, match=f"^{next(iter(option))} must be"):
        inpaint.upscale(photo(), **option)


def test_a_jpeg_comes_back_upright_with_its_metadata_and_without_its_blocks(tmp_path):
    exif, icc = Image.Exif(), ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    exif.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Artist: "Me"})
    exif[ExifTags.Base.ExifOffset] = {ExifTags.Base.ExifImageWidth: 60}
    Image.fromarray(photo(size=(60, 40))).save(
        tmp_path / "a.jpg", quality=30, exif=exif, icc_profile=icc, dpi=(300, 300)
    )
    result = inpaint.upscale(tmp_path / "a.jpg", 2)
    saved = Image.open(result.save(tmp_path / "b.jpg"))
    assert saved.size == (80, 120) and saved.info["icc_profile"] == icc and saved.info["dpi"] == (300, 300)
    assert saved.getexif()[ExifTags.Base.Artist] == "Me"
    assert saved.getexif().get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.ExifImageWidth] == 80
    assert psnr(saved, result.image) > 34


@pytest.mark.parametrize("task", ["upscale", "restore"])
@pytest.mark.parametrize("kind", ["16.tif", "CMYK.tif", "P.gif", "RGBA.webp", "L.png", "RGB.heic"])
def test_other_files_give_the_same_picture(task, kind, tmp_path):
    small, path = photo(size=(72, 48)), tmp_path / kind
    if kind == "16.tif":
        tifffile.imwrite(path, small * np.uint16(257))
    else:
        Image.fromarray(small).convert(path.stem).save(path, lossless=True)
    result, plain = (getattr(inpaint, task)(source, scale=2) for source in (path, pixels(path)))
    saved = result.save(tmp_path / f"out{path.suffix}")
    assert psnr(pixels(saved), plain.image) > 30
    assert Image.open(saved).mode == Image.open(path).mode
    assert kind != "16.tif" or len(np.unique(tifffile.imread(saved))) > 1000


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.sampled_from(["upscale", "restore"]),
    st.tuples(st.integers(1, 50), st.integers(1, 50), st.integers(1, 4)),
    st.sampled_from([np.uint8, np.uint16]),
    st.integers(2, 4),
)
def test_any_size_and_mode(task, shape, depth, scale):
    samples = (np.random.default_rng(0).integers(0, 2, shape) * np.iinfo(depth).max).astype(depth)
    result = np.atleast_3d(getattr(inpaint, task)(samples, scale=scale).array)
    assert result.shape == (shape[0] * scale, shape[1] * scale, shape[2]) and result.dtype == depth
