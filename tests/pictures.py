"""Photos and damage for the tests. None of the photos is in the training corpus."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont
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
