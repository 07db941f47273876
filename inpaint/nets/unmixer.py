"""Undoes see-through overlays, keeping the real detail beneath them.

A *correction* has four channels: a log gain, then an RGB offset. All zeros change nothing.
"""

from collections.abc import Sequence
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .blocks import attentions, conv, fine_detail, pixel_norm, residuals, weighted_mean, zeroed
from .ink import CUES, MOST_GAIN, fit_ink


def corrected(image: Tensor, correction: Tensor) -> Tensor:
    return (image - 0.5) * correction[:, :1].clamp(max=MOST_GAIN).exp() + correction[:, 1:] + 0.5


def undoing(opacity: Tensor, ink: Tensor) -> Tensor:
    """The correction that inverts `photo * (1 - opacity) + ink`; `ink` is premultiplied."""
    through = (1 - opacity).clamp(min=0.1)
    return torch.cat([-through.log(), (0.5 * opacity - ink) / through], 1)


class Unmixer(nn.Module):
    """A light U-Net, cheap enough to run at a photo's full size."""

    def __init__(self, widths: Sequence[int], depth: int) -> None:
        super().__init__()
        w2, w4, w8, w16 = widths
        self.stem = conv((14 + CUES) * 4, w2)
        self.encode = nn.ModuleList([residuals(w2, 2), residuals(w4, 1), residuals(w8, 1)])
        self.down = nn.ModuleList(nn.Conv2d(a, b, 2, 2) for a, b in pairwise(widths))
        self.middle = attentions(w16, depth)
        self.up = nn.ModuleList(nn.Conv2d(a, 4 * b, 1) for a, b in pairwise(widths[::-1]))
        self.decode = nn.ModuleList([residuals(w8, 1), residuals(w4, 2), residuals(w2, 2)])
        self.head_ink = zeroed(nn.Conv2d(w16, 3, 1))
        self.head = zeroed(conv(w2, 5 * 4))

    def forward(self, image: Tensor, damage: Tensor, guess: Tensor) -> tuple[Tensor, Tensor]:
        """A correction, and logits of the mark's outline.

        `damage` is a soft or rough mask. `guess` is an earlier correction to improve on, such as
        one enlarged from a smaller copy of the photo, or zeros.
        """
        views = torch.cat([image, corrected(image, guess).clamp(0, 1)], 1) * 4 - 2
        ink, cues = fit_ink(image, damage, guess)
        x = self.stem(F.pixel_unshuffle(torch.cat([views, damage, 2 * guess, fine_detail(image), cues], 1), 2))
        skips = []
        for encode, down in zip(self.encode, self.down, strict=True):
            skips.append(encode(x))
            x = down(skips[-1])
        x = self.middle(x)
        ink = ink + 0.1 * weighted_mean(self.head_ink(pixel_norm(x)).float(), F.avg_pool2d(damage, 16))
        for up, decode in zip(self.up, self.decode, strict=True):
            x = decode(F.pixel_shuffle(up(x), 2) + skips.pop())
        y = F.pixel_shuffle(self.head(x), 2).float()
        gain = guess[:, :1] + 0.1 * y[:, :1]
        # More gain moves a pixel straight away from the ink; the rest covers other colours and JPEG.
        offset = (gain.clamp(max=MOST_GAIN).exp() - guess[:, :1].clamp(max=MOST_GAIN).exp()) * (0.5 - ink)
        return torch.cat([gain, guess[:, 1:] + offset + 0.05 * y[:, 1:4]], 1), y[:, 4:]
