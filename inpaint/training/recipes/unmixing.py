"""The recipe for the unmixer."""

from collections import deque
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from ...nets.sdn import OPAQUE, OVERLAY
from ...nets.unmixer import corrected, undoing
from ..chance import log_uniform, one_of
from .recipe import COVERED, Figures, Recipe, dilate, per_sample


class Unmix(Recipe):
    """A batch has marks under the SDN's mask or a rough one, marks with a guess, and the SDN's false alarms."""

    network = "unmixer"
    rate, helpers, shapes = 1.2e-3, ("detector",), ((80, 24), (80, 24), (80, 24), (144, 9))
    needs, remembers = ("fonts",), ("alarms",)
    SEARCHED = 176  # side of the crops that are searched for false alarms

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.alarms: deque[Tensor] = deque(maxlen=1000)

    def guess(self, opacity: Tensor, ink: Tensor, cover: Tensor) -> tuple[Tensor, Tensor]:
        """A correction and a mask with the blur and the errors of a pass at a smaller size."""
        size, shrink = cover.shape[2:], one_of(self.rng, (1.5, 2, 2, 3, 4, 4))
        small = F.interpolate(torch.cat([opacity, ink, cover], 1), [round(s / shrink) for s in size], mode="area")
        correction, cover = undoing(small[:, :1], small[:, 1:4]), small[:, 4:]

        def field(channels: int, cells: int) -> Tensor:
            return F.interpolate(
                torch.randn(len(cover), channels, cells, cells).to(cover), cover.shape[2:], mode="bilinear"
            )

        spread = torch.tensor([log_uniform(self.rng, 0.15, 1.3) for _ in cover]).to(cover)[:, None, None, None]
        correction = correction * (1 + spread * (0.12 * field(1, 2) + 0.07 * field(1, 12)))
        error = 0.015 * field(4, 3) + F.pad(0.025 * field(1, 5).expand(-1, 3, -1, -1), (0, 0, 0, 0, 1, 0))
        outline = ((cover - COVERED) * 15 + field(1, 12)).sigmoid()
        partial = (torch.rand_like(spread) < 0.25).float()  # a smaller size misses some strokes
        correction = (correction + spread * cover * error) * (1 - partial * (4 * field(1, 4)).sigmoid())
        both = F.interpolate(torch.cat([correction, outline], 1), size, mode="bilinear")
        return both[:, :4], both[:, 4:]

    def false_alarms(self, side: int, count: int) -> Tensor:
        """Crops of clean photos that the SDN takes for marks, with its mask as a fourth channel."""
        searches = 2
        while searches > 0 or len(self.alarms) < 20:
            scenes = self.stacked([{"image": self.samples.scene(self.SEARCHED, 0.8, 3)}])["image"]
            found = self.frozen[0](scenes).sigmoid()
            if searches < -300:  # these photos raise too few alarms, so a patch stands in
                found[:, :, 60:110, 50:130] = torch.eye(3).to(found)[OVERLAY, :, None, None]
            if (found[:, [OVERLAY]] - found[:, [OPAQUE]] > 0.65).sum() > 25:
                self.alarms.append(torch.cat([scenes, found[:, [OVERLAY]]], 1))
            searches -= 1
        crops = []
        for _ in range(count):
            alarm = one_of(self.rng, self.alarms)
            spot = one_of(self.rng, (alarm[0, 3] > 0.65).nonzero().tolist())
            y, x = (spot - self.rng.integers(side // 4, side * 3 // 4, 2)).clip(0, self.SEARCHED - side)
            crop = alarm[:, :, y : y + side, x : x + side]
            crops.append(crop.flip(3) if self.rng.random() < 0.3 else crop)
        return torch.cat([crop.to(self.device) for crop in crops])

    def loss(self, side: int, count: int) -> tuple[Tensor, Figures]:
        fresh, clean = count * 5 // 8, count // 8
        batch = self.stacked([self.samples.unmix(side, index >= fresh) for index in range(count - clean)])
        image, target, cover = batch["image"], batch["target"], batch["cover"]
        opacity, ink, truth = cover * batch["opacity"], batch["ink"] * batch["opacity"], (cover > COVERED).float()

        def extended(x: Tensor, before: int = 0) -> Tensor:
            return F.pad(x, (0, 0, 0, 0, 0, 0, before, clean))

        with torch.no_grad():
            found = self.frozen[0](image[:fresh])[:, OVERLAY, None].sigmoid()
            missed = per_sample(found * truth[:fresh]) < 0.3 * per_sample(truth[:fresh])
            brushed = (missed | (torch.rand(fresh).to(found) < 0.08))[:, None, None, None]
            found = torch.where(brushed, dilate(truth[:fresh], int(log_uniform(self.rng, 1, 12))), found)
            # The SDN often sees only a part of a mark, and the unmixer must find the rest.
            gaps = F.interpolate(torch.randn(fresh, 1, 3, 3).to(found), (side, side), mode="bilinear")
            found = found * (8 * gaps + torch.where(torch.rand_like(gaps[..., :1, :1]) < 0.2, 2, 99)).sigmoid()
            guess, outline = self.guess(opacity[fresh:], ink[fresh:], cover[fresh:])
            scenes, alarms = self.false_alarms(side, clean).split(3, 1)
            image, target = (
                torch.cat([x, scenes]).contiguous(memory_format=torch.channels_last) for x in (image, target)
            )
            area = per_sample(dilate(torch.cat([truth, (alarms > 0.5).float()]), 2)) + 200
            truth, true_gain = extended(truth), extended(undoing(opacity, ink)[:, :1])
        correction, logits = self.net(image, torch.cat([found, outline, alarms]), extended(guess, fresh))
        error = corrected(image, correction) - target
        self.show(image, target + error, target)
        squared = per_sample(error.square()) / (3 * area)
        gain = (correction[:, :1] - true_gain).abs() * (extended(batch["opacity"]) < 0.9)
        outline_loss = F.binary_cross_entropy_with_logits(logits, truth, reduction="none")
        side_losses = per_sample(2 * error.abs() + 0.8 * gain + 0.8 * outline_loss) / (3 * area)
        # The logarithm follows PSNR. It would make doing nothing to clean crops count for too much.
        loss = (0.1 * (squared[:-clean] + 1e-4).log().sum() + side_losses.sum()) / count
        psnr, mask = -10 * (squared + 1e-6).log10(), (logits > 0).float()
        f1 = 2 * (mask * truth)[:fresh].sum() / (mask + truth)[:fresh].sum()
        fooled = mask[-clean:].sum() / alarms.sum()
        return loss, {"fresh": psnr[:fresh].mean(), "guessed": psnr[fresh:-clean].mean(), "f1": f1, "fooled": fooled}
