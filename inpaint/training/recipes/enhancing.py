"""Recipes for the enhancers."""

from typing import Any

from torch import Tensor

from ..losses import PATCH, Likeness, faithfulness, fine, gridding
from ..samples import Samples
from .recipe import Figures, Recipe


class Upscale(Recipe):
    network = "upscaler"
    rate, shapes = 2.5e-3, ((160, 16),)
    large = 256, 32

    def loss(self, side: int, count: int) -> tuple[Tensor, Figures]:
        batch = self.drawn(Samples.upscale, [(side, 0.55)] * count)
        self.show(batch["image"], output := self.net(batch["image"]), batch["target"])
        return faithfulness(output, batch["target"])


class Sharpen(Recipe):
    """Starts from a copy of the upscaler, and stays near enough for the two to be interpolated.

    It has no critics: in a short run, so small a network does not learn to fool them.
    """

    network = "upscaler-sharp"
    rate, helpers, shapes, large = 7e-4, ("upscaler",), ((8 * PATCH, 8),), (12 * PATCH, 24)

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.likeness = Likeness(self.device)

    def loss(self, side: int, count: int) -> tuple[Tensor, Figures]:
        batch = self.drawn(Samples.upscale, [(side + 16, 0.3)] * count)
        output, target = self.net(batch["image"]), batch["target"]
        target = (target + 0.5 * fine(target)).clamp(0, 1)  # crisper than life, since the result is always softer
        (pixels, figures), grid = faithfulness(output, target), gridding(output, self.frozen[0](batch["image"]))
        self.show(batch["image"], output, target)
        y, x = self.rng.integers(17, size=2)  # the window moves, or its patches would show as a grid
        features = (self.likeness.features(image[..., y : y + side, x : x + side]) for image in (output, target))
        distances = self.likeness.distances(*features)
        return 0.3 * pixels + 60 * grid + distances.mean(), figures | {"gridding": grid, "features": distances[-1]}


class Restore(Recipe):
    network = "restorer"
    rate, shapes = 2.5e-3, ((80, 16),)
    large = 128, 48

    def loss(self, side: int, count: int) -> tuple[Tensor, Figures]:
        batch = self.drawn(Samples.restore, [(side,)] * count)
        self.show(batch["image"], output := self.net(batch["image"]), batch["target"])
        return faithfulness(output, batch["target"])
