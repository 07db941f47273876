"""Ways to compare a result with its target."""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from transformers import AutoModel

from ..engine.device import precision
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
    lines = corners[..., None] + torch.arange(side, device=region.device)
    places = (lines[:, 0, :, None] * size + lines[:, 1, None]).view(len(region), -1, 1)

    def cut(batch: Tensor) -> Tensor:
        pixels = batch.flatten(2).mT.gather(1, places.expand(-1, -1, batch.shape[1]))
        return pixels.unflatten(1, (side, side)).permute(0, 3, 1, 2)

    return cut


def structure_distance(features: Callable[[Tensor], list[Tensor]], output: Tensor, target: Tensor) -> Tensor:
    """Equation 10 of Wang et al., with each layer relative to its mean."""
    with torch.no_grad():
        wanted = features(target)
    pairs = zip(features(output), wanted, strict=True)
    return torch.stack([(a - b).float().abs().mean() / b.float().mean() for a, b in pairs]).mean()


def dino(device: torch.device) -> Any:
    """DINOv2 (Oquab et al. 2023), frozen."""
    net = AutoModel.from_pretrained("facebook/dinov2-small", dtype=precision())
    return net.eval().requires_grad_(False).to(device)


def _tamed(gradient: Tensor) -> Tensor:
    limit = 5 * gradient.abs().mean((1, 2, 3), keepdim=True)
    return gradient.clamp(-limit, limit)


class Likeness:
    """A perceptual loss, in the features of DINOv2."""

    LAYERS = (2, 6, 9, 12)

    def __init__(self, device: torch.device) -> None:
        self.net = dino(device)

    def features(self, image: Tensor) -> Tensor:
        """(B, H, W, layers, channels), for the patches of a square picture."""
        image = (image - 0.45) / 0.225
        if image.requires_grad:  # a few pixels get huge gradients, which would drown the rest
            image.register_hook(_tamed)
        states = self.net(image.to(self.net.dtype), output_hidden_states=True).hidden_states
        tokens = self.net.layernorm(torch.stack([states[layer][:, 1:] for layer in self.LAYERS], 2))
        return tokens.unflatten(1, (image.shape[2] // PATCH, -1))

    @staticmethod
    def distances(ours: Tensor, wanted: Tensor) -> Tensor:
        """The mean cosine distance between two sets of `features`, at each of `LAYERS`."""
        return 1 - torch.cosine_similarity(ours.float(), wanted.float(), -1).mean((0, 1, 2))
