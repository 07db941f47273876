"""Builds the training corpus from public git repositories and Debian packages. Needs git, apt-get and dpkg-deb."""

import argparse
import csv
import io
import subprocess
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

HERE = Path(__file__).parent
SMALLEST = 200
# Package: the files to take, and how many of them at most. One in ten is held out.
GRAPHICS = {
    "openclipart-png": ("**/png/**/*.png", 750),
    "tuxpaint-stamps-default": ("**/stamps/**/*.png", 300),
    "gimp-help-en": ("**/images/[dmptu]*/**/*.png", 400),
    "gnome-user-docs": ("**/C/**/*.png", 60),
    "mate-user-guide": ("**/C/**/*.png", 80),
    "kicad-doc-en": ("**/*.png", 200),
}
FONTS = {
    "text": "fonts-dejavu-core fonts-liberation fonts-open-sans fonts-cabin fonts-dancingscript fonts-roboto-slab"
    " fonts-lobster fonts-lato fonts-bebas-neue fonts-dustin fonts-comfortaa fonts-comic-neue fonts-kaushanscript"
    " fonts-league-spartan fonts-leckerli-one fonts-quicksand",
    "cjk": "fonts-wqy-microhei fonts-noto-cjk fonts-arphic-ukai fonts-smiley-sans",
    "icons": "fonts-font-awesome fonts-materialdesignicons-webfont",
    "emoji": "fonts-noto-color-emoji",
}
# Role: its folder. One large portrait in six also counts as a photo.
FOLDERS = {
    "photo": "pictures/photos",
    "photo-noface": "pictures/photos/no-face",
    "sharp": "pictures/photos/sharp",
    "face": "faces",
    "face-test": "held-out/faces",
}


def lot(name: str) -> int:
    return zlib.crc32(name.encode())


def save(image: Image.Image, scale: float, path: Path) -> None:
    """As BMP, since decoding would cost a tenth of the training time."""
    path.parent.mkdir(parents=True, exist_ok=True)
    size = round(image.width * min(1, scale)), round(image.height * min(1, scale))
    image.resize(size, Image.Resampling.LANCZOS).save(path.with_suffix(".bmp"))


def extract(row: dict[str, str], clone: Path, out: Path) -> None:
    data = subprocess.check_output(["git", "-C", clone, "cat-file", "blob", row["blob"]])
    image, role = Image.open(io.BytesIO(data)).convert("RGB"), row["role"]
    short = min(image.size)
    if role.startswith("face"):
        save(image, 192 / short, out / FOLDERS[role] / row["blob"])
        if role == "face" and short >= 352 and lot(row["blob"]) % 6 == 0:
            save(image, 352 / short, out / "pictures/photos/portraits" / row["blob"])
    else:  # shrinking a JPEG hides its blocks
        scale = 800 / short if role == "sharp" else 1 if row["source"] == "bsds500" else min(0.8, 480 / short)
        if short * min(1, scale) >= SMALLEST:
            save(image, scale, out / FOLDERS[role] / row["blob"])


def cloned(repository: str, cache: Path) -> Path:
    if not (folder := cache / repository.replace("/", "+")).exists():
        subprocess.run(["git", "clone", "--bare", f"https://github.com/{repository}", folder], check=True)
    return folder


def unpacked(package: str, pattern: str, cache: Path) -> list[Path]:
    if not (folder := cache / package).exists():
        subprocess.run(["apt-get", "download", package], cwd=cache, check=True)
        subprocess.run(["dpkg-deb", "-x", max(cache.glob(f"{package}_*.deb")), folder], check=True)
    return sorted((path for path in folder.glob(pattern) if not path.is_symlink()), key=lambda path: lot(path.name))


def graphics(paths: list[Path]) -> Iterator[tuple[str, Image.Image]]:
    """Drawings and cut-out objects go on a white page."""
    for path in {path.name: path for path in paths if 6_000 < path.stat().st_size < 600_000}.values():
        with Image.open(path) as file:
            if not SMALLEST <= min(file.size) <= max(file.size) <= 2000:
                continue
            image = file.convert("RGBA")
        edge = max(image.size) // 8 * (image.getchannel("A").histogram()[0] > image.width * image.height // 20)
        page = Image.new("RGB", (image.width + 2 * edge, image.height + 2 * edge), "white")
        page.paste(image, (edge, edge), image)
        yield path.name, page


def build(out: Path, cache: Path) -> None:
    cache.mkdir(parents=True, exist_ok=True)
    for kind, packages in FONTS.items():
        (out / "fonts" / kind).mkdir(parents=True, exist_ok=True)
        for font in (font for package in packages.split() for font in unpacked(package, "**/*.[ot]t[fc]", cache)):
            if kind != "icons" or font.suffix == ".ttf":
                (out / "fonts" / kind / font.name).write_bytes(font.read_bytes())
    for package, (pattern, most) in GRAPHICS.items():
        for index, (name, image) in zip(range(most), graphics(unpacked(package, pattern, cache)), strict=False):
            save(image, 1, out / ("pictures/graphics" if index % 10 else "held-out/graphics") / f"{package}_{name}")
    with (HERE / "images.csv").open() as table, ThreadPoolExecutor() as pool:
        rows = [(row, cloned(row["repository"], cache)) for row in csv.DictReader(table)]
        list(pool.map(lambda job: extract(job[0], job[1], out), rows))
    with np.load(HERE / "landmarks.npz") as labels:
        points = dict(zip(labels["blobs"], labels["points"], strict=True))
    for folder in (out / FOLDERS["face"], out / FOLDERS["face-test"]):
        files = sorted(folder.glob("*.bmp"))
        np.savez(folder / "landmarks.npz", names=[f.name for f in files], points=[points[f.stem] for f in files])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("cache", type=Path, help="Where downloads are kept; a rerun takes them from here.")
    build(**vars(parser.parse_args()))
