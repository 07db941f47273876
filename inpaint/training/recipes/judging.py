"""The losses that make a result look real, beside the one that keeps it near its target."""

import copy
import functools
from collections.abc import Mapping
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ...nets.critic import Critic
from ...nets.sdn import OVERLAY
from ..losses import PATCH, Likeness, pull, structure_distance, windows
from .recipe import Figures, Recipe, per_sample


def _surprise(logits: Tensor, truth: Tensor) -> Tensor:
    return F.binary_cross_entropy_with_logits(logits, truth.expand_as(logits))


class Judged(Recipe):
    """Equations 7 to 10 of Wang et al., and a perceptual loss. `helpers` must have the layout and the detector."""

    weights: Mapping[str, float]  # of each loss beside reconstruction, once all their gradients have one length

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        trunk = self.modules["layout"].get_submodule("trunk")
        self.features = self.halved(lambda image: trunk(image, 0)[1:])
        # Compiled, the pass back through a critic to the picture would compute the critic's gradients as well.
        self.whole, self.pixelwise = (self.halved(self.modules[name]) for name in ("critic", "pixel-critic"))

    @staticmethod
    def critics(helpers: Mapping[str, nn.Module]) -> dict[str, nn.Module]:
        return {"critic": Critic(len(Likeness.LAYERS)), "pixel-critic": copy.deepcopy(helpers["detector"])}

    @functools.cached_property
    def likeness(self) -> Likeness:
        return Likeness(self.device)

    def _at_large(self, output: Tensor, target: Tensor, region: Tensor) -> tuple[Figures, Figures]:
        """Judged in DINOv2's features. The window moves, or its patches would show as a grid."""
        side = (output.shape[2] - PATCH) // PATCH * PATCH
        y, x = self.rng.integers(output.shape[2] - side + 1, size=2)
        output, target, region = (image[..., y : y + side, x : x + side] for image in (output, target, region))
        fake, real, share = self.likeness.features(output), self.likeness.features(target), F.avg_pool2d(region, PATCH)
        ours, theirs = {"perceptual": self.likeness.distances(fake, real).mean()}, Figures()
        if self.uses("global-adversarial"):
            verdict, share = self.whole(fake), share / (share.mean() + 1e-3)
            ours["global-adversarial"] = (F.softplus(-verdict) * share).mean()
            theirs["critic"] = ((F.softplus(self.whole(fake.detach())) + F.softplus(-self.whole(real))) * share).mean()
        return ours, theirs

    def _up_close(self, output: Tensor, target: Tensor, region: Tensor, damaged: Tensor) -> tuple[Figures, Figures]:
        ours, theirs, cut = Figures(), Figures(), windows(region, output.shape[2] // 2)
        fake, real, inside = map(cut, (output, target, region))
        if self.uses("semantic"):  # equation 10
            ours["semantic"] = structure_distance(self.features, fake, real)
        if self.uses("pixel-adversarial"):
            # One batch, or its statistics would tell the kinds apart. Here 1 is damage; the paper has 0.
            spoilt = cut(damaged)[: len(damaged) // 4 + 1]
            logits = self.pixelwise(torch.cat([fake, real, spoilt]))[:, OVERLAY, None]
            truth = torch.cat([inside, 0 * inside, inside[: len(spoilt)]])
            ours["pixel-adversarial"] = _surprise(logits[: len(fake)], inside.new_zeros(()))  # equation 9
            theirs["pixel-critic"] = _surprise(logits, truth)  # equation 8
        return ours, theirs

    def judged(
        self, plain: Tensor, output: Tensor, target: Tensor, region: Tensor, damaged: Tensor
    ) -> tuple[Tensor, Figures]:
        """What to add to the loss `plain`: the pull of the others on `output` within `region`, and the critics' own."""
        picture, parts = output.detach().requires_grad_(), list(filter(self.uses, self.weights))
        if not parts:
            return 0 * plain, {}
        ours, theirs = self._up_close(picture, target, region, damaged)
        if {"perceptual", "global-adversarial"} & set(parts):
            more = self._at_large(picture, target, region)
            ours, theirs = ours | more[0], theirs | more[1]
        length = per_sample(torch.autograd.grad(plain, output, retain_graph=True)[0].square()).sqrt().view(-1, 1, 1, 1)
        pulls = sum(self.weights[part] * length * pull(ours[part], picture, region) for part in parts)
        steering = ((output - picture.detach()) * pulls).sum()  # zero, with `pulls` as its gradient
        return steering + sum(theirs.values()), ours | theirs
