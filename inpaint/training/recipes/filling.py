"""The recipe for the SIN."""

import torch
from torch import Tensor

from .recipe import Figures, Recipe, per_sample


class Fill(Recipe):
    """Reconstruction only: the SIN gives a hole its structure, and patch matching its texture."""

    network = "filler"
    rate, helpers, shapes = 1.5e-3, ("layout",), ((96, 24), (96, 24), (160, 10))

    def loss(self, side: int, count: int) -> tuple[Tensor, Figures]:
        grid = self.rng.random() < 0.07  # for upscaling
        batch = self.stacked([(self.samples.grid if grid else self.samples.fill)(side) for _ in range(count)])
        target, hole = batch["target"], batch["cover"]
        image = batch.get("image", target)
        with torch.no_grad():
            layout = self.frozen[0](image, hole * (not grid)).float().softmax(1)
        error, area = (self.net(image, hole, layout) - target) * hole, 3 * per_sample(hole) + 300
        self.show(target * (1 - hole), target + error, target)
        squared = per_sample(error.square()) / area
        loss = ((squared + 1e-4).sqrt() + 0.5 * per_sample(error.abs()) / area).mean()
        return 5 * loss, {"grid" if grid else "psnr": -10 * (squared + 1e-5).log10().mean()}
