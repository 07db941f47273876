"""The inputs that are timed, made from scikit-image's photos."""

from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps
from skimage import data

from inpaint.training.cracks import cracks

FRAMES = 50


@dataclass(frozen=True)
class Case:
    task: str
    size: tuple[int, int]
    suffix: str
    peer: str = ""


CASES = {
    "blind-256": Case("blind", (256, 256), ".png"),
    "blind-512": Case("blind", (512, 512), ".png", "lama"),
    "blind-12mp": Case("blind", (4000, 3000), ".jpg", "lama"),
    "watermark-2mp": Case("watermark", (1632, 1224), ".jpg", "lama"),
    "watermark-12mp": Case("watermark", (4000, 3000), ".jpg", "lama"),
    "upscale-256": Case("upscale", (256, 256), ".png", "compact"),
    "upscale-1mp": Case("upscale", (1152, 864), ".jpg", "compact"),
    "restore-512": Case("restore", (512, 512), ".jpg"),
    "restore-12mp": Case("restore", (4000, 3000), ".jpg"),
    "remove-512": Case("remove", (512, 512), ".png", "lama"),
    "remove-12mp": Case("remove", (4000, 3000), ".jpg", "lama"),
    "faces-360p": Case("faces", (360, 288), ".mp4"),
    "faces-720p": Case("faces", (1280, 720), ".mp4"),
}


def scene(size: tuple[int, int]) -> Image.Image:
    """A large one is a photo enlarged three times and mirrored outwards, with a sensor's noise."""
    if max(size) <= 512:
        return ImageOps.fit(Image.fromarray(data.astronaut()), size, Image.Resampling.LANCZOS)
    tile = np.asarray(Image.fromarray(data.coffee()).resize((1800, 1200), Image.Resampling.LANCZOS))
    tile = (tile + np.random.default_rng(0).normal(0, 2, tile.shape)).clip(0, 255).astype(np.uint8)
    return Image.fromarray(np.pad(tile, ((0, size[1]), (0, size[0]), (0, 0)), "symmetric")[: size[1], : size[0]])


def strokes(size: tuple[int, int], share: float) -> Image.Image:
    """Brush strokes over `share` of the picture."""
    rng, mask = np.random.default_rng(0), Image.new("L", size)
    while np.asarray(mask.reduce(4)).mean() < 255 * share:
        path = (rng.uniform(0.1, 0.9, 2) + np.cumsum(rng.normal(0, 0.08, (4, 2)), 0)) * size
        ImageDraw.Draw(mask).line(path.ravel().tolist(), 255, int(min(size) * rng.uniform(0.02, 0.07)), "curve")
    return mask


def _filmed(size: tuple[int, int], path: Path) -> Path:
    """A slow pan over a portrait, under a box that wanders."""
    portrait, (width, height) = Image.fromarray(data.astronaut()), size
    with av.open(path, "w") as out:
        stream = out.add_stream("libx264", 25, {"crf": "18"}, width=width, height=height)
        for turn in np.linspace(0, 2 * np.pi, FRAMES):
            left, scale = 10 + 8 * np.sin(turn), width / 440
            frame = portrait.resize(size, box=(left, 5, left + 440, 5 + height / scale))
            x, y = (215 + 30 * np.cos(turn)) * scale, (120 + 25 * np.sin(turn)) * scale
            ImageDraw.Draw(frame).rectangle((x - 22 * scale, y - 16 * scale, x + 22 * scale, y + 16 * scale), "#e0c020")
            out.mux(stream.encode(av.VideoFrame.from_image(frame)))
        out.mux(stream.encode())
    return path


def written(case: Case, folder: Path) -> tuple[Path, Path | None]:
    """The damaged photo, and the mask of a task that needs one."""
    if case.task == "faces":
        return _filmed(case.size, folder / "clip.mp4"), None
    photo, (width, height), mask = scene(case.size), case.size, None
    if case.task == "blind":
        photo.paste("#2060e0", mask=strokes(case.size, 0.25 if width <= 512 else 0.05))
    elif case.task == "watermark":
        font, spot = ImageFont.load_default(height // 25), (0.97 * width, 0.96 * height)
        ImageDraw.Draw(cover := Image.new("L", case.size)).text(spot, "© Sample Studio", 150, font, "rs")
        photo.paste("white", mask=cover)
    elif case.task == "restore":
        photo = ImageOps.colorize(photo.convert("L"), "#30241a", "#e8dcc4")
        cover = Image.fromarray((cracks(np.random.default_rng(1), 512).cover * 255).astype(np.uint8))
        photo.paste("#f0ece0", mask=cover.resize(case.size))
    elif case.task == "remove":
        strokes(case.size, 0.05).save(mask := folder / "mask.png")
    photo.save(path := folder / f"photo{case.suffix}", quality=92)
    return path, mask
