"""Recipes for the SDN."""

import functools
from collections import defaultdict, deque
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..chance import one_of
from ..samples import Samples
from ..supply import Kind
from .recipe import COVERED, Figures, Recipe, dilate, per_sample

ALARM = 25  # pixels


class Detect(Recipe):
    """Cross-entropy and Dice. Scenes that raise a false alarm come round again."""

    network = "detector"
    rate, shapes = 5e-4, ((128, 24), (128, 24), (208, 10))
    large = 208, 56
    needs: tuple[str, ...] = ("fonts",)
    remembers = ("hard",)
    channels: tuple[str, ...] = ("overlay", "mark", "opaque")
    kind: Kind = staticmethod(Samples.detect)

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.hard: dict[int, deque[np.ndarray]] = defaultdict(functools.partial(deque, maxlen=1500))

    def loss(self, side: int, count: int) -> tuple[Tensor, Figures]:
        hard = self.hard[side]
        again = count // 6 if len(hard) > 100 else 0
        batch = self.drawn(self.kind, [(side, one_of(self.rng, hard) if i < again else None) for i in range(count)])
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
            scene = batch["scene"][again + int(alarms.argmax())].permute(1, 2, 0)
            hard.append((255 * scene).round().byte().cpu().numpy())
        scores = 2 * overlap.sum(0) / (size.sum(0) + 1)
        return loss, dict(zip(self.channels, scores, strict=True)) | {"alarms": (alarms > ALARM).float().mean()}


class DetectScratches(Detect):
    network = "scratches"
    needs, channels, large = (), ("scratch",), (160, 48)
    kind = staticmethod(Samples.scratched)
