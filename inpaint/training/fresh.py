"""What each network starts from when it is trained anew."""

from collections.abc import Mapping
from pathlib import Path

import safetensors.torch
import torch
from torch import nn

from ..engine import hub, weights
from ..nets.deeplab import Trunk

IMAGENET = "timm/resnet18.a1_in1k"
PARENTS = {"upscaler-sharp": "upscaler", "scratches": "detector"}


def _inherit(net: nn.Module, tensors: Mapping[str, torch.Tensor]) -> None:
    """A layer with fewer outputs takes the first ones."""
    own = net.state_dict()
    net.load_state_dict({key: tensors[key][: len(value)] if value.ndim else value for key, value in own.items()})


def fresh(name: str, folder: Path) -> nn.Module:
    """A copy of its parent in `folder`, or random weights around an ImageNet trunk."""
    net = weights.untrained(name, str(folder))
    if name in PARENTS:
        _inherit(net, weights.load(PARENTS[name], str(folder)).state_dict())
    elif isinstance(trunk := getattr(net, "trunk", None), Trunk):
        _inherit(trunk, safetensors.torch.load_file(hub.download(IMAGENET, "model.safetensors", None)))
    return net
