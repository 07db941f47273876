"""Ways to compare a result with its target."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from transformers import AutoModel

from ..nets.blocks import box_blur

PATCH = 14


def luma(image: Tensor) -> Tensor:
    return 0.299 * image[:, :1] + 0.587 * image[:, 1:2] + 0.114 * image[:, 2:]


def faithfulness(output: Tensor, target: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
    """Each sample's root mean square error, with brightness counting for more than colour."""
    error = output - target
    squared = (0.7 * luma(error).square() + 0.3 * error.square()).mean((1, 2, 3))
    return 10 * (squared + 1e-5).sqrt().mean(), {"psnr": -10 * torch.log10(squared + 1e-5).mean()}


def fine(image: Tensor) -> Tensor:
    return image - box_blur(image, 2)


def gridding(output: Tensor, plain: Tensor) -> Tensor:
    """What `output` adds to `plain` that repeats at a network's strides. A perceptual loss takes it for texture."""
    error = fine(output - plain)
    each, shared = F.pixel_unshuffle(error, 4).mean((2, 3)), F.pixel_unshuffle(error, 16).mean((0, 2, 3))
    return (each.square().mean(1) + 1e-9).sqrt().mean() + (shared.square().mean() + 1e-9).sqrt()


def pull(loss: Tensor, output: Tensor, reach: Tensor | int = 1) -> Tensor:
    """The direction in which `loss` pulls each picture, within `reach`. At one length, losses compare as they are."""
    gradient = torch.autograd.grad(loss, output, retain_graph=True)[0] * reach
    return gradient / (gradient.square().sum((1, 2, 3), keepdim=True).sqrt() + 1e-12)


def windows(region: Tensor, side: int) -> Callable[[Tensor], Tensor]:
    """Cuts a random window on each sample's `region` from a batch: cheap to judge, and on no one pixel grid."""
    size = region.shape[3]
    spots = torch.multinomial(region.flatten(1) + 1e-6, 1)
    corners = torch.cat([spots // size, spots % size], 1) - side // 2
    corners = corners.clamp(8, size - side - 8) + torch.randint_like(corners, -8, 9)
    boxes = [np.s_[i, :, y : y + side, x : x + side] for i, (y, x) in enumerate(corners.tolist())]
    return lambda batch: torch.stack([batch[box] for box in boxes]).contiguous(memory_format=torch.channels_last)


def structure_distance(features: Callable[[Tensor], list[Tensor]], output: Tensor, target: Tensor) -> Tensor:
    """Equation 10 of Wang et al., with each layer relative to its mean."""
    with torch.no_grad():
        wanted = features(target)
    pairs = zip(features(output), wanted, strict=True)
    return torch.stack([(a - b).float().abs().mean() / b.float().mean() for a, b in pairs]).mean()


def dino(device: torch.device) -> Any:
    """DINOv2 (Oquab et al. 2023), frozen."""
    net = AutoModel.from_pretrained("facebook/dinov2-small", dtype=torch.bfloat16)
    return net.eval().requires_grad_(False).to(device)


class Likeness:
    """A perceptual loss, in the features of DINOv2."""

    LAYERS = (2, 6, 9, 12)

    def __init__(self, device: torch.device) -> None:
        self.net = dino(device)

    def _features(self, image: Tensor) -> Tensor:
        states = self.net(((image - 0.45) / 0.225).bfloat16(), output_hidden_states=True).hidden_states
        return self.net.layernorm(torch.stack([states[layer][:, 1:] for layer in self.LAYERS])).float()

    def __call__(self, output: Tensor, target: Tensor) -> Tensor:
        """The mean cosine distance between patches, at each of `LAYERS`."""
        with torch.no_grad():
            wanted = self._features(target)
        output = output.clone()
        # A few pixels get huge gradients, which would drown the rest.
        if output.requires_grad:
            output.register_hook(lambda grad: grad.clamp(-4 * grad.abs().mean(), 4 * grad.abs().mean()))
        return 1 - torch.cosine_similarity(self._features(output), wanted, -1).mean((1, 2))
