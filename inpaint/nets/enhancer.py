"""Blind enhancement: ×4 super-resolution, or grain and blur removal at the same size."""

from collections.abc import Sequence
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .blocks import box_blur, conv, zeroed


class Gated(nn.Module):
    """A residual block with a product in it, which lets one filter choose between edge directions."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.gate, self.second = conv(width, width), nn.Conv2d(width, width, 1), zeroed(conv(width, width))

    def forward(self, x: Tensor) -> Tensor:
        return x + self.second(F.silu(self.first(x)) * self.gate(x).sigmoid())


class Enhancer(nn.Module):
    """A U-Net of convolutions alone, so that a tile with a margin gives the same pixels as the whole photo.

    `pack` folds squares of that many pixels into channels, which cuts the work per pixel by its square.
    """

    def __init__(self, scale: int, pack: int, widths: Sequence[int], depths: Sequence[int]) -> None:
        super().__init__()
        self.scale, self.pack = scale, pack
        blocks = [
            nn.Sequential(*(Gated(width) for _ in range(depth)))
            for width, depth in zip([*widths, *widths[-2::-1]], depths, strict=True)
        ]
        self.stem = conv(6 * pack**2, widths[0])
        self.encode, self.decode = nn.ModuleList(blocks[: len(widths)]), nn.ModuleList(blocks[len(widths) :])
        self.down = nn.ModuleList(nn.Conv2d(a, b, 2, 2) for a, b in pairwise(widths))
        self.up = nn.ModuleList(nn.Conv2d(a, 4 * b, 1) for a, b in pairwise(widths[::-1]))
        self.head = zeroed(conv(widths[0], 3 * (scale * pack) ** 2))

    def forward(self, image: Tensor) -> Tensor:
        smooth = box_blur(F.pad(image, (1, 1, 1, 1), "replicate"), 1)[..., 1:-1, 1:-1]
        x = self.stem(F.pixel_unshuffle(torch.cat([image * 2 - 1, 16 * (image - smooth)], 1), self.pack))
        skips = [self.encode[0](x)]
        for down, encode in zip(self.down, self.encode[1:], strict=True):
            skips.append(encode(down(skips[-1])))
        x = skips.pop()
        for up, decode in zip(self.up, self.decode, strict=True):
            x = decode(F.pixel_shuffle(up(x), 2) + skips.pop())
        change = 0.05 * F.pixel_shuffle(self.head(x), self.scale * self.pack).float()
        return change + F.interpolate(image, scale_factor=float(self.scale), mode="bilinear")
