"""Renders made-up captions, logos and seals from fonts."""

import functools
import string
from pathlib import Path
from typing import cast

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont

from ..errors import InputError
from .chance import ink, one_of

WORDS = """sample preview copyright draft proof stock photo photography studio images confidential demo
watermark do not copy all rights reserved media design news live archive gallery shot on camera original
property of the and you what is this for we have been there""".split()  # noqa: SIM905
KINDS = ("text", "cjk", "icons", "emoji")
Colour = tuple[int, ...]
CLEAR = (0, 0, 0, 0)


def phrase(rng: Generator) -> str:
    def word() -> str:
        if rng.random() < 0.4:
            return one_of(rng, WORDS)
        return "".join(rng.choice(list(string.ascii_lowercase + "aeiou" * 2), rng.integers(3, 10)))

    pick = rng.random()
    if pick < 0.1:
        year, month, hour, minute = rng.integers((1980, 1, 0, 0), (2030, 13, 24, 60))
        return f"{year}{one_of(rng, '/-. ')}{month:02} {hour}:{minute:02}"
    if pick < 0.22:
        return f"{one_of(rng, ['www.', '@', ''])}{word()}.com"
    text = " ".join(word() for _ in range(one_of(rng, (1, 1, 1, 1, 2, 2, 3, 5))))
    return one_of(rng, ["", "", "", "© "]) + one_of(rng, [text.upper(), text.title(), text])


def trimmed(image: Image.Image) -> Image.Image:
    return image.crop(image.getbbox() or (0, 0, 1, 1))


def joined(parts: list[Image.Image], gap: int, across: bool) -> Image.Image:
    """The parts in a centred row or column."""
    lengths, breadth = [p.size[not across] + gap for p in parts], max(p.size[across] for p in parts)
    canvas = Image.new("RGBA", (sum(lengths), breadth) if across else (breadth, sum(lengths)))
    for part, start in zip(parts, np.cumsum([0, *lengths]).tolist(), strict=False):
        middle = (breadth - part.size[across]) // 2
        canvas.paste(part, (start, middle) if across else (middle, start))
    return trimmed(canvas)


_font = functools.cache(ImageFont.truetype)


class Stamps:
    """`folder` holds fonts in text/, cjk/, icons/ and emoji/. Without one, all is set in Pillow's own font."""

    def __init__(self, folder: Path | None, rng: Generator) -> None:
        self.rng = rng
        self.fonts = {kind: sorted((folder / kind).glob("*.[tToO][tT][fFcC]")) for kind in KINDS} if folder else {}
        for kind, files in self.fonts.items():
            if not files:
                raise InputError(f"{folder}: there is no font in {kind}/")

    def render(self) -> np.ndarray:
        """A new stamp, as premultiplied RGBA."""
        rng, colour = self.rng, self._colour()
        pick = rng.random()
        if pick < 0.4:
            stamp = self._text(colour, 56)
            stamp = joined([stamp, self._text(colour, 56)], 14, False) if rng.random() < 0.15 else stamp
        elif pick < 0.52:
            stamp = self._seal(colour)
        elif pick < 0.6:
            stamp = self._emblem(colour)
        else:
            stamp = self._text(colour, int(rng.integers(40, 70)), short=True)
            if rng.random() < 0.45:
                stamp = joined([stamp, self._text(colour, int(rng.integers(14, 40)), rng.random() < 0.6)], 8, False)
            emblem = self._emblem(colour if rng.random() < 0.65 else self._colour())
            emblem = emblem.resize((np.array(emblem.size) * rng.uniform(0.8, 1.7) + 1).astype(int).tolist())
            stamp = joined([emblem, stamp], int(rng.integers(4, 24)), rng.random() < 0.8)
        stamp = self._styled(stamp, colour)
        return np.array(stamp.convert("RGBa")) if min(stamp.size) > 12 else self.render()

    def _colour(self) -> Colour:
        return (*ink(self.rng).tolist(), 255)

    def _face(self, kind: str, size: int) -> ImageFont.FreeTypeFont:
        if not self.fonts:
            return cast(ImageFont.FreeTypeFont, ImageFont.load_default(size))
        return _font(one_of(self.rng, self.fonts[kind]), size // 4 * 4 if kind != "emoji" else size)

    def _words(self, size: int, short: bool = False) -> tuple[str, ImageFont.FreeTypeFont]:
        if self.rng.random() < 0.3:
            return "".join(map(chr, self.rng.integers(0x4E00, 0x7000, self.rng.integers(2, 7)))), self._face(
                "cjk", size
            )
        return phrase(self.rng)[: 12 if short else None], self._face("text", size)

    def _text(self, colour: Colour, size: int, short: bool = False) -> Image.Image:
        rng, (text, font) = self.rng, self._words(size, short)
        canvas = Image.new("RGBA", (int(font.getlength(text)) + 60, size * 2))
        style, fill, edge, weight = rng.random(), colour, colour, one_of(rng, (0, 0, 0, 1, 1, 2, 3)) * size / 56
        if style < 0.1:
            edge, weight = self._contrast(colour), int(rng.integers(1, 5))
        elif style < 0.14:
            fill, weight = CLEAR, int(rng.integers(1, 4))
        ImageDraw.Draw(canvas).text((30, size), text, fill, font, "lm", stroke_width=weight, stroke_fill=edge)
        if rng.random() < 0.08:
            slant = (1, 0.25, -size / 4, 0, 1, 0)
            canvas = canvas.transform(canvas.size, Image.Transform.AFFINE, slant, Image.Resampling.BILINEAR)
        return trimmed(canvas)

    def _emblem(self, colour: Colour) -> Image.Image:
        """An icon, an emoji, initials or a swoosh: bare, framed, or cut out of a badge."""
        rng, canvas = self.rng, Image.new("RGBA", (160, 160))
        draw, style = ImageDraw.Draw(canvas), rng.random()
        if style < 0.12:
            emoji = chr(rng.integers(0x1F300, 0x1F6C5))
            draw.text((80, 80), emoji, font=self._face("emoji", 109), embedded_color=True, anchor="mm")
            return trimmed(canvas)
        if style < 0.24:
            return self._swoosh(colour)
        glyph, font = chr(rng.integers(0xF002, 0xF2E0)), self._face("icons", 100 if style < 0.55 else 72)
        if rng.random() < 0.25:
            glyph, font = phrase(rng)[: rng.integers(1, 4)].upper(), self._face("text", 56)
        if style >= 0.55:
            solid, inset = style < 0.82, one_of(rng, (24, 24, 36))
            box, radius = (24, inset, 136, 160 - inset), one_of(rng, (0, 16, 28, 56, 56))
            draw.rounded_rectangle(box, radius, colour if solid else None, colour, int(rng.integers(3, 13)))
            colour = one_of(rng, (CLEAR, CLEAR, self._colour())) if solid else colour
        draw.text((80, 80), glyph, colour, font, "mm", stroke_width=int(rng.integers(3)))
        return trimmed(canvas)

    def _swoosh(self, colour: Colour) -> Image.Image:
        """Discs, arcs and bars that add to and cut into each other."""
        rng, canvas = self.rng, Image.new("RGBA", (360, 360))
        draw = ImageDraw.Draw(canvas)
        for index in range(rng.integers(2, 7)):
            fill = colour if index == 0 else one_of(rng, (colour, colour, colour, CLEAR, CLEAR, self._colour()))
            centre, radii = rng.uniform(110, 250, 2), rng.uniform(30, 110) * rng.uniform(0.6, 1, 2)
            box, width, pick = [*centre - radii, *centre + radii], int(rng.integers(14, 55)), rng.random()
            if pick < 0.3:
                draw.ellipse(box, fill)
            elif pick < 0.6:
                draw.arc(box, start := rng.uniform(0, 360), start + rng.uniform(100, 360), fill, width)
            elif pick < 0.85:
                draw.line(rng.uniform(40, 320, 2 * rng.integers(2, 5)).tolist(), fill, width, "curve")
            else:
                draw.polygon(rng.uniform(20, 340, 6).tolist(), fill)
        return trimmed(canvas.reduce(3))

    def _seal(self, colour: Colour) -> Image.Image:
        """Rings, with lettering around an emblem."""
        rng, canvas = self.rng, Image.new("RGBA", (260, 260))
        for inset in (2, *rng.choice([12, 52, 58, 66], rng.integers(1, 4), replace=False).tolist()):
            ImageDraw.Draw(canvas).ellipse(
                (inset, inset, 259 - inset, 259 - inset), None, colour, int(rng.integers(2, 7))
            )
        text, font = self._words(int(rng.integers(20, 44)))
        weight = rng.uniform(0, 1.5)
        for index, angle in enumerate(np.arange(0, rng.uniform(200, 350), font.size * rng.uniform(0.45, 0.7))):
            letter = Image.new("RGBA", (48, 48))
            ImageDraw.Draw(letter).text((24, 24), text[index % len(text)], colour, font, "mm", stroke_width=weight)
            spot = int(106 + 97 * np.sin(np.radians(angle))), int(106 - 97 * np.cos(np.radians(angle)))
            canvas.alpha_composite(letter.rotate(-angle, Image.Resampling.BILINEAR), spot)
        emblem = self._emblem(colour)
        emblem.thumbnail((140, 140))
        canvas.alpha_composite(emblem, (130 - emblem.width // 2, 130 - emblem.height // 2))
        return canvas.rotate(rng.uniform(-120, 120) * (rng.random() < 0.3), Image.Resampling.BILINEAR)

    @staticmethod
    def _contrast(colour: Colour) -> Colour:
        return (0, 0, 0, 255) if sum(colour[:3]) > 300 else (255, 255, 255, 255)

    def _styled(self, stamp: Image.Image, colour: Colour) -> Image.Image:
        """Sometimes a gradient or a bevel; sometimes a shadow, a glow, coloured fringes, a plate or a frame."""
        rng, style = self.rng, self.rng.random()
        stamp = stamp.crop((-14, -14, stamp.width + 14, stamp.height + 14))
        alpha, finish = stamp.getchannel("A"), rng.random()
        if finish < 0.05:
            stamp.paste(
                self._colour(), mask=Image.linear_gradient("L").rotate(90 * int(rng.integers(4))).resize(stamp.size)
            )
        elif finish < 0.1:
            for edge, step in (("white", 2), ("black", -2)):
                stamp.paste(edge, mask=ImageChops.subtract(alpha, ImageChops.offset(alpha, step)))
        stamp.putalpha(alpha)
        below, box = Image.new("RGBA", stamp.size), (0, 0, stamp.width - 1, stamp.height - 1)
        shade, shift = (*self._contrast(colour)[:3], int(rng.integers(120, 256))), int(rng.integers(1, 5))
        if style < 0.14:
            softness = one_of(rng, (0, 0, 1, 2, 4))
            shadow = ImageChops.offset(alpha, shift * (softness < 4)).filter(ImageFilter.GaussianBlur(softness))
            below.paste(shade, (0, 0, *stamp.size))
            below.putalpha(shadow.point(lambda level: level * shade[3] // 255))
        elif style < 0.2:
            for sign in (-1, 1):
                below.paste((*rng.integers(0, 256, 3).tolist(), 255), mask=ImageChops.offset(stamp, sign * shift))
        elif style < 0.22:
            ImageDraw.Draw(below).rounded_rectangle(box, int(rng.integers(14)), shade)
        elif style < 0.26:
            ImageDraw.Draw(below).rounded_rectangle(box, int(rng.integers(14)), None, colour, shift + 1)
        return trimmed(Image.alpha_composite(below, stamp))
