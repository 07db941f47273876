"""Runs the networks on arrays of any size."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..nets import STRIDE
from .device import device
from .regions import resized
from .tuned import network


def tensor(pixels: np.ndarray, multiple: int = STRIDE) -> Tensor:
    """A batch of one, its edges repeated up to a size that the networks take."""
    image = torch.from_numpy(np.array(np.atleast_3d(pixels), np.float32, order="C")).to(device())
    padding = (0, -pixels.shape[1] % multiple, 0, -pixels.shape[0] % multiple)
    return F.pad(image[None].permute(0, 3, 1, 2), padding, "replicate")


def array(batch: Tensor, shape: tuple[int, ...]) -> np.ndarray:
    """The reverse of `tensor`."""
    return batch[0, :, : shape[0], : shape[1]].permute(1, 2, 0).contiguous().cpu().numpy()


@torch.inference_mode()
def detector(name: str, image: np.ndarray) -> np.ndarray:
    """The probabilities of the SDN `name`, (H, W, channels)."""
    return array(network(name)(tensor(image)).sigmoid(), image.shape)


@torch.inference_mode()
def layout(image: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """The LPN's class probabilities, for cells of 8×8 pixels."""
    chances = network("layout")(tensor(image), tensor(hole)).softmax(1)
    return array(chances, image[::8, ::8].shape)


@torch.inference_mode()
def filler(image: np.ndarray, hole: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """`image` with `hole` filled by the SIN. `chances` is a `layout`, made at any size."""
    pixels, damage = tensor(image), tensor(hole)
    guide = tensor(resized(chances, image[::8, ::8].shape), STRIDE // 8)
    filled = network("filler")(pixels, damage, guide)
    return array(torch.where(damage > 0.5, filled.clamp(0, 1), pixels), image.shape)


@torch.inference_mode()
def unmixer(image: np.ndarray, damage: np.ndarray, guess: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A correction (H, W, 4), and the chance (H, W) that each pixel is under the mark."""
    correction, logits = network("unmixer")(tensor(image), tensor(damage), tensor(guess))
    return array(correction, image.shape), array(logits.sigmoid(), image.shape)[..., 0]
