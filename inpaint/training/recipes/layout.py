"""Recipes for the LPN and its classes."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from ..losses import PATCH, dino
from ..samples import Samples
from .recipe import Figures, Recipe


class Centres(Recipe):
    """Spherical k-means of DINOv2's features, by gradient descent. The centres are the layout's classes."""

    network = "layout-centres"
    rate, shapes = 5e-3, ((256, 8),)
    large = 256, 48

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.teacher = dino(self.device)
        self.palette = torch.rand(256, 3, generator=torch.Generator().manual_seed(0)).to(self.device)

    def nearness(self, image: Tensor) -> Tensor:
        """The cosine between each centre and each cell of 16 pixels."""
        cells = image.shape[2] // 16
        with torch.no_grad():
            seen = (F.interpolate(image, cells * PATCH, mode="bilinear") - 0.45) / 0.225
            tokens = F.normalize(self.teacher(seen.to(self.teacher.dtype)).last_hidden_state[:, 1:].float(), dim=-1)
        centres = F.normalize(self.modules["layout-centres"].get_parameter("weight"))
        return (centres @ tokens.mT).unflatten(2, (cells, cells))

    def coloured(self, labels: Tensor) -> Tensor:
        return self.palette[labels].permute(0, 3, 1, 2)

    def loss(self, side: int, count: int) -> tuple[Tensor, Figures]:
        image = self.drawn(Samples.fill, [(side,)] * count)["target"]
        nearness = self.nearness(image)
        self.show(image, self.coloured(nearness.argmax(1)))
        fit = nearness.amax(1).mean()
        return -fit - 0.1 * nearness.amax((0, 2, 3)).mean(), {"fit": fit}  # the second term revives an unused centre


class Layout(Centres):
    """Focal loss (equation 3). A pixel's class is its nearest centre."""

    network = "layout"
    rate, helpers = 8e-4, ("layout-centres",)

    def loss(self, side: int, count: int) -> tuple[Tensor, Figures]:
        batch = self.drawn(Samples.fill, [(side,)] * count)
        image, hole = (
            batch["target"],
            batch["cover"] * (torch.arange(count, device=self.device) % 4 > 0).view(-1, 1, 1, 1),
        )
        labels = F.interpolate(self.nearness(image), scale_factor=2.0, mode="bilinear").argmax(1)
        logits = self.net(image, hole).float()
        surprise = F.cross_entropy(logits, labels, reduction="none")
        self.show(image * (1 - hole), self.coloured(logits.argmax(1)), self.coloured(labels))
        agreement = (logits.argmax(1) == labels).float().mean()
        return ((1 - (-surprise).exp()).square() * surprise).mean(), {"agreement": agreement}
