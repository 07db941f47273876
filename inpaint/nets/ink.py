"""A mark is mostly one colour at one opacity. Fitting those in closed form spares the unmixer learning to."""

import torch
import torch.nn.functional as F
from torch import Tensor

from .blocks import box_blur, spread, weighted_mean

CUES = 11
MOST_GAIN = 2.5  # as a logarithm


def _dot(a: Tensor, b: Tensor) -> Tensor:
    return (a * b).sum(1, keepdim=True)


def _whitened(values: list[Tensor], samples: Tensor, weight: Tensor) -> list[Tensor]:
    """`values` in a colour space where `samples` are uncorrelated and of unit variance (Gram-Schmidt)."""
    channels = [list(x.split(1, 1)) for x in (samples, *values)]
    for i in range(3):
        scale = (weighted_mean(channels[0][i].square(), weight) + 2e-5).rsqrt()
        for x in channels:
            x[i] = x[i] * scale
        for j in range(i + 1, 3):
            shared = weighted_mean(channels[0][i] * channels[0][j], weight)
            for x in channels:
                x[j] = x[j] - shared * x[i]
    return [torch.cat(x, 1) for x in channels[1:]]


def fit_ink(image: Tensor, damage: Tensor, guess: Tensor) -> tuple[Tensor, Tensor]:
    """The mark's colour, (B, 3, 1, 1), and `CUES` maps that follow from it, such as each pixel's opacity."""
    known = (1 - F.max_pool2d(damage, 3, 1, 1)).square()
    behind = box_blur(spread(image, known), 1)
    step = image - behind
    # step = opacity * (ink - behind), by regression near the mark's edges, where `behind` is best.
    weight = damage.square() * (0.03 + box_blur(known, 3))
    mean_step, mean_behind = weighted_mean(step, weight), weighted_mean(behind, weight)
    varying = behind - mean_behind
    opacity = (0.002 - weighted_mean(_dot(step, varying), weight)) / (
        0.004 + weighted_mean(_dot(varying, varying), weight)
    )
    room = torch.where(mean_step > 0, 1 - mean_behind, mean_behind) + 0.01  # the ink must be a real colour
    opacity = torch.maximum(opacity.clamp(0.15, 0.9), (mean_step.abs() / room).amax(1, keepdim=True))
    # A guess has seen more of the mark, and outweighs the fit.
    lifted = weighted_mean(guess[:, :1].clamp(0, MOST_GAIN).expm1(), damage)
    fitted = mean_behind + mean_step / opacity
    ink = ((0.5 * lifted - weighted_mean(guess[:, 1:], damage) + 0.05 * fitted) / (lifted + 0.05)).clamp(0, 1)
    towards = ink - behind
    texture = image - box_blur(image, 2)
    white_step, white_towards = _whitened([step, towards], texture, box_blur(known, 2).pow(4))
    contrast = _dot(white_towards, white_towards)
    plain = _dot(step, towards) / (_dot(towards, towards) + 0.01)
    white = _dot(white_step, white_towards) / (contrast + 4)
    unexplained = (step - plain * towards).abs().sum(1, keepdim=True)
    cues = [3 * plain.clamp(-0.5, 1), 3 * white.clamp(-0.5, 1), 0.3 * contrast.log1p() - 1, 5 * unexplained]
    return ink, torch.cat([*cues, (4 * opacity - 2).expand_as(plain), 2 * (ink - image), 4 * step], 1)
