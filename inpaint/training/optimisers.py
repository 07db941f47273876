"""Muon for inner weight matrices and Adam for the rest: far fewer steps than Adam alone."""

import torch
from torch import nn


class Muon(torch.optim.Optimizer):
    """Momentum with orthogonalised updates. Unlike torch's own, it takes convolution kernels."""

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in (weight for weight in group["params"] if weight.grad is not None):
                grad = weight.grad.flatten(1)
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(grad))
                x = grad.lerp(momentum.lerp_(grad, 0.08), 0.92)
                tall = x.shape[0] > x.shape[1]
                x = x.T if tall else x
                x = (x / (x.norm() + 1e-20)).bfloat16()
                for _ in range(4):  # Newton-Schulz
                    gram = x @ x.T
                    x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
                update = (x.T if tall else x).reshape(weight.shape)
                weight.mul_(1 - 0.1 * group["lr"]).add_(update, alpha=-0.2 * x.shape[1] ** 0.5 * group["lr"])


def optimisers(net: nn.Module) -> list[torch.optim.Optimizer]:
    """The caller sets their rate at every step."""
    matrices, others = list[nn.Parameter](), list[nn.Parameter]()
    for name, weight in net.named_parameters():
        inner = weight.ndim > 1 and min(weight.flatten(1).shape) >= 32 and not name.startswith(("head", "codes"))
        (matrices if inner else others).append(weight)
    return [Muon(matrices, {}), torch.optim.Adam([{"params": others}], betas=(0.9, 0.99), fused=True)]
