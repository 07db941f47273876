"""Muon for inner weight matrices and Adam for the rest: far fewer steps than Adam alone."""

from collections import defaultdict

import torch
from torch import nn

from ..engine.device import precision


class Muon(torch.optim.Optimizer):
    """Momentum with orthogonalised updates. Unlike torch's own, it takes convolution kernels."""

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        """The weights of a group have one shape, so that a GPU gets few, large operations."""
        for group in self.param_groups:
            weights = group["params"]
            if all(weight.grad is None for weight in weights):
                continue
            grad = torch.stack([torch.zeros_like(w) if w.grad is None else w.grad for w in weights]).flatten(2)
            momentum = self.state[weights[0]].setdefault("momentum", torch.zeros_like(grad))
            x = grad.lerp(momentum.lerp_(grad, 0.08), 0.92)
            tall = x.shape[1] > x.shape[2]
            x = x.mT if tall else x
            x = (x / (x.norm(dim=(1, 2), keepdim=True) + 1e-20)).to(precision())
            for _ in range(4):  # Newton-Schulz
                gram = x @ x.mT
                x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
            for weight, update in zip(weights, (x.mT if tall else x).reshape(-1, *weights[0].shape), strict=True):
                weight.mul_(1 - 0.1 * group["lr"]).add_(update, alpha=-0.2 * x.shape[2] ** 0.5 * group["lr"])


def optimisers(net: nn.Module) -> list[torch.optim.Optimizer]:
    """The caller sets their rate at every step."""
    matrices, others = defaultdict[torch.Size, list[nn.Parameter]](list), list[nn.Parameter]()
    for name, weight in net.named_parameters():
        inner = weight.ndim > 1 and min(weight.flatten(1).shape) >= 32 and not name.startswith(("head", "codes"))
        (matrices[weight.shape] if inner else others).append(weight)
    return [
        Muon([{"params": group} for group in matrices.values()] or [{"params": []}], {}),
        torch.optim.Adam([{"params": others}], betas=(0.9, 0.99), fused=True),
    ]
