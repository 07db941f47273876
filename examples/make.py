"""Makes the page's examples from the photos of scikit-image and Debian's lomiri-wallpapers-16.04."""

from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps
from skimage import data

from inpaint.training.cracks import cracks

HERE = Path(__file__).parent
WALLPAPERS = Path("/usr/share/backgrounds")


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


def shrunk(photo: np.ndarray | str, side: int) -> Image.Image:
    image = Image.open(WALLPAPERS / f"{photo}.jpg") if isinstance(photo, str) else Image.fromarray(photo)
    return Image.fromarray(np.asarray(ImageOps.contain(image, (side, side), Image.Resampling.LANCZOS)))


def old(pixels: np.ndarray, darkest: tuple[int, ...], lightest: tuple[int, ...], seed: int) -> Image.Image:
    """A faded, cracked and grainy print."""
    rng = np.random.default_rng(seed)
    pixels = (np.array(darkest) + np.atleast_3d(pixels) / 255 * np.subtract(lightest, darkest)).astype(np.uint8)
    for _ in range(3):
        pixels = cracks(rng, len(pixels)).over(pixels)
    soft = np.asarray(Image.fromarray(pixels).filter(ImageFilter.GaussianBlur(0.8)))
    return Image.fromarray((soft + rng.normal(0, 5, (*soft.shape[:2], 1))).clip(0, 255).astype(np.uint8))


def filmed(name: str, moving: bool) -> None:
    """The astronaut's portrait as a hand-held camera would see it, under a patch that wanders or a fixed stroke."""
    (HERE / name).parent.mkdir(exist_ok=True)
    with av.open(HERE / name, "w", options={"movflags": "+faststart"}) as out:
        stream = out.add_stream("libx264", 25, {"crf": "20"}, width=320, height=256)
        for turn in np.linspace(0, 2 * np.pi, 60, endpoint=False):
            camera: np.ndarray = cv2.getRotationMatrix2D((225, 130), 3 * np.sin(turn), 1.25 + 0.04 * np.cos(turn))
            camera[:, 2] += (-65 + 12 * np.sin(turn), 8 + 4 * np.sin(2 * turn))
            frame: np.ndarray = cv2.warpAffine(data.astronaut(), camera, (320, 256), flags=cv2.INTER_CUBIC)
            if moving:
                x, y = round(160 + 42 * np.cos(turn)), round(125 + 26 * np.sin(2 * turn))
                cv2.rectangle(frame, (x - 30, y - 20), (x + 30, y + 20), (30, 200, 110), cv2.FILLED)
            else:
                cv2.polylines(
                    frame, [np.array([[95, 95], [215, 118], [110, 150], [235, 180]])], False, (30, 91, 255), 11
                )
            out.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        out.mux(stream.encode())


def main() -> None:
    grid = [(x + y // 3, y) for x in range(-660, 700, 220) for y in range(-480, 500, 120)]
    examples = {
        "blind/scribbles.png": scribbled(),
        "blind/blocks.png": blocked(),
        "blind/caption.png": stamped(data.rocket(), "#ffe600", 1, "Launch day!", 48, [(0, -150)]),
        "watermark/diagonal.png": stamped(data.coffee(), "white", 0.45, "SAMPLE", 110, [(0, 0)], 22),
        "watermark/tiled.png": stamped(data.chelsea(), "white", 0.4, "preview", 34, grid, 25),
        "watermark/credit.png": stamped(data.astronaut(), "white", 0.6, "© Example Studio", 40, [(0, 60)]),
        "upscale/clean.png": shrunk(data.chelsea(), 200),
        "upscale/portrait.png": shrunk(data.astronaut(), 192),
        "upscale/web.jpg": shrunk(data.coffee(), 220),
        "restore/sepia.jpg": old(data.astronaut().mean(2), (52, 38, 24), (222, 204, 172), 2),
        "restore/grey.jpg": old(data.camera(), (40, 40, 40), (205, 205, 205), 6),
        "restore/faded.jpg": old(data.coffee()[:, 100:500], (78, 40, 48), (240, 205, 185), 3),
        "remove/rocks.jpg": shrunk("picosdeeuropa_by_Aitzol_Berasategi", 1200),
        "remove/table.jpg": shrunk("sunset_by_Aitzol_Berasategi", 1200),
        "remove/seeds.jpg": shrunk("seeding_by_Clements_Engelhardt", 1200),
    }
    for name, image in examples.items():
        (HERE / name).parent.mkdir(exist_ok=True)
        image.save(HERE / name, optimize=True, quality=60 if "web" in name else 88)
    filmed("faces/patch.mp4", moving=True)
    filmed("faces/scribble.mp4", moving=False)


if __name__ == "__main__":
    main()
