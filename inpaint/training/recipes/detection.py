"""Recipes for the SDN."""

from collections import deque
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..chance import one_of
from ..samples import Sample
from .recipe import COVERED, Figures, Recipe, dilate, per_sample

ALARM = 25  # pixels


class Detect(Recipe):
    """Cross-entropy and Dice. Scenes that raise a false alarm come round again."""

    network = "detector"
    rate, shapes = 5e-4, ((128, 24), (128, 24), (208, 10))
    needs: tuple[str, ...] = ("fonts",)
    remembers = ("hard",)
    channels: tuple[str, ...] = ("overlay", "mark", "opaque")

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.hard: dict[int, deque[np.ndarray]] = {side: deque(maxlen=1500) for side, _ in self.shapes}

    def sample(self, side: int, scene: np.ndarray | None) -> Sample:
        return self.samples.detect(side, scene)

    def loss(self, side: int, count: int) -> tuple[Tensor, Figures]:
        hard = self.hard[side]
        again = count // 6 if len(hard) > 100 else 0
        samples = [self.sample(side, one_of(self.rng, hard) if i < again else None) for i in range(count)]
        batch = self.stacked(samples)
        truth = (batch["cover"] > COVERED).float()
        target, near = truth * batch["kinds"], dilate(truth, 3)
        # The statistics of a small, mixed batch are noisy, so batch norm keeps its own once it has them.
        self.modules[self.network].train(self.settings.fresh and self.progress < 0.5)
        logits = self.net(batch["image"])
        chance = logits.sigmoid()
        self.show(batch["image"], chance, target)
        overlap, size = (chance * target).sum((2, 3)), (chance + target).sum((2, 3))
        dice = (2 * overlap + 200) / (size + 200)
        # Damage that can hardly be seen, and the few worst samples, would otherwise drown the gradient.
        visible = (0.15 + batch["change"] * 12).clamp(max=1)
        surprise = F.binary_cross_entropy_with_logits(
            logits, target, torch.lerp(1 + 0.5 * near, 2 * visible, truth), reduction="none"
        )
        loss = 3 * (surprise.mean((2, 3)) + 0.01).sqrt().mean() + 0.4 * (1 - dice).mean()
        alarms = per_sample((chance[:, :1] > 0.8) * (1 - dilate(near, 4)))[again:]
        if alarms.max() > ALARM:  # only a batch's worst, or mild ones would crowd the real ones out
            hard.append(samples[again + int(alarms.argmax())]["scene"])
        scores = 2 * overlap.sum(0) / (size.sum(0) + 1)
        return loss, dict(zip(self.channels, scores, strict=True)) | {"alarms": (alarms > ALARM).float().mean()}


class DetectScratches(Detect):
    network = "scratches"
    needs, channels = (), ("scratch",)

    def sample(self, side: int, scene: np.ndarray | None) -> Sample:
        return self.samples.scratched(side, scene)
