"""Recipes for the enhancers."""

import torch
from torch import Tensor

from ..losses import faithfulness, fine, gridding
from ..samples import Samples
from .judging import Judged
from .recipe import Figures, Recipe


class Upscale(Recipe):
    network = "upscaler"
    rate, shapes = 2.5e-3, ((160, 16),)
    large = 256, 32

    def loss(self, side: int, count: int) -> tuple[Tensor, Figures]:
        batch = self.drawn(Samples.upscale, [(side, 0.55)] * count)
        self.show(batch["image"], output := self.net(batch["image"]), batch["target"])
        return faithfulness(output, batch["target"])


class Sharpen(Judged):
    """Starts from a copy of the upscaler, and stays near enough for the two to be interpolated."""

    network = "upscaler-sharp"
    rate, helpers, shapes, large = 4e-4, ("upscaler", "layout", "detector"), ((128, 8),), (192, 24)
    weights = {"semantic": 1.0, "perceptual": 1.5, "global-adversarial": 0.5, "pixel-adversarial": 0.5}
    switches = tuple(weights)

    def loss(self, side: int, count: int) -> tuple[Tensor, Figures]:
        batch = self.drawn(Samples.upscale, [(side, 0.3)] * count)
        output, target = self.net(batch["image"]), batch["target"]
        target = (target + 0.25 * fine(target)).clamp(0, 1)  # crisper than life, since the result is always softer
        (pixels, figures), grid = faithfulness(output, target), gridding(output, self.frozen[0](batch["image"]))
        self.show(batch["image"], output, target)
        looks, more = self.judged(pixels, output, target, torch.ones_like(target[:, :1]))
        return pixels + looks + 60 * grid, figures | {"gridding": grid} | more


class Restore(Recipe):
    network = "restorer"
    rate, shapes = 2.5e-3, ((80, 16),)
    large = 128, 48

    def loss(self, side: int, count: int) -> tuple[Tensor, Figures]:
        batch = self.drawn(Samples.restore, [(side,)] * count)
        self.show(batch["image"], output := self.net(batch["image"]), batch["target"])
        return faithfulness(output, batch["target"])
