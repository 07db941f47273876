"""Photos and damage for the tests. None of the photos is in the training corpus."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from scipy.ndimage import maximum_filter
from skimage import data


def photo(name="coffee", size=(360, 240)):
    return np.array(Image.fromarray(getattr(data, name)()).resize(size, Image.Resampling.LANCZOS))


def scribbled(clean, colour=(0, 220, 60)):
    height, width = clean.shape[:2]
    layer = Image.new("L", (width, height))
    points = [(x * width, y * height) for x, y in ((0.08, 0.15), (0.45, 0.25), (0.12, 0.5), (0.4, 0.62))]
    ImageDraw.Draw(layer).line(points, 255, max(3, width // 45), "curve")
    mask = np.array(layer) > 0
    return np.where(mask[..., None], colour, clean).astype(np.uint8), mask


def watermarked(clean, opacity=0.5, text="Proof 24"):
    height, width = clean.shape[:2]
    layer, font = Image.new("L", (width, height)), ImageFont.load_default(width // 7)
    ImageDraw.Draw(layer).text((width / 2, height * 0.6), text, 255, font, "mm", stroke_width=width / 300)
    cover = np.array(layer)[..., None] / 255
    return (clean + (255 - clean) * cover * opacity).round().astype(np.uint8), cover[..., 0] > 0.2


def shrunk(clean, scale):
    return np.array(
        Image.fromarray(clean).resize((clean.shape[1] // scale, len(clean) // scale), Image.Resampling.BICUBIC)
    )


def bicubic(small, scale):
    return np.array(
        Image.fromarray(small).resize((small.shape[1] * scale, len(small) * scale), Image.Resampling.BICUBIC)
    )


def worn(clean, unit=1):
    """`clean` with two cracks, blur and grain, and the cracks' mask. `unit` is the scan's resolution."""
    rng, layer = np.random.default_rng(0), Image.new("L", clean.shape[1::-1])
    for start, end in (((0, 0.7), (1, 0.85)), ((0.75, 0), (0.9, 1))):
        path = np.linspace(start, end, 60) * layer.size + np.cumsum(rng.normal(0, 1.5 * unit, (60, 2)), 0)
        ImageDraw.Draw(layer).line(path.ravel().tolist(), 255, 3 * unit, "curve")
    mask = np.array(layer) > 0
    soft = Image.fromarray(np.where(mask[..., None], 238, clean)).filter(ImageFilter.GaussianBlur(0.8))
    return (soft + rng.normal(0, 7, (*mask.shape, 1))).clip(0, 255).astype(np.uint8), mask


def with_balls(size=(480, 320)):
    """Grass, the same with a red and a blue ball on it, and each ball's mask."""
    clean = (np.tile(data.grass(), (4, 4))[: size[1], : size[0], None] * [0.5, 0.8, 0.3]).astype(np.uint8)
    y, x = np.indices(clean.shape[:2]) / size[0]
    red, blue = (np.hypot(x - middle, y - 1 / 3) < 0.08 for middle in (0.25, 0.75))
    shown = clean.copy()
    shown[red], shown[blue] = (220, 20, 20), (20, 40, 230)
    return clean, shown, red, blue


def roughness(image, where=...):
    return np.abs(np.gradient(np.asarray(image, float), axis=1))[where].mean()


def psnr(a, b, where=...):
    error = (np.asarray(a, float) - np.asarray(b, float))[where]
    return 10 * np.log10(255**2 / max(np.mean(error**2), 1e-6))


def f1(found, mask):
    found = np.asarray(found) > 0
    return 2 * (found & mask).sum() / (found.sum() + mask.sum())


def away(mask, distance=16):
    return ~maximum_filter(mask, 2 * distance + 1)


def pixels(path, mode="RGB"):
    return np.array(Image.open(path).convert(mode))
