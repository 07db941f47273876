"""Layers that several networks share."""

import functools
from typing import TypeVar

import torch
import torch.nn.functional as F
from torch import Tensor, nn

M = TypeVar("M", bound=nn.Module)


def conv(inputs: int, outputs: int, stride: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, 3, stride, 1)


def conv_bn(inputs: int, outputs: int, kernel: int = 3, dilation: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, kernel, 1, dilation * (kernel // 2), dilation, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def zeroed(layer: M) -> M:
    """`layer` with all its weights at zero, so that a residual branch starts as the identity."""
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


def double(x: Tensor) -> Tensor:
    """Nearest-neighbour x2. Compiled, the expanded view has a far cheaper backward pass."""
    if torch.compiler.is_compiling():
        return x[:, :, :, None, :, None].expand(-1, -1, -1, 2, -1, 2).flatten(4).flatten(2, 3)
    return F.interpolate(x, scale_factor=2.0, mode="nearest")


def merged(layer: nn.Module, coarse: Tensor, *skips: Tensor) -> Tensor:
    """The 1×1 convolution `layer` of `coarse`, doubled, joined to `skips`; without making that large tensor."""
    assert isinstance(layer, nn.Conv2d)
    first, *rest = layer.weight.split([x.shape[1] for x in (coarse, *skips)], 1)
    return functools.reduce(Tensor.add_, map(F.conv2d, skips, rest), double(F.conv2d(coarse, first, layer.bias)))


def pixel_norm(x: Tensor) -> Tensor:
    """Normalises each pixel over its channels, so that a tile's size never changes the result."""
    return x * torch.rsqrt(x.float().square().mean(1, keepdim=True) + 1e-5).to(x.dtype)


def spread(image: Tensor, known: Tensor) -> Tensor:
    """Carries the known colours smoothly into the rest."""
    if max(image.shape[2:]) == 1:
        return image * (known > 0)
    both = F.avg_pool2d(torch.cat([image * known, known], 1), 2, ceil_mode=True)
    below = spread(both[:, :3] / both[:, 3:].clamp(min=1e-6), (both[:, 3:] * 2).clamp(max=1))
    return torch.lerp(F.interpolate(below, image.shape[2:], mode="bilinear"), image, known)


def weighted_mean(x: Tensor, weight: Tensor) -> Tensor:
    return (x * weight).sum((2, 3), keepdim=True) / (weight.sum((2, 3), keepdim=True) + 1e-4)


def box_blur(x: Tensor, radius: int) -> Tensor:
    """The mean of the pixels within `radius`. Adding shifted views is many times faster than `avg_pool2d`."""

    def sums(x: Tensor) -> Tensor:
        padded = F.pad(x, (radius,) * 4)
        for axis in (2, 3):
            first, second, *rest = (padded.narrow(axis, start, x.shape[axis]) for start in range(2 * radius + 1))
            padded = functools.reduce(Tensor.add_, rest, first + second)
        return padded

    return sums(x) / sums(torch.ones_like(x[:1, :1]))


def fine_detail(image: Tensor) -> Tensor:
    """High-pass brightness and colour, with faint steps amplified. Photos have few fine colour steps."""
    red, green, blue = (image - box_blur(image, 2)).split(1, 1)
    steps = torch.cat([3 * (red + green + blue), 20 * (red - green), 20 * (blue - green)], 1)
    return steps * (steps.abs() + 0.25).rsqrt()


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = conv(width, width), zeroed(conv(width, width))

    def forward(self, x: Tensor) -> Tensor:
        return x + self.second(F.silu(self.first(x)))


def residuals(width: int, count: int) -> nn.Sequential:
    return nn.Sequential(*(Residual(width) for _ in range(count)))


class Attention(nn.Module):
    """Global mixing; a depthwise convolution stands in for position codes."""

    HEAD = 64

    def __init__(self, width: int) -> None:
        super().__init__()
        self.local = nn.Conv2d(width, width, 5, 1, 2, groups=width)
        self.qkv = nn.Linear(width, 3 * width)
        self.out = zeroed(nn.Linear(width, width))
        self.expand = nn.Linear(width, 3 * width)
        self.reduce = zeroed(nn.Linear(3 * width, width))

    def forward(self, x: Tensor) -> Tensor:
        batch, width, height, across = x.shape
        x = (x + self.local(pixel_norm(x))).permute(0, 2, 3, 1).reshape(batch, -1, width)
        qkv = self.qkv(F.layer_norm(x, (width,))).view(batch, -1, 3, width // self.HEAD, self.HEAD)
        q, k, v = qkv.permute(2, 0, 3, 1, 4)
        q, k = F.layer_norm(q, (self.HEAD,)).to(v.dtype), F.layer_norm(k, (self.HEAD,)).to(v.dtype)
        mixed = F.scaled_dot_product_attention(q, k, v, scale=0.2)
        x = x + self.out(mixed.transpose(1, 2).reshape(batch, -1, width))
        x = x + self.reduce(F.gelu(self.expand(F.layer_norm(x, (width,)))))
        return x.view(batch, height, across, width).permute(0, 3, 1, 2)


def attentions(width: int, count: int) -> nn.Sequential:
    return nn.Sequential(*(Attention(width) for _ in range(count)))
