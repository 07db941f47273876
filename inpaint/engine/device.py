"""Where the networks run."""

import torch

CPU = torch.device("cpu")
_accelerated = True


def allow_accelerator(allowed: bool) -> None:
    """A ZeroGPU Space's server must leave CUDA to the workers that it forks."""
    global _accelerated
    _accelerated = allowed


def device() -> torch.device:
    """CUDA or Apple's MPS where there is one, else the CPU."""
    return (torch.accelerator.current_accelerator(check_available=True) or CPU) if _accelerated else CPU


def precision() -> torch.dtype:
    """bfloat16 where the processor has instructions for it. Emulated, it is slower than single precision."""
    if device().type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device() == CPU and torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if native else torch.float32
