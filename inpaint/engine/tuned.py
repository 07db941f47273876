"""Networks made ready to run fast: batch norm folded away, and in half precision where that is quicker."""

import copy
import functools
from itertools import pairwise
from typing import Any

import torch
from torch import nn
from torch.nn.utils import fuse_conv_bn_eval

from .device import device, precision
from .weights import load_all


def _folded(net: nn.Module) -> nn.Module:
    """In our networks, a batch norm is registered straight after its convolution."""
    net = copy.deepcopy(net)
    for parent in list(net.modules()):
        for (name, layer), (next_name, norm) in pairwise(list(parent.named_children())):
            if isinstance(layer, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                parent.add_module(name, fuse_conv_bn_eval(layer, norm))
                parent.add_module(next_name, nn.Identity())
    return net


class Tuned(nn.Module):
    """Takes and gives single precision. The networks were trained in this same mixed precision."""

    def __init__(self, net: nn.Module) -> None:
        super().__init__()
        self.net, self.dtype = _folded(net).to(device()), precision()
        for layer in self.net.modules():
            if isinstance(layer, nn.Conv2d):
                layer.to(self.dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, *inputs: torch.Tensor) -> Any:
        with torch.autocast(inputs[0].device.type, torch.bfloat16, self.dtype == torch.bfloat16):
            outputs = self.net(*inputs)
        return tuple(output.float() for output in outputs) if isinstance(outputs, tuple) else outputs.float()


@functools.cache
def _tuned(net: nn.Module, _: torch.device) -> Tuned:
    return Tuned(net)


def network(name: str) -> Tuned:
    return _tuned(load_all()[name], device())
