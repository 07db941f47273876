"""The processes that `torchrun` started, or this one alone."""

import contextlib
import os
from collections.abc import Iterator

import torch
import torch.distributed as dist
from torch import Tensor, nn

from ..engine.device import device


class Team:
    """Gradients are averaged by hand: recipes run several networks several times a step, which DDP does not allow."""

    def __init__(self) -> None:
        self.size, self.rank = int(os.environ.get("WORLD_SIZE", 1)), int(os.environ.get("RANK", 0))
        self.local_rank = int(os.environ.get("LOCAL_RANK", 0))

    @contextlib.contextmanager
    def joined(self) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            if self.size > 1:
                if device().type == "cuda":
                    torch.cuda.set_device(self.local_rank)
                dist.init_process_group(dist.get_default_backend_for_device(device()))
                stack.callback(dist.destroy_process_group)
            yield

    def greatest(self, *values: float) -> list[float]:
        """Each value's maximum over the team. It also waits for all to get here."""
        shared = torch.tensor(values, device=device())
        if self.size > 1:
            dist.all_reduce(shared, dist.ReduceOp.MAX)
        return shared.tolist()

    def average_gradients(self, net: nn.Module) -> None:
        if self.size > 1:
            gradients: list[Tensor] = [weight.grad for weight in net.parameters() if weight.grad is not None]
            dist.all_reduce(flat := torch.cat([gradient.flatten() for gradient in gradients]))
            for gradient, total in zip(gradients, flat.split([g.numel() for g in gradients]), strict=True):
                gradient.copy_(total.view(gradient.shape) / self.size)
