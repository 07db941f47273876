"""Fits a generated face into the real one: a latent knows the face, but not its exact edges, skin or eye colour."""

from collections.abc import Sequence
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .blocks import Residual, conv, double, residuals, spread, zeroed
from .face import LINES, MIRRORED, SIZE


def hints(face: Tensor, hole: Tensor, generated: Tensor, points: Tensor) -> Tensor:
    """What the blender sees: a first blend, the generated face, and the face's other side, bent to fit this one."""
    seen, flip = 1 - hole, points.new_tensor([-1, 1])
    line = torch.arange(SIZE // 4, device=points.device) * 4 + 1.5
    places = torch.stack(torch.meshgrid(line, line, indexing="xy"), -1).flatten(0, 1)
    nearness = (torch.cdist(places[None], points).square() + 30) ** -2
    shifts = nearness @ (points[:, MIRRORED] - points * flip) / nearness.sum(2, keepdim=True)
    shifts = F.interpolate(shifts.mT.unflatten(2, (SIZE // 4, -1)), SIZE, mode="bilinear").permute(0, 2, 3, 1)
    line = torch.arange(SIZE, device=points.device)
    opposite = torch.stack(torch.meshgrid(line, line, indexing="xy"), -1) * flip + shifts
    error = (face - generated) * seen
    other = F.grid_sample(torch.cat([error, seen], 1), (opposite + 0.5) / SIZE * 2 - 1, align_corners=False)
    first = generated + spread(error, seen)
    return torch.cat([first * 4 - 2, generated * 4 - 2, hole, 6 * other[:, :3], other[:, 3:]], 1)


class Blender(nn.Module):
    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(4 * 11 + len(LINES), widths[0], 1), Residual(widths[0]))
        self.down = nn.ModuleList(nn.Sequential(conv(a, b, 2), Residual(b)) for a, b in pairwise(widths))
        self.middle = residuals(widths[-1], 1)
        self.up = nn.ModuleList(nn.Conv2d(b, a, 1) for a, b in pairwise(widths))
        self.decode = nn.ModuleList(Residual(width) for width in widths[:-1])
        self.head = zeroed(conv(widths[0], 12))

    def forward(self, hints: Tensor, lines: Tensor) -> Tensor:
        """The face, of which the part in the hole is of use."""
        x, skips = self.stem(torch.cat([F.pixel_unshuffle(hints, 2), lines], 1)), []
        for down in self.down:
            skips.append(x)
            x = down(x)
        x = self.middle(x)
        for up, decode, skip in reversed(list(zip(self.up, self.decode, skips, strict=True))):
            x = decode(double(up(x)) + skip)
        return (hints[:, :3] + 2 + 0.5 * F.pixel_shuffle(self.head(x), 2).float()) / 4
