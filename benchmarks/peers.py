"""The peers' bare networks, in single precision as their makers run them. Time does not depend on their weights."""

from collections.abc import Callable

import torch
from spandrel.architectures.Compact import Compact
from spandrel.architectures.LaMa import LaMa

from inpaint.engine.device import device

LAMA_SIDE = 512


def forward(peer: str, size: tuple[int, int]) -> Callable[[], object]:
    """Big-LaMa on one crop, whatever the photo's `size`, or Real-ESRGAN's compact general model on all of it."""
    if peer == "lama":
        net, shapes = LaMa(in_nc=4), [(1, channels, LAMA_SIDE, LAMA_SIDE) for channels in (3, 1)]
    else:
        net, shapes = Compact(num_feat=64, num_conv=32, upscale=4), [(1, 3, size[1], size[0])]
    net, inputs = net.eval().to(device()), [torch.rand(shape, device=device()) for shape in shapes]
    return torch.inference_mode()(lambda: net(*inputs).cpu())
