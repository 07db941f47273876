"""Recipes for the face generator and its priors."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...nets.blender import hints
from ...nets.face import GROUP, SIZE, structure
from ..face_losses import contextual, gradient_difference, realism, subsequence
from ..losses import pull, structure_distance, windows
from .recipe import Figures, Recipe, dilate, per_sample

UNGUIDED = 0.06  # share of faces without landmarks, so that one generator serves the variants M1 and M2 too


def _psnr(output: Tensor, target: Tensor, region: Tensor) -> Tensor:
    return -10 * (per_sample((output - target).square() * region).sum() / (3 * region.sum() + 1) + 1e-6).log10()


class Lifelike(Recipe):
    """Pixel, perceptual and adversarial losses on aligned faces."""

    rate, shapes = 1.5e-3, ((SIZE, 16),)
    needs = ("faces",)
    PERCEPTUAL, ADVERSARIAL, WINDOW = 1.0, 0.5, 64

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        trunk = self.modules["layout"].get_submodule("trunk")
        self.features = self.fast(lambda image: trunk(image, 0)[:3])

    def judged(
        self, output: Tensor, target: Tensor, lines: Tensor, region: Tensor, seen: Tensor
    ) -> tuple[Tensor, Figures]:
        """The loss of both `output` and the critic. Pixels count by `seen`, and looks within `region`."""
        face, critic = output.detach().requires_grad_(), self.others[-1]
        pulls = pull((contextual(face, target, seen) + 0.3 * gradient_difference(face, target, seen)).sum(), face)
        fake, cut = torch.lerp(target, face, region), windows(region, self.WINDOW)
        figures = {"unlike": structure_distance(self.features, cut(fake), cut(target))}
        pulls, loss = pulls + self.PERCEPTUAL * pull(figures["unlike"], face), output.new_zeros(())
        if self.progress > 0.1:  # the critic teaches nothing until the output is a face
            pulls = pulls + self.ADVERSARIAL * pull(realism(critic(fake, lines), 1, region).sum(), face)
            fooled, doubted = critic(fake.detach(), lines), critic(target, lines)
            loss = figures["critic"] = (realism(fooled, 0, region) + realism(doubted, 1, region)).mean()
        return loss + (output * pulls).sum() / (50 * len(output)), figures


class Generate(Lifelike):
    """The generator, as the decoder of an adversarial autoencoder whose encoder is the noise prior."""

    network = "face-generator"
    partners, helpers = ("face-prior", "face-critic"), ("layout",)

    def loss(self, side: int, count: int) -> tuple[Tensor, Figures]:
        faces = self.portraits
        holes = [faces.occlusion() * np.uint8(index % 2) for index in range(count)]
        batch = self.stacked([faces.aligned(faces.portrait(), hole, 0.02) for hole in holes])
        target, hole, region = batch["target"], batch["cover"], batch["region"]
        guided = torch.rand(count, 1, 1, 1, device=self.device) > UNGUIDED
        lines = structure(batch["points"] + 0.3 * torch.randn_like(batch["points"])) * guided
        z = self.others[0](target, hole, lines)
        output = self.net(z + 0.2 * torch.rand_like(z[:, :1]) * torch.randn_like(z), lines)
        self.show(target * (1 - hole), output, target)
        loss, figures = self.judged(output, target, lines, region, 0.15 + 0.85 * region)
        return loss, figures | {"psnr": _psnr(output, target, region), "hole": _psnr(output, target, hole * region)}


class Blend(Lifelike):
    network = "face-blender"
    partners, helpers = ("face-blender-critic",), ("face-prior", "face-generator", "layout")
    ADVERSARIAL = 0.4

    def loss(self, side: int, count: int) -> tuple[Tensor, Figures]:
        faces, (prior, generator, _) = self.portraits, self.frozen
        batch = self.stacked([faces.aligned(faces.portrait(), faces.occlusion(), 0.02) for _ in range(count)])
        target, hole, points = batch["target"], batch["cover"], batch["points"]
        points = points + 0.5 * (torch.randn_like(points) + torch.randn_like(points[:, :1]))
        with torch.no_grad():
            lines = structure(points)
            given = hints(target, hole, generator(prior(target, hole, lines), lines), points)
        output = torch.lerp(target, self.net(given.contiguous(memory_format=torch.channels_last), lines), hole)
        region = hole * (0.4 + 0.6 * batch["region"])
        self.show(target * (1 - hole), output, target)
        loss, figures = self.judged(output, target, lines, region, dilate(region, 1))
        inside = hole * batch["region"]
        return loss, figures | {
            "hole": _psnr(output, target, inside),
            "first": _psnr(given[:, :3] / 4 + 0.5, target, inside),
        }


class Predict(Recipe):
    """The noise prior and its LSTMs against the frozen generator and critic (equations 6, 9 and 11).

    A third of the groups each go frame by frame, through the LSTM with the subsequence consistency loss,
    and through the one without.
    """

    network = "face-prior"
    rate, shapes = 6e-4, ((SIZE, 6 * GROUP),)
    partners, helpers = ("face-lstm", "face-lstm-free"), ("face-generator", "face-critic")
    needs = ("faces",)
    HIDDEN = 1.0  # what a hidden pixel weighs

    def _group(self) -> list[dict[str, np.ndarray]]:
        faces = self.portraits
        portrait, hole, fixed = faces.portrait(), faces.occlusion(), self.rng.random() < 0.4
        return [faces.aligned(portrait, hole if fixed else faces.occlusion(), 0.008) for _ in range(GROUP)]

    def loss(self, side: int, count: int) -> tuple[Tensor, Figures]:
        batch = self.stacked([frame for _ in range(count // GROUP) for frame in self._group()])
        (generator, critic), (steady, free) = self.frozen, self.others
        target, hole, region = batch["target"], batch["cover"], batch["region"]
        guided = torch.rand(count // GROUP, 1, 1, 1, device=self.device).repeat_interleave(GROUP, 0) > 2 * UNGUIDED
        lines = structure(batch["points"] + 0.5 * torch.randn_like(batch["points"])) * guided
        own = self.net(target, hole, lines).unflatten(0, (3, -1, GROUP))
        holes = hole[:, 0].unflatten(0, (3, -1, GROUP))
        z = torch.stack([own[0], steady(own[1], holes[1]), free(own[2], holes[2])])
        output = generator(z.flatten(0, 2), lines)
        self.show(target * (1 - hole), output, target)
        seen = (0.15 + 0.85 * region) * (1 - hole * (1 - self.HIDDEN))
        fit = contextual(output, target, seen) + 0.3 * gradient_difference(output, target, seen)
        unreal = realism(critic(output, lines), 1, region).mean()
        scores = map(_psnr, output.chunk(3), target.chunk(3), (hole * region).chunk(3))
        figures = dict(zip(("single", "steady", "free"), scores, strict=True)) | {"unreal": unreal}
        return 10 * fit.mean() + 0.05 * unreal + subsequence(z[1]), figures | {"spread": subsequence(z[1])}


class PredictUnsupervised(Predict):
    """The paper's own form: no hidden pixel is read."""

    HIDDEN = 0.0
