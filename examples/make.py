"""Makes the page's examples from scikit-image's photos: python examples/make.py"""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from skimage import data

HERE = Path(__file__).parent


def lettering(
    size: tuple[int, int], text: str, height: int, spots: list[tuple[int, int]], angle: float = 0
) -> Image.Image:
    """The coverage of `text`, centred on each spot, counted from the photo's middle."""
    layer = Image.new("L", (1200, 1200))
    for x, y in spots:
        ImageDraw.Draw(layer).text(
            (600 + x, 600 + y), text, 255, ImageFont.load_default(height), "mm", stroke_width=height / 40
        )
    left, top = 600 - size[0] // 2, 600 - size[1] // 2
    return layer.rotate(angle, Image.Resampling.BICUBIC).crop((left, top, left + size[0], top + size[1]))


def stamped(
    pixels: np.ndarray,
    colour: str,
    opacity: float,
    text: str,
    height: int,
    spots: list[tuple[int, int]],
    angle: float = 0,
) -> Image.Image:
    photo = Image.fromarray(pixels)
    photo.paste(colour, mask=lettering(photo.size, text, height, spots, angle).point(lambda value: value * opacity))
    return photo


def scribbled() -> Image.Image:
    photo, turn = Image.fromarray(data.chelsea()), np.linspace(0, 30, 400)
    loops = np.stack([30 + 13 * turn + 26 * np.cos(turn), 52 + 26 * np.sin(turn) - 0.4 * turn], 1)
    ImageDraw.Draw(photo).line(loops.ravel().tolist(), "#1e5bff", 5, "curve")
    ImageDraw.Draw(photo).line([25, 170, 110, 200, 35, 225, 140, 250, 60, 280], "#19d36b", 9, "curve")
    return photo


def blocked() -> Image.Image:
    pixels = data.coffee().copy()
    pixels[250:320, 505:575] = np.random.default_rng(0).integers(0, 256, (70, 70, 3))
    pixels[30:85, 30:115] = (20, 200, 220)
    return Image.fromarray(pixels)


def main() -> None:
    grid = [(x + y // 3, y) for x in range(-660, 700, 220) for y in range(-480, 500, 120)]
    examples = {
        "blind/scribbles": scribbled(),
        "blind/blocks": blocked(),
        "blind/caption": stamped(data.rocket(), "#ffe600", 1, "Launch day!", 48, [(0, -150)]),
        "watermark/diagonal": stamped(data.coffee(), "white", 0.45, "SAMPLE", 110, [(0, 0)], 22),
        "watermark/tiled": stamped(data.chelsea(), "white", 0.4, "preview", 34, grid, 25),
        "watermark/credit": stamped(data.astronaut(), "white", 0.6, "© Example Studio", 40, [(0, 60)]),
    }
    for name, image in examples.items():
        image.save(HERE / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
