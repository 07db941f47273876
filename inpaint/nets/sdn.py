"""Semantic-discontinuity detection network: where the damage is."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .blocks import Residual, conv, conv_bn, double, fine_detail, zeroed
from .deeplab import DeepLab

# Output channels: anything laid over the photo; text and logos alone; damage that hides the photo.
OVERLAY, MARK, OPAQUE = range(3)


class SDN(DeepLab):
    def __init__(self, outputs: int) -> None:
        super().__init__()
        self.fuse4 = nn.Sequential(conv_bn(self.WIDTH + 64, 48, 1), conv_bn(48, 48))
        self.detail = nn.Sequential(*conv_bn(24, 32), Residual(32))
        self.inject = zeroed(nn.Conv2d(32, 64, 1))
        self.fuse2 = nn.Sequential(conv_bn(48 + 64 + 32, 32, 1), conv_bn(32, 32))
        self.head = conv(32, 4 * outputs)

    def forward(self, image: Tensor) -> Tensor:
        """A logit per pixel and output channel."""
        detail = self.detail(F.pixel_unshuffle(torch.cat([image * 2 - 1, fine_detail(image)], 1), 2))
        s2, s4, x = self.features(image, 2 * self.inject(detail))
        x = self.fuse4(torch.cat([double(x), s4], 1))
        x = self.fuse2(torch.cat([double(x), s2, detail], 1))
        return F.pixel_shuffle(self.head(x), 2).float()
