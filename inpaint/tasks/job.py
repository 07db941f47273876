"""What every task is given, and what it gives back."""

import functools
from dataclasses import dataclass, field

import numpy as np

from ..engine.progress import Progress
from ..engine.regions import transparent

UNCHANGED = "nothing found, so the photo is unchanged"


def mask_margin(shape: tuple[int, ...]) -> int:
    """By how many pixels a user's mask is widened."""
    return int(np.clip(max(shape) / 300, 2, 12))


@dataclass
class Job:
    photo: np.ndarray  # RGB, uint8 or uint16; not to be written to
    alpha: np.ndarray | None
    mask: np.ndarray | None
    progress: Progress = Progress()

    @functools.cached_property
    def void(self) -> np.ndarray | None:
        return transparent(self.alpha)

    @property
    def margin(self) -> int:
        return mask_margin(self.photo.shape)

    def leaves_nothing(self, hole: np.ndarray) -> bool:
        return bool((hole if self.void is None else hole | self.void).all())


@dataclass
class Outcome:
    photo: np.ndarray
    alpha: np.ndarray | None
    damage: np.ndarray  # before any widening, at the input's size
    summary: str
    redrawn: bool = False  # every pixel is new, and not only those around the damage
    landmarks: list[np.ndarray] = field(default_factory=list)


def share_of(damage: np.ndarray) -> str:
    share = damage.mean()
    return f"{f'{share:.1%}' if share >= 0.001 else 'under 0.1%'} of the photo"
