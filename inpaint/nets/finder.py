"""The face finder: faces and their 68 landmarks, whether hidden or not."""

import torch
from torch import Tensor, nn

from .blocks import conv_bn, double
from .deeplab import Trunk

LANDMARKS = 68
CELL = 8


class Finder(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.trunk = Trunk()
        self.context = nn.Sequential(conv_bn(256, width, 1), conv_bn(width, width))
        self.fuse = nn.Sequential(conv_bn(width + 128, width, 1), conv_bn(width, width))
        self.head = nn.Conv2d(width, 1 + 3 * LANDMARKS, 1)

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Per cell, a logit that a face is centred there (B, h, w) and that face's landmarks (B, h, w, 68, 2).

        Last come the landmarks (B, 68, 2) that all cells vote for: more exact, in a picture of one face.
        """
        _, _, s8, s16 = self.trunk(image, 0)
        x = self.head(self.fuse(torch.cat([double(self.context(s16)), s8], 1))).float().permute(0, 2, 3, 1)
        each = x[..., 1:].unflatten(3, (LANDMARKS, 3))
        offsets = 16 * each[..., :2]
        points = cell_centres(x)[:, :, None] + offsets
        say = 2 * each[..., 2] - (offsets.detach().square().sum(-1) + 1).sqrt() / CELL
        voted = (say.flatten(1, 2).softmax(1)[..., None] * points.flatten(1, 2)).sum(1)
        return x[..., 0] - 3, points, voted


def cell_centres(cells: Tensor) -> Tensor:
    """The pixel (x, y) in the middle of each cell of a (B, h, w, ...) tensor."""
    rows, columns = (torch.arange(count, device=cells.device) * CELL + (CELL - 1) / 2 for count in cells.shape[1:3])
    return torch.stack(torch.meshgrid(columns, rows, indexing="xy"), -1)
