"""The DeepLabV3+-style encoder under the SDN and the LPN."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .blocks import conv_bn, double


class BasicBlock(nn.Module):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        stride = width // inputs
        self.conv1, self.bn1 = nn.Conv2d(inputs, width, 3, stride, 1, bias=False), nn.BatchNorm2d(width)
        self.conv2, self.bn2 = nn.Conv2d(width, width, 3, 1, 1, bias=False), nn.BatchNorm2d(width)
        shortcut = [nn.Conv2d(inputs, width, 1, stride, bias=False), nn.BatchNorm2d(width)]
        self.downsample = nn.Sequential(*(shortcut if stride > 1 else []))

    def forward(self, x: Tensor) -> Tensor:
        return (self.bn2(self.conv2(self.bn1(self.conv1(x)).relu_())) + self.downsample(x)).relu_()


class Trunk(nn.Module):
    """ResNet-18 through its third stage: features at strides 2, 4, 8 and 16.

    Written out, under the usual tensor names, to spare users torchvision's install and import.
    """

    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64)
        self.layer1 = nn.Sequential(BasicBlock(64, 64), BasicBlock(64, 64))
        self.layer2 = nn.Sequential(BasicBlock(64, 128), BasicBlock(128, 128))
        self.layer3 = nn.Sequential(BasicBlock(128, 256), BasicBlock(256, 256))

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        s2 = self.bn1(self.conv1((image - 0.45) / 0.225)).relu_()
        s4 = self.layer1(F.max_pool2d(s2, 3, 2, 1))
        s8 = self.layer2(s4)
        return s2, s4, s8, self.layer3(s8)


class DeepLab(nn.Module):
    WIDTH = 96

    def __init__(self) -> None:
        super().__init__()
        self.trunk = Trunk()
        self.atrous = nn.ModuleList(conv_bn(256, 48, 3, rate) for rate in (1, 2, 4, 7))
        self.context = conv_bn(256 + 4 * 48, 128, 1)
        self.fuse8 = conv_bn(128 + 128, self.WIDTH)

    def features(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The trunk's features at strides 2 and 4, and features with wide context at stride 8."""
        s2, s4, s8, s16 = self.trunk(image)
        context = self.context(torch.cat([s16, *(branch(s16) for branch in self.atrous)], 1))
        return s2, s4, self.fuse8(torch.cat([double(context), s8], 1))
