"""The SIN's global discriminator. Only training uses it."""

from itertools import pairwise

import torch.nn.functional as F
from torch import Tensor, nn

from .blocks import pixel_norm

WIDTHS = (12, 32, 64, 96, 128)


class Critic(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Conv2d(a, b, 4, 2, 1) for a, b in pairwise(WIDTHS))
        self.head = nn.Linear(WIDTHS[-1], 1)

    def forward(self, image: Tensor) -> Tensor:
        """One logit per picture, that it is real."""
        x = F.pixel_unshuffle(image * 4 - 2, 2)
        for layer in self.layers:
            x = F.leaky_relu(pixel_norm(layer(x)), 0.2)
        return self.head(x.mean((2, 3))).float()
