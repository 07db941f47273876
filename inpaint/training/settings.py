"""What a training run is given. The command line reads this without importing torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    recipe: str
    photos: Path
    out: Path = Path("my-weights")
    fonts: Path | None = None
    faces: Path | None = None
    minutes: float = 30
    steps: int | None = None  # takes the place of `minutes`
    rate: float = 1.0
    decay: float = 0.7
    seed: int = 0
    workers: int = 0
    eager: bool = False
    restart: bool = False
    fresh: bool = False
    without: Sequence[str] = ()
