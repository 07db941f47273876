"""Where the networks run."""

import functools

import torch


@functools.cache
def device() -> torch.device:
    """CUDA or Apple's MPS where there is one, else the CPU."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
