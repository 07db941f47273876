"""The global discriminator. Only training uses it."""

from torch import Tensor, nn

FEATURES, WIDTH = 384, 192


class Critic(nn.Module):
    """Small heads on a frozen network's features, which learn in far fewer steps (Sauer et al. 2021)."""

    def __init__(self, layers: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            nn.Conv2d(layers * FEATURES, layers * WIDTH, 1, groups=layers),
            nn.LeakyReLU(0.2),
            nn.Conv2d(layers * WIDTH, layers * WIDTH, 3, 1, 1, groups=layers),
            nn.LeakyReLU(0.2),
        )
        self.head = nn.Conv2d(layers * WIDTH, layers, 1, groups=layers)

    def forward(self, features: Tensor) -> Tensor:
        """For features (B, H, W, layers, FEATURES), a logit per layer and place, that the picture is real."""
        return self.head(self.body(0.5 * features.flatten(3).permute(0, 3, 1, 2))).float()
