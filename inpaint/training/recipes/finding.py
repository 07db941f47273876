"""The recipe for the face finder."""

from collections import deque
from typing import Any

import numpy as np
import torch.nn.functional as F
from torch import Tensor

from ...engine.faces.geometry import FINDER_SIZE
from ...nets.finder import cell_centres
from ..chance import one_of
from ..face_scenes import FaceScenes
from ..samples import Sample
from .recipe import Figures, Recipe


class Find(Recipe):
    """Whatever looks most like a face, where there is none, comes round again in a close look."""

    network = "face-finder"
    rate, shapes = 1.5e-3, ((FINDER_SIZE, 32), (FINDER_SIZE, 32), (FINDER_SIZE, 32), (160, 12))
    needs, remembers = ("faces",), ("hard",)

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.scenes = FaceScenes(self.portraits, self.samples)
        self.hard: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=3000)

    def _mine(self, samples: list[Sample], chances: Tensor, points: Tensor) -> None:
        for sample, wrong, faces in zip(samples, chances.flatten(1), points.flatten(1, 2), strict=True):
            if wrong.max() > 0.04 and faces[wrong.argmax()].std(0).min() > 3:
                self.hard.append((sample["image"], faces[wrong.argmax()].double().cpu().numpy()))

    def loss(self, side: int, count: int) -> tuple[Tensor, Figures]:
        again = 6 * (side == FINDER_SIZE and len(self.hard) > 30)
        samples = [self.scenes.scene(side) for _ in range(count - again)]
        batch = self.stacked(samples + [self.scenes.lookalike(*one_of(self.rng, self.hard)) for _ in range(again)])
        truth, present = batch["points"], batch["present"].flatten()
        logits, points, voted = self.net(batch["image"])
        extent = 3 * truth.var(1).sum(1).sqrt()[:, None, None]
        distance = (cell_centres(logits) - truth.mean(1)[:, None, None]).norm(dim=-1) / (0.15 * extent).clamp(min=6)
        heat = (-0.5 * distance.square()).exp() * present[:, None, None]
        self.show(batch["image"], logits[:, None].sigmoid(), heat[:, None])
        if side > FINDER_SIZE:
            self._mine(samples, logits.detach().sigmoid() * (heat < 1e-4), points.detach())
        weight = heat * (heat > 0.2)
        weight = weight / (weight.sum((1, 2), keepdim=True) + 1e-6)
        rough = ((points - truth[:, None, None]).norm(dim=-1).mean(-1) / extent * weight).sum((1, 2)).mean()
        errors = (voted - truth).norm(dim=-1).mean(1) / extent.flatten()
        exact = (errors * present).mean() * (side == FINDER_SIZE)
        score = F.binary_cross_entropy_with_logits(logits, heat, 1 + 3 * logits.detach().sigmoid(), reduction="none")
        loss = 4 * rough + 12 * exact + 0.06 * score.sum((1, 2)).mean()
        return loss, {
            "rough": rough,
            "alarms": logits.amax((1, 2))[present == 0].gt(0).float().sum(),
            f"error{side}": errors[present > 0].median(),
        }
