"""Runs the networks on arrays of any size."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..nets import STRIDE
from .device import device
from .weights import network


def _tensor(array: np.ndarray) -> Tensor:
    """A batch of one, its edges repeated up to a size that the networks take."""
    tensor = torch.from_numpy(np.ascontiguousarray(np.atleast_3d(array), np.float32)).to(device())
    padding = (0, -array.shape[1] % STRIDE, 0, -array.shape[0] % STRIDE)
    return F.pad(tensor[None].permute(0, 3, 1, 2), padding, "replicate")


def _array(tensor: Tensor, like: np.ndarray) -> np.ndarray:
    return tensor[0, :, : like.shape[0], : like.shape[1]].permute(1, 2, 0).contiguous().cpu().numpy()


@torch.inference_mode()
def detector(image: np.ndarray) -> np.ndarray:
    """The SDN's probabilities, (H, W, 3)."""
    return _array(network("detector")(_tensor(image)).sigmoid(), image)


@torch.inference_mode()
def layout(image: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """The LPN's class probabilities, for cells of 8×8 pixels."""
    chances = network("layout")(_tensor(image), _tensor(hole)).softmax(1)
    return _array(chances, image[::8, ::8])


@torch.inference_mode()
def filler(image: np.ndarray, hole: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`image` with `hole` filled by the SIN, and the `layout` that guided it."""
    pixels, damage = _tensor(image), _tensor(hole)
    chances = network("layout")(pixels, damage).softmax(1)
    filled = network("filler")(pixels, damage, chances)
    return _array(torch.where(damage > 0.5, filled.clamp(0, 1), pixels), image), _array(chances, image[::8, ::8])


@torch.inference_mode()
def unmixer(image: np.ndarray, damage: np.ndarray, guess: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A correction (H, W, 4), and the chance (H, W) that each pixel is under the mark."""
    correction, logits = network("unmixer")(_tensor(image), _tensor(damage), _tensor(guess))
    return _array(correction, image), _array(logits.sigmoid(), image)[..., 0]
