"""Recipes for the SIN."""

import copy
from collections.abc import Mapping
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ...nets.critic import Critic
from ...nets.sdn import OVERLAY
from ..losses import pull, structure_distance, windows
from .recipe import Figures, Recipe, per_sample

# What each loss weighs beside reconstruction, once all their gradients have one length.
WEIGHTS = {"semantic": 0.5, "global-adversarial": 0.15, "pixel-adversarial": 0.15}
WINDOW, JUDGED = 64, 8  # the LPN and the SDN judge a window each of the first few samples


def _surprise(logits: Tensor, truth: Tensor) -> Tensor:
    return F.binary_cross_entropy_with_logits(logits, truth.expand_as(logits))


class Fill(Recipe):
    """Equation 11, under the true mask."""

    network = "filler"
    rate, helpers = 1.2e-3, ("layout", "detector")
    shapes: tuple[tuple[int, int], ...] = ((96, 24), (96, 24), (176, 8))
    switches: tuple[str, ...] = ("layout", *WEIGHTS)
    GRIDS = 0.06  # the share of batches that teach upscaling

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        trunk = self.modules["layout"].get_submodule("trunk")
        self.features = self.fast(lambda image: trunk(image, 0)[1:])
        # Compiled, the SIN's pass back through a critic would compute the critic's gradients as well.
        self.whole, self.pixelwise = (self.halved(self.modules[name]) for name in ("critic", "pixel-critic"))

    @staticmethod
    def critics(helpers: Mapping[str, nn.Module]) -> dict[str, nn.Module]:
        return {"critic": Critic(), "pixel-critic": copy.deepcopy(helpers["detector"])}

    def filled(self, image: Tensor, damage: Tensor, unseen: Tensor) -> Tensor:
        """The SIN's output, with a layout that is predicted without the `unseen` pixels."""
        with torch.no_grad():
            layout = self.frozen[0](image, unseen).float().softmax(1) * self.uses("layout")
        return self.net(image, damage, layout)

    def repaired(self, batch: dict[str, Tensor]) -> Tensor:
        hole = batch["cover"]
        return torch.lerp(batch["target"], self.filled(batch["image"], hole, hole), hole)

    def batch(self, side: int, count: int) -> dict[str, Tensor]:
        return self.stacked([self.samples.fill(side) for _ in range(count)])

    @staticmethod
    def reconstruction(output: Tensor, target: Tensor, hole: Tensor) -> tuple[Tensor, Tensor]:
        """The loss, and the PSNR."""
        error, area = output - target, 3 * per_sample(hole) + 300
        squared = per_sample(error.square()) / area
        loss = ((squared + 1e-4).sqrt() + 0.5 * per_sample(error.abs()) / area).mean()
        return 5 * loss, -10 * (squared + 1e-5).log10().mean()

    def judged(self, output: Tensor, batch: dict[str, Tensor]) -> tuple[Figures, Figures]:
        """The SIN's losses besides reconstruction, and the critics' own."""
        ours, theirs, target, hole = Figures(), Figures(), batch["target"], batch["cover"]
        cut = windows(hole[:JUDGED], WINDOW)
        fake, real, damaged, inside = map(cut, (output, target, batch["image"], hole))
        if self.uses("semantic"):  # equation 10
            ours["semantic"] = structure_distance(self.features, fake, real)
        if self.uses("global-adversarial"):
            ours["global-adversarial"] = F.softplus(-self.whole(output[:JUDGED])).mean()
            fooled, doubted = self.whole(output[:JUDGED].detach()), self.whole(target[:JUDGED])
            theirs["critic"] = (F.softplus(fooled) + F.softplus(-doubted)).mean()
        if self.uses("pixel-adversarial"):
            # One batch, or its statistics would tell the three kinds apart. Here 1 is damage; the paper has 0.
            logits = self.pixelwise(torch.cat([fake, real, damaged]))[:, OVERLAY, None]
            ours["pixel-adversarial"] = _surprise(logits[: len(fake)], inside.new_zeros(()))  # equation 9
            theirs["pixel-critic"] = _surprise(logits, torch.cat([inside, 0 * inside, inside]))  # equation 8
        return ours, theirs

    def loss(self, side: int, count: int) -> tuple[Tensor, Figures]:
        grid = self.rng.random() < self.GRIDS
        batch = self.stacked([self.samples.grid(side) for _ in range(count)]) if grid else self.batch(side, count)
        image, target, hole = batch["image"], batch["target"], batch["cover"]
        output = torch.lerp(target, self.filled(image, hole, 0 * hole), hole) if grid else self.repaired(batch)
        self.show(image, output, target)
        loss, psnr = self.reconstruction(output, target, hole)
        if grid or not any(map(self.uses, WEIGHTS)):
            return loss, {"grid" if grid else "psnr": psnr}
        picture = output.detach().requires_grad_()
        (plain,) = torch.autograd.grad(self.reconstruction(picture, target, hole)[0], picture)
        ours, theirs = self.judged(picture, batch)
        length = per_sample(plain.square()).sqrt()[:, None, None, None]
        pulls = sum(WEIGHTS[name] * length * pull(value, picture, hole) for name, value in ours.items())
        steering = ((output - picture.detach()) * pulls).sum()  # zero, with `pulls` as its gradient
        return loss + steering + sum(theirs.values()), {"psnr": psnr} | ours | theirs


class FillBlind(Fill):
    """The paper's own form, for its table 3: the SIN gets the SDN's soft mask. Only the true hole counts."""

    shapes, switches = ((96, JUDGED),), ("mask", "spconv", *Fill.switches)
    GRIDS = 0.0

    def batch(self, side: int, count: int) -> dict[str, Tensor]:
        return self.stacked([self.samples.fill(side, see_through=0.3) for _ in range(count)])

    def repaired(self, batch: dict[str, Tensor]) -> Tensor:
        with torch.no_grad():
            damage = self.frozen[1](batch["image"])[:, OVERLAY, None].sigmoid()
        hard = (damage > 0.5).float()
        # With a mask of zeros and ones, SPConv is the partial convolution; with all zeros, the plain one.
        given = (damage if self.uses("spconv") else hard) * self.uses("mask")
        return torch.lerp(batch["target"], self.filled(batch["image"], given, hard), batch["cover"])
