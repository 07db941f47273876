"""The networks of Lahiri et al., on aligned faces of `SIZE` pixels. Equation numbers are that paper's."""

from collections.abc import Sequence
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .blocks import Residual, conv, double, pixel_norm, residuals, zeroed

SIZE = 128
LATENT = 256
GROUP = 4  # frames that the LSTM takes together
# Lines through the usual 68 points. Each list is one channel of the structural prior.
LINES = (
    [range(17)],
    [range(17, 22), range(22, 27)],
    [range(27, 31), range(31, 36)],
    [range(36, 40), range(42, 46)],
    [(39, 40, 41, 36), (45, 46, 47, 42)],
    [(*range(48, 60), 48)],
    [range(60, 65)],
    [(64, 65, 66, 67, 60)],
)
# Each landmark's place in the mirrored face.
MIRRORED = [
    *range(16, -1, -1), *range(26, 16, -1), 27, 28, 29, 30, 35, 34, 33, 32, 31, 45, 44, 43, 42,
    47, 46, 39, 38, 37, 36, 41, 40, *range(54, 47, -1), *range(59, 54, -1), *range(64, 59, -1), 67, 66, 65,
]  # fmt: skip


def structure(points: Tensor) -> Tensor:
    """The structural prior: landmarks (B, 68, 2), in the face's pixels, drawn as lines at half its size.

    All zeros stand for no prior.
    """
    centres, maps = torch.arange(SIZE // 2, device=points.device) * 2 + 0.5, []
    for lines in LINES:
        dots = torch.cat(
            [
                F.interpolate(points[:, list(line)].mT, 4 * len(line) - 3, mode="linear", align_corners=True)
                for line in lines
            ],
            2,
        )
        across, down = ((dots[..., None] - centres).square() / -5).clamp(min=-20).exp().unbind(1)
        maps.append((down.mT @ across).tanh() * 2)
    return torch.stack(maps, -1).permute(0, 3, 1, 2)


class Stage(nn.Module):
    def __init__(self, inputs: int, width: int, depth: int) -> None:
        super().__init__()
        self.up = nn.Conv2d(inputs, width, 1)
        self.structure = conv(len(LINES), width)
        self.style = zeroed(nn.Linear(LATENT, 2 * width))
        self.blocks = residuals(width, depth)

    def forward(self, x: Tensor, z: Tensor, lines: Tensor) -> Tensor:
        x = double(self.up(x))
        x = x + self.structure(F.avg_pool2d(lines, lines.shape[-1] // x.shape[-1]))
        gamma, beta = self.style(z)[:, :, None, None].chunk(2, 1)
        return self.blocks(x * (1 + gamma) + beta)


class FaceGenerator(nn.Module):
    """G(z, c): a face from a latent in [-1, 1] and its `structure`."""

    def __init__(self, widths: Sequence[int], depths: Sequence[int]) -> None:
        super().__init__()
        self.seed = nn.Linear(LATENT, widths[0] * 16)
        self.stages = nn.ModuleList(Stage(a, b, n) for (a, b), n in zip(pairwise(widths), depths, strict=True))
        self.head = conv(widths[-1], 12)

    def forward(self, z: Tensor, lines: Tensor) -> Tensor:
        x = self.seed(z).view(len(z), 4, 4, -1).permute(0, 3, 1, 2)
        for stage in self.stages:
            x = stage(x, z, lines)
        return 0.5 + 0.25 * F.pixel_shuffle(self.head(x), 2).float()


class NoisePrior(nn.Module):
    """P: the latent of a damaged face, in one pass. Pixels in `hole` are not looked at."""

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.stem, self.structure = nn.Conv2d(4, widths[0], 4, 4), conv(len(LINES), widths[0], 2)
        self.body = nn.Sequential(*(nn.Sequential(conv(a, b, 2), Residual(b)) for a, b in pairwise(widths)))
        self.describe = nn.Linear(widths[-1] * 16, LATENT)

    def forward(self, face: Tensor, hole: Tensor, lines: Tensor) -> Tensor:
        x = self.stem(torch.cat([(face * 4 - 2) * (1 - hole), hole], 1)) + 0.5 * self.structure(lines)
        x = self.describe(pixel_norm(self.body(F.silu(x))).flatten(1)).float()
        return torch.tanh(0.5 * F.layer_norm(x, (LATENT,)))


class GroupedPrior(nn.Module):
    """The LSTM of section 4.3: latents for a group of frames, (B, W, LATENT), from each frame's own."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(LATENT + 16, width, batch_first=True, bidirectional=True)
        self.head = zeroed(nn.Linear(2 * width, 3 * LATENT))

    def forward(self, z: Tensor, holes: Tensor) -> Tensor:
        """`holes` is (B, W, SIZE, SIZE). The LSTM says how far to trust each frame, and how far to pool them."""
        hidden = self.lstm(torch.cat([2 * z, 2 * F.avg_pool2d(holes, SIZE // 4).flatten(2)], 2))[0]
        trust, own, shift = self.head(hidden).float().chunk(3, 2)
        pooled = ((2 * trust).softmax(1) * z).sum(1, keepdim=True)
        return (torch.lerp(pooled, z, (own - 1).sigmoid()) + 0.1 * shift).clamp(-1, 1)


class FaceCritic(nn.Module):
    """D(x, c): how real each patch of a face looks, given its `structure`. Near 1 is real, near 0 generated."""

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.stem = nn.Conv2d(12 + len(LINES), widths[0], 1)
        self.layers = nn.ModuleList(nn.Conv2d(a, b, 4, 2, 1) for a, b in pairwise(widths))
        self.heads = nn.ModuleList(conv(width, 1) for width in widths[2:])

    def forward(self, face: Tensor, lines: Tensor) -> list[Tensor]:
        """A map of verdicts per scale."""
        x, features = self.stem(torch.cat([F.pixel_unshuffle(face * 4 - 2, 2), 0.5 * lines], 1)), []
        for layer in self.layers:
            x = F.leaky_relu(pixel_norm(layer(x)), 0.2)
            features.append(x)
        return [0.5 + head(x).float() for head, x in zip(self.heads, features[1:], strict=True)]
