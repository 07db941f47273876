"""Recipes for the SIN."""

import torch
from torch import Tensor

from ...nets.sdn import OVERLAY
from ..samples import Samples
from .judging import Judged
from .recipe import Figures, per_sample


class Fill(Judged):
    """Equation 11, under the true mask."""

    network = "filler"
    rate, helpers = 1.2e-3, ("layout", "detector")
    shapes: tuple[tuple[int, int], ...] = ((96, 16), (96, 16), (160, 6))
    large = 256, 40
    weights = {"semantic": 2.0, "perceptual": 6.0, "global-adversarial": 3.0, "pixel-adversarial": 3.0}
    switches: tuple[str, ...] = ("layout", *weights)
    GRIDS = 0.04  # the share of batches that teach upscaling

    def filled(self, image: Tensor, damage: Tensor, unseen: Tensor) -> Tensor:
        """The SIN's output, with a layout that is predicted without the `unseen` pixels."""
        with torch.no_grad():
            layout = self.frozen[0](image, unseen).float().softmax(1) * self.uses("layout")
        return self.net(image, damage, layout)

    def repaired(self, batch: dict[str, Tensor]) -> Tensor:
        hole = batch["cover"]
        return torch.lerp(batch["target"], self.filled(batch["image"], hole, hole), hole)

    def batch(self, side: int, count: int) -> dict[str, Tensor]:
        return self.drawn(Samples.fill, [(side,)] * count)

    @staticmethod
    def reconstruction(output: Tensor, target: Tensor, hole: Tensor) -> tuple[Tensor, Tensor]:
        """The loss, and the PSNR."""
        error, area = output - target, 3 * per_sample(hole) + 300
        squared = per_sample(error.square()) / area
        loss = ((squared + 1e-4).sqrt() + 0.5 * per_sample(error.abs()) / area).mean()
        return 5 * loss, -10 * (squared + 1e-5).log10().mean()

    def loss(self, side: int, count: int) -> tuple[Tensor, Figures]:
        grid = self.rng.random() < self.GRIDS
        batch = self.drawn(Samples.grid, [(side,)] * count) if grid else self.batch(side, count)
        image, target, hole = batch["image"], batch["target"], batch["cover"]
        output = torch.lerp(target, self.filled(image, hole, 0 * hole), hole) if grid else self.repaired(batch)
        self.show(image, output, target)
        loss, psnr = self.reconstruction(output, target, hole)
        if grid:
            return loss, {"grid": psnr}
        looks, figures = self.judged(loss, output, target, hole, image)
        return loss + looks, {"psnr": psnr} | figures


class FillBlind(Fill):
    """The paper's own form, for its table 3: the SIN gets the SDN's soft mask. Only the true hole counts."""

    shapes, switches = ((96, 8),), ("mask", "spconv", *Fill.switches)
    GRIDS, large = 0.0, (128, 32)

    def batch(self, side: int, count: int) -> dict[str, Tensor]:
        return self.drawn(Samples.fill, [(side, 0.3)] * count)

    def repaired(self, batch: dict[str, Tensor]) -> Tensor:
        with torch.no_grad():
            damage = self.frozen[1](batch["image"])[:, OVERLAY, None].sigmoid()
        hard = (damage > 0.5).float()
        # With a mask of zeros and ones, SPConv is the partial convolution; with all zeros, the plain one.
        given = (damage if self.uses("spconv") else hard) * self.uses("mask")
        return torch.lerp(batch["target"], self.filled(batch["image"], given, hard), batch["cover"])
