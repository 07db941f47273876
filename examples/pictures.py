"""Makes the docs' pictures with the product, from scikit-image's photos. Inputs are above their results."""

from pathlib import Path

import numpy as np
from make import HERE, lettering, old, shrunk, stamped
from PIL import Image, ImageDraw, ImageFilter, ImageOps
from skimage import data

import inpaint
from inpaint.result import Result

OUT = HERE.parent / "docs/pictures"


def sheet(results: list[Result], side: int, path: Path) -> None:
    page = Image.new("RGB", (len(results) * (side + 6) - 6, 2 * side + 6), "white")
    for column, result in enumerate(results):
        for row, image in enumerate((result.source.pil(), result.image)):
            page.paste(ImageOps.fit(image, (side, side)), (column * (side + 6), row * (side + 6)))
    page.save(path, quality=88)


def portrait() -> np.ndarray:
    return data.astronaut()[10:266, 100:356]


def failures() -> dict[str, list[Result]]:
    gravel = np.dstack([data.gravel()[:256, :256]] * 3)
    outlined, cover = Image.fromarray(data.coffee()[60:316, 160:416]), lettering((256, 256), "Proof", 80, [(0, 0)])
    outlined.paste("black", mask=cover.filter(ImageFilter.MaxFilter(7)).point(lambda level: 0.8 * level))
    outlined.paste("yellow", mask=cover.point(lambda level: 0.6 * level))
    hole, eyes = np.zeros((2, 256, 256), bool)
    hole[70:200, 120:230], eyes[75:108, 80:170] = True, True
    stained, stain = old(portrait(), (50, 35, 25), (235, 220, 195), 4), Image.new("L", (256, 256))
    ImageDraw.Draw(stain).ellipse((130, 110, 290, 240), 90, 170, 4)
    stained.paste("#6a4010", mask=stain.filter(ImageFilter.GaussianBlur(2)))
    cup, face = data.coffee()[40:296, 200:456] * ~hole[..., None], inpaint.faces(portrait() * ~eyes[..., None], eyes)
    assert isinstance(face, Result)
    return {
        "overlays": [
            inpaint.watermark(stamped(gravel, "white", 0.28, "sample", 50, [(0, 0)])),
            inpaint.watermark(outlined),
            inpaint.remove(cup, hole),
        ],
        "enhancers": [inpaint.upscale(shrunk(data.grass()[:256, :256], 64)), inpaint.restore(stained), face],
    }


if __name__ == "__main__":
    OUT.mkdir(exist_ok=True)
    shown = {"blind": "scribbles.png", "watermark": "diagonal.png", "restore": "sepia.jpg"}
    sheet([getattr(inpaint, task)(HERE / task / name) for task, name in shown.items()], 300, OUT / "before-after.jpg")
    for name, results in failures().items():
        sheet(results, 256, OUT / f"failures-{name}.jpg")
