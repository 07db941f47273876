"""The recipe for the unmixer."""

import torch
import torch.nn.functional as F
from torch import Tensor

from ...nets.sdn import OVERLAY
from ...nets.unmixer import corrected, undoing
from ..chance import log_uniform, one_of
from ..samples import Samples
from .recipe import COVERED, Figures, Recipe, dilate, per_sample


class Unmix(Recipe):
    """A batch has marks under the SDN's mask or a rough one, marks with a guess, and the SDN's false alarms."""

    network = "unmixer"
    rate, helpers, shapes = 1.2e-3, ("detector",), ((80, 24), (80, 24), (80, 24), (144, 9))
    needs, large = ("fonts",), (176, 48)
    SEARCHED = 3  # clean crops for each false alarm

    def guess(self, opacity: Tensor, ink: Tensor, cover: Tensor) -> tuple[Tensor, Tensor]:
        """A correction and a mask with the blur and the errors of a pass at a smaller size."""
        size, shrink = cover.shape[2:], one_of(self.rng, (1.5, 2, 2, 3, 4, 4))
        small = F.interpolate(torch.cat([opacity, ink, cover], 1), [round(s / shrink) for s in size], mode="area")
        correction, cover = undoing(small[:, :1], small[:, 1:4]), small[:, 4:]

        def field(channels: int, cells: int) -> Tensor:
            return F.interpolate(
                cover.new_empty(len(cover), channels, cells, cells).normal_(), cover.shape[2:], mode="bilinear"
            )

        spread = cover.new_empty(len(cover), 1, 1, 1).uniform_(-1.9, 0.26).exp()
        correction = correction * (1 + spread * (0.12 * field(1, 2) + 0.07 * field(1, 12)))
        error = 0.015 * field(4, 3) + F.pad(0.025 * field(1, 5).expand(-1, 3, -1, -1), (0, 0, 0, 0, 1, 0))
        outline = ((cover - COVERED) * 15 + field(1, 12)).sigmoid()
        partial = (torch.rand_like(spread) < 0.25).float()  # a smaller size misses some strokes
        correction = (correction + spread * cover * error) * (1 - partial * (4 * field(1, 4)).sigmoid())
        both = F.interpolate(torch.cat([correction, outline], 1), size, mode="bilinear")
        return both[:, :4], both[:, 4:]

    @staticmethod
    def false_alarms(scenes: Tensor, logits: Tensor, count: int) -> tuple[Tensor, Tensor]:
        """The clean crops that the SDN takes most for marks, and its masks as a higher sensitivity would give them."""
        logits = logits[:, OVERLAY, None]
        level = logits.flatten(1).topk(logits[0].numel() // 80).values[:, -1]
        level, worst = level.topk(count)
        return scenes[worst], (logits[worst] + (0.5 - level).clamp(min=0).view(-1, 1, 1, 1)).sigmoid()

    def loss(self, side: int, count: int) -> tuple[Tensor, Figures]:
        fresh, clean = count * 5 // 8, count // 8
        batch = self.drawn(Samples.unmix, [(side, index >= fresh) for index in range(count - clean)])
        scenes = self.drawn(Samples.clean, [(side,)] * self.SEARCHED * clean)["image"]
        image, target, cover = batch["image"], batch["target"], batch["cover"]
        opacity, ink, truth = cover * batch["opacity"], batch["ink"] * batch["opacity"], (cover > COVERED).float()

        def extended(x: Tensor, before: int = 0) -> Tensor:
            return F.pad(x, (0, 0, 0, 0, 0, 0, before, clean))

        with torch.no_grad():
            seen = self.frozen[0](torch.cat([image[:fresh], scenes]))
            found = seen[:fresh, OVERLAY, None].sigmoid()
            missed = per_sample(found * truth[:fresh]) < 0.3 * per_sample(truth[:fresh])
            brushed = (missed | (found.new_empty(fresh).uniform_() < 0.08))[:, None, None, None]
            found = torch.where(brushed, dilate(truth[:fresh], int(log_uniform(self.rng, 1, 12))), found)
            # The SDN often sees only a part of a mark, and the unmixer must find the rest.
            gaps = F.interpolate(found.new_empty(fresh, 1, 3, 3).normal_(), (side, side), mode="bilinear")
            found = found * (8 * gaps + torch.where(torch.rand_like(gaps[..., :1, :1]) < 0.2, 2, 99)).sigmoid()
            guess, outline = self.guess(opacity[fresh:], ink[fresh:], cover[fresh:])
            scenes, alarms = self.false_alarms(scenes, seen[fresh:], clean)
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
