"""Files as people really save them."""

import struct
import zlib

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from pictures import away, pixels, psnr
from PIL import ExifTags, Image, ImageCms, ImageOps, JpegImagePlugin, PngImagePlugin

import inpaint
from inpaint import media

Tag = ExifTags.Base
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def repaired(path, suffix=None, mask=None):
    return inpaint.blind(path, mask).save(path.with_name(f"out{suffix or path.suffix}"))


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tif", ".avif", ".heic", ".bmp", ".gif"])
def test_every_format_is_repaired(case, tmp_path, suffix):
    Image.fromarray(case.damaged).save(
        path := tmp_path / f"in{suffix}", **({} if suffix == ".tif" else {"quality": 90})
    )
    out = repaired(path)
    assert Image.open(out).format == Image.open(path).format
    assert psnr(pixels(out), case.clean, case.mask) > 18
    assert psnr(pixels(out), pixels(path), away(case.mask)) > 37


@pytest.mark.parametrize(
    ("suffix", "mode"),
    [(".png", m) for m in ("1", "L", "LA", "P", "RGB", "RGBA")]
    + [(".tif", m) for m in ("L", "LA", "P", "RGB", "RGBA", "CMYK")]
    + [(".bmp", "RGB"), (".bmp", "P"), (".webp", "RGB"), (".webp", "RGBA"), (".gif", "P")],
)
def test_lossless_files_are_identical_outside_the_repair(case, tmp_path, suffix, mode):
    image = Image.fromarray(case.damaged).convert(mode)
    if mode.endswith("A"):
        image.putalpha(Image.linear_gradient("L").resize(image.size))
    image.save(path := tmp_path / f"in{suffix}", lossless=True, exact=True)
    out, view = repaired(path, mask=case.mask), "CMYK" if mode == "CMYK" else "RGBA"
    before, after = pixels(path, view), pixels(out, view)
    assert np.array_equal(before[away(case.mask)], after[away(case.mask)])
    assert (before != after)[case.mask].any()
    assert np.array_equal(pixels(path, "RGBA")[..., 3], pixels(out, "RGBA")[..., 3])
    assert mode in ("1", "P") or Image.open(out).mode == mode


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp", ".avif", ".heic"])
def test_orientation_is_applied_once(case, tmp_path, suffix, orientation):
    exif = Image.Exif()
    exif[Tag.Orientation] = orientation
    Image.fromarray(case.clean[:48, :80]).save(path := tmp_path / f"in{suffix}", exif=exif.tobytes())
    with path.open("rb") as file:
        seen = np.array(ImageOps.exif_transpose(Image.open(file)))
    mask = np.zeros(seen.shape[:2], bool)
    mask[2:5, 2:5] = True
    out = Image.open(repaired(path, mask=mask))
    assert seen.shape[0] == (80 if orientation > 4 else 48)
    assert out.getexif().get(Tag.Orientation, 1) == 1
    assert psnr(out, seen) > 32


@pytest.mark.parametrize("target", [".jpg", ".png", ".tif", ".webp", ".avif", ".heic"])
@pytest.mark.parametrize("source", [".jpg", ".png", ".tif"])
def test_profile_exif_and_dpi_are_kept(case, tmp_path, source, target):
    exif = Image.Exif()
    exif[Tag.Make], exif[Tag.ExifOffset] = "Camera", {Tag.DateTimeOriginal: "2020:01:02 03:04:05"}
    Image.fromarray(case.damaged).save(
        path := tmp_path / f"in{source}", exif=exif.tobytes(), icc_profile=PROFILE, dpi=(300, 300)
    )
    out = Image.open(repaired(path, target, case.mask))
    assert out.info["icc_profile"] == PROFILE
    assert out.getexif()[Tag.Make] == "Camera"
    assert out.getexif().get_ifd(Tag.ExifOffset)[Tag.DateTimeOriginal] == "2020:01:02 03:04:05"
    if target in (".jpg", ".png", ".tif"):
        assert [round(value) for value in out.info["dpi"]] == [300, 300]


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("kind", ["png", "tif", "planar.tif"])
def test_16_bits_in_16_bits_out(case, tmp_path, kind, channels):
    deep = np.dstack([case.damaged, case.clean[..., :1] | 1]).astype(np.uint16) * 256
    deep = (deep + np.random.default_rng(0).integers(0, 256, deep.shape, np.uint16))[..., :channels].squeeze()
    path, planar = tmp_path / f"in.{kind}", kind == "planar.tif" and channels > 1
    if kind == "png":
        path.write_bytes(imagecodecs.png_encode(np.ascontiguousarray(deep)))
    else:
        tifffile.imwrite(
            path, np.moveaxis(deep, 2, 0) if planar else deep, photometric="rgb" if channels > 2 else "minisblack",
            planarconfig="separate" if planar else "contig", extrasamples=[2] * (1 - channels % 2), compression="lzw",
        )  # fmt: skip
    out = repaired(path, mask=case.mask)
    after = imagecodecs.png_decode(out.read_bytes()) if kind == "png" else tifffile.imread(out)
    assert after.dtype == np.uint16
    assert np.array_equal(after[away(case.mask)], deep[away(case.mask)])
    assert psnr(np.atleast_3d(after)[..., 0] / 257, case.clean[..., 0], case.mask) > 18


def test_a_10_bit_heic_stays_deep(case, tmp_path):
    pillow_heif.encode(
        "RGB;16", (360, 240), (case.damaged.astype(np.uint16) * 257).tobytes(), path := tmp_path / "in.heic", quality=90
    )
    out = repaired(path, mask=case.mask)
    assert pillow_heif.open_heif(out).info["bit_depth"] == 10
    assert psnr(pixels(out), case.clean) > 28


def test_16_bit_and_cmyk_give_the_result_of_a_plain_file(case, tmp_path):
    plain = inpaint.blind(case.file).array
    tifffile.imwrite(tmp_path / "deep.tif", case.damaged.astype(np.uint16) * 257)
    Image.fromarray(case.damaged).convert("CMYK").save(tmp_path / "inks.tif")
    for name in ("deep.tif", "inks.tif"):
        assert psnr(pixels(repaired(tmp_path / name, ".png")), plain) > 40


@pytest.mark.parametrize(("mode", "subsampling"), [("RGB", 0), ("RGB", 1), ("RGB", 2), ("L", -1), ("CMYK", -1)])
def test_a_jpeg_keeps_its_tables_and_subsampling(case, tmp_path, mode, subsampling):
    Image.fromarray(case.damaged).convert(mode).save(path := tmp_path / "in.jpg", quality=83, subsampling=subsampling)
    before, after = Image.open(path), Image.open(repaired(path, mask=case.mask))
    assert (after.mode, after.quantization) == (mode, before.quantization)
    assert JpegImagePlugin.get_sampling(after) == JpegImagePlugin.get_sampling(before)
    assert psnr(after, before, away(case.mask)) > 42


def test_an_undamaged_jpeg_is_not_recompressed(case, tmp_path):
    Image.fromarray(case.clean).save(path := tmp_path / "in.jpg", quality=90)
    assert repaired(path).read_bytes() == path.read_bytes()


def test_png_text_is_kept(case, tmp_path):
    text = PngImagePlugin.PngInfo()
    text.add_text("parameters", "猫, 20 steps")
    Image.fromarray(case.damaged).save(case.file, pnginfo=text)
    assert Image.open(repaired(case.file)).text == {"parameters": "猫, 20 steps"}


def test_a_transparent_background_is_not_damage(case):
    inside = np.hypot(*(np.indices(case.mask.shape) - np.array([120, 180])[:, None, None])) < 110
    cutout = np.dstack([case.clean, np.full(inside.shape, 255, np.uint8)]) * inside[..., None]
    assert np.array_equal(inpaint.blind(cutout).array, cutout)


def test_transparency_is_never_dropped(case, tmp_path):
    with pytest.raises(inpaint.InputError, match="transparency"):
        inpaint.blind(np.dstack([case.damaged, case.clean[..., 0]])).save(tmp_path / "out.jpg")
    assert not (tmp_path / "out.jpg").exists()


def test_an_input_is_never_overwritten(case, tmp_path):
    (tmp_path / "link.png").symlink_to(case.file)
    before = case.file.read_bytes()
    for source in (case.file, Image.open(case.file)):
        for target in (case.file, tmp_path / "link.png", case.mask_file):
            with pytest.raises(inpaint.InputError, match="never overwritten"):
                inpaint.blind(source, case.mask_file).save(target)
    assert case.file.read_bytes() == before


def test_a_failed_write_leaves_the_old_file(case, tmp_path, monkeypatch):
    def disk_full(path, data):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    (out := tmp_path / "out" / "a.png").parent.mkdir()
    out.write_text("old")
    monkeypatch.setattr(type(out), "write_bytes", disk_full)
    with pytest.raises(inpaint.InputError, match="no space left"):
        inpaint.blind(case.file).save(out)
    assert [path.read_text() for path in out.parent.iterdir()] == ["old"]


def claiming(png, width, height):
    header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda png: b"", "empty"),
        (lambda png: b"not a picture", "not a readable image"),
        (lambda png: png[:5000], "truncated"),
        (lambda png: claiming(png, 10_001, 10_000), "100 megapixels"),
        (lambda png: claiming(png, 90_000, 90_000), "100 megapixels"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(case, spoil, cause):
    case.file.write_bytes(spoil(case.file.read_bytes()))
    with pytest.raises(inpaint.InputError, match=rf"^[^\n]*photo\.png: [^\n]*{cause}[^\n]*$"):
        inpaint.blind(case.file)


@pytest.mark.parametrize("suffix", media.FORMAT_OF)
def test_half_a_file_is_refused(case, tmp_path, suffix, capfd):
    data = media.encode(media.read(case.damaged), path := tmp_path / f"half{suffix}")
    path.write_bytes(data[: len(data) // 2])
    with pytest.raises(inpaint.InputError, match="half"):
        media.read(path)
    assert "Traceback" not in capfd.readouterr().err


@pytest.mark.parametrize("suffix", [".gif", ".tif", ".webp", ".png"])
def test_frames_are_never_dropped(case, tmp_path, suffix):
    Image.fromarray(case.damaged).save(
        path := tmp_path / f"in{suffix}", save_all=True, append_images=[Image.fromarray(case.clean)]
    )
    with pytest.raises(inpaint.InputError, match="2 frames or pages"):
        inpaint.blind(path)


def test_masks_as_people_draw_them(case):
    white = case.mask.astype(np.uint8) * 255
    black = np.zeros_like(white)
    layers = [(white, black, black), (black, black, black, white), (white, white, white, ~black), (~black, white)]
    for mask in (case.mask, case.mask.astype(int), white // 255, white / 255, case.mask_file, *map(np.dstack, layers)):
        assert np.array_equal(media.read_mask(mask, white.shape), case.mask)


def test_a_mask_of_another_shape_is_refused(case):
    with pytest.raises(inpaint.InputError, match=r"mask\.png: the mask is 360×240, but the photo is 360×100"):
        inpaint.blind(case.damaged[:100], case.mask_file)
