"""The recipe for the LPN."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from ..losses import PATCH, dino
from .recipe import Figures, Recipe


class Layout(Recipe):
    """Focal loss (equation 3). A pixel's class is the nearest of fixed k-means centres of DINOv2's features."""

    network = "layout"
    rate, helpers, shapes = 8e-4, ("layout-centres",), ((256, 8),)

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.teacher = dino(self.device)

    def loss(self, side: int, count: int) -> tuple[Tensor, Figures]:
        batch = self.stacked([self.samples.fill(side) for _ in range(count)])
        image, hole = (
            batch["target"],
            batch["cover"] * (torch.arange(count, device=self.device) % 4 > 0).view(-1, 1, 1, 1),
        )
        cells = side // 16
        with torch.no_grad():
            seen = (F.interpolate(image, cells * PATCH, mode="bilinear") - 0.45) / 0.225
            tokens = self.teacher(seen.bfloat16()).last_hidden_state[:, 1:].float()
            scores = self.modules["layout-centres"](F.normalize(tokens, dim=-1)).mT.unflatten(2, (cells, cells))
            labels = F.interpolate(scores, scale_factor=2.0, mode="bilinear").argmax(1)
        logits = self.net(image, hole).float()
        surprise = F.cross_entropy(logits, labels, reduction="none")
        palette = torch.rand(logits.shape[1], 3, generator=torch.Generator().manual_seed(0)).to(self.device)
        self.show(image * (1 - hole), *(palette[x].permute(0, 3, 1, 2) for x in (logits.argmax(1), labels)))
        agreement = (logits.argmax(1) == labels).float().mean()
        return ((1 - (-surprise).exp()).square() * surprise).mean(), {"agreement": agreement}
