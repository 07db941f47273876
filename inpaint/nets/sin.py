"""Self-prior guided inpainting network: fills holes, given the soft mask and the layout."""

from collections.abc import Sequence
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .blocks import Residual, attentions, conv, double, pixel_norm, residuals, spread, zeroed

CODE_WIDTH = 64


class SPConv(nn.Module):
    """Soft-partial convolution (equation 4): each pixel counts in proportion to its weight."""

    FLOOR = 0.05

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.stride = stride
        self.conv = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, x: Tensor, weight: Tensor) -> Tensor:
        share = F.avg_pool2d(weight, 3, self.stride, 1, count_include_pad=False)
        y = self.conv(x * weight.to(x.dtype))
        return y / share.clamp(min=self.FLOOR).to(y.dtype) + self.bias.to(y.dtype)[:, None, None]


class SemanticCodes(nn.Module):
    """Eight-layer mapping to one latent code per layout class; noise is added in training only."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.classes = nn.Parameter(torch.randn(classes, CODE_WIDTH))
        self.layers = nn.ModuleList(nn.Linear(CODE_WIDTH, CODE_WIDTH) for _ in range(8))

    def forward(self, layout: Tensor) -> Tensor:
        codes = self.classes + 0.2 * torch.randn_like(self.classes[0]) if self.training else self.classes
        for layer in self.layers:
            codes = codes + 0.25 * layer(F.silu(codes))
        return F.conv2d(layout, codes.T[:, :, None, None])


class SSEU(nn.Module):
    """Semantic structure embedding unit: the layout's codes restyle features inside the hole."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.affine = nn.Conv2d(CODE_WIDTH, 2 * width, 1)
        self.hole_conv = zeroed(SPConv(width, width))

    def forward(self, x: Tensor, codes: Tensor, clean: Tensor) -> Tensor:
        gamma, beta = self.affine(codes).chunk(2, 1)
        return self.hole_conv(F.silu(pixel_norm(x) * (1 + gamma) + beta), 1 - clean)


class SRB(nn.Module):
    """Decoder stage: a U-Net skip branch plus, where it has one, the SSEU branch."""

    def __init__(self, inputs: int, width: int, semantic: bool) -> None:
        super().__init__()
        self.up = nn.Conv2d(inputs, width, 1)
        self.fuse = nn.Conv2d(2 * width, width, 1)
        self.sseu = SSEU(width) if semantic else None
        self.blocks = residuals(width, 2 if semantic else 1)

    def forward(self, x: Tensor, skip: Tensor, codes: Tensor, clean: Tensor) -> Tensor:
        x = double(self.up(x))
        y = self.fuse(torch.cat([x, skip], 1))
        if self.sseu is not None:
            y = y + self.sseu(x, codes if codes.shape[2:] == x.shape[2:] else double(codes), clean)
        return self.blocks(y)


class SIN(nn.Module):
    def __init__(self, widths: Sequence[int], depth: int, classes: int) -> None:
        super().__init__()
        w2, w4, w8, w16 = widths
        self.stem = nn.Sequential(conv(4 * 4, w2), Residual(w2))
        self.down = nn.ModuleList(SPConv(a, b, 2) for a, b in pairwise(widths))
        self.encode = nn.ModuleList([Residual(w4), Residual(w8), attentions(w16, depth)])
        self.codes = SemanticCodes(classes)
        self.hint = nn.Conv2d(CODE_WIDTH, w16, 2, 2)
        self.decode = nn.ModuleList([SRB(w16, w8, True), SRB(w8, w4, True), SRB(w4, w2, False)])
        self.head = zeroed(conv(w2, 3 * 4))

    def forward(self, image: Tensor, damage: Tensor, layout: Tensor) -> Tensor:
        """The filled image. `damage` is the soft mask; `layout` is class probabilities at stride 8.

        Pixels with damage over one half are erased first, so that their colour cannot bleed in.
        """
        erased = (damage > 0.5).to(image.dtype)
        seen = spread(image * 2 - 1, 1 - erased)
        codes = self.codes(layout)
        x = self.stem(F.pixel_unshuffle(torch.cat([2 * seen, damage], 1), 2))
        clean = F.max_pool2d(1 - damage, 2)
        skips = []
        for level, (down, encode) in enumerate(zip(self.down, self.encode, strict=True)):
            skips.append((x, clean))
            x = down(x, clean.clamp(min=SPConv.FLOOR))
            clean = F.max_pool2d(clean, 3, 2, 1)
            x = encode(x + 0.25 * self.hint(codes) if level == 2 else x)
        for stage, (skip, clean) in zip(self.decode, reversed(skips), strict=True):
            x = stage(x, skip, codes, clean)
        y = F.pixel_shuffle(self.head(x), 2).float() * 0.25
        return (seen + y + 1) / 2
