"""The losses of Lahiri et al., by that paper's equation numbers. `seen` weighs the pixels that count."""

import torch
import torch.nn.functional as F
from torch import Tensor


def _mean(error: Tensor, seen: Tensor) -> Tensor:
    return (error.abs() * seen).mean((1, 2, 3)) / (seen.mean((1, 2, 3)) + 1e-3)


def contextual(output: Tensor, target: Tensor, seen: Tensor) -> Tensor:
    """Equation 3, per face."""
    return _mean(output - target, seen)


def realism(verdicts: list[Tensor], wanted: float = 1.0, region: Tensor | None = None) -> Tensor:
    """Equation 4, per face, in the least-squares form that the critic is trained in."""
    return torch.stack(
        [
            _mean(
                (v - wanted).square(),
                torch.ones_like(v) if region is None else F.adaptive_avg_pool2d(region, v.shape[-1]),
            )
            for v in verdicts
        ]
    ).mean(0)


def gradient_difference(output: Tensor, target: Tensor, seen: Tensor) -> Tensor:
    """Equation 5, per face. A step counts as far as both its pixels do."""
    error = output - target
    down = _mean(error.diff(dim=2), torch.minimum(seen[:, :, 1:], seen[:, :, :-1]))
    return down + _mean(error.diff(dim=3), torch.minimum(seen[..., 1:], seen[..., :-1]))


def subsequence(z: Tensor) -> Tensor:
    """Equation 10 for groups (B, W, LATENT), per latent dimension: the mean over pairs is twice the variance."""
    return 2 * z.var(1).mean()
