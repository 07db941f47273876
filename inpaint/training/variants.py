"""Scores the variants M1 to M6 of Lahiri et al., and the iterative search of Yeh et al., on synthetic sequences.

A sequence is one aligned face under changing holes. The generator's output is pasted in as it is (equation 7),
with none of the borrowing and blending of the `faces` task.
"""

import argparse
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ..engine import run, weights
from ..engine.device import device
from ..engine.faces.find import looked_at
from ..engine.regions import floats
from ..engine.video.frame import Frame
from ..nets.face import GROUP, LATENT, structure
from .evaluate import consistency, psnr
from .face_losses import contextual, realism
from .portraits import Portraits


@dataclass(frozen=True)
class Variant:
    landmarks_every: int  # frames; 0 for no structural prior
    lstm: str = ""
    searches: bool = False


VARIANTS = {
    "search": Variant(1, searches=True),
    "M1": Variant(0),
    "M2": Variant(0, "face-lstm-free"),
    "M3": Variant(1),
    "M4": Variant(1, "face-lstm-free"),
    "M5": Variant(1, "face-lstm"),
    "M6": Variant(3, "face-lstm"),
}


class Inpainter:
    def __init__(self, steps: int) -> None:
        names = "face-generator", "face-prior", "face-critic", "face-lstm", "face-lstm-free"
        self.nets, self.steps = (
            {name: weights.load(name, weights.chosen_source()).to(device()) for name in names},
            steps,
        )

    def _searched(self, faces: Tensor, holes: Tensor, lines: Tensor) -> Tensor:
        """Equation 2, from a random start."""
        z = (2 * torch.rand(len(faces), LATENT, device=faces.device) - 1).requires_grad_()
        optimiser = torch.optim.Adam([z], 0.03)
        for _ in range(self.steps):
            output = self.nets["face-generator"](z, lines)
            loss = contextual(output, faces, 1 - holes) + 0.005 * realism(self.nets["face-critic"](output, lines))
            optimiser.zero_grad()
            loss.sum().backward()
            optimiser.step()
            z.data.clamp_(-1, 1)
        return z.detach()

    def __call__(self, variant: Variant, faces: Tensor, holes: Tensor, points: Tensor) -> Tensor:
        every = max(1, variant.landmarks_every)
        lines = structure(points[torch.arange(len(points)) // every * every]) * bool(variant.landmarks_every)
        z = self._searched(faces, holes, lines) if variant.searches else self.nets["face-prior"](faces, holes, lines)
        if variant.lstm:
            z = self.nets[variant.lstm](z[None], holes[None, :, 0])[0]
        return torch.lerp(faces, self.nets["face-generator"](z, lines).clamp(0, 1), holes)


def _sequence(portraits: Portraits, index: int, mean: np.ndarray) -> tuple[Tensor, Tensor, Tensor]:
    """The face, its holes, and the landmarks that the finder sees in each damaged frame, starting from `mean`."""
    holes = [portraits.occlusion() > 0 for _ in range(GROUP)]
    face = portraits.aligned(portraits.plain(index), holes[0], 0)["target"]
    points = np.stack([looked_at(Frame(0, face, hole, hole), mean)[0] for hole in holes])
    truth = run.tensor(floats(face))
    return truth, torch.cat([run.tensor(hole) for hole in holes]), truth.new_tensor(points)


def evaluate(folder: Path, names: list[str], count: int, steps: int, seed: int) -> dict[str, list[float]]:
    """Per variant: PSNR inside the holes, consistency (equation 12), and milliseconds a frame."""
    torch.manual_seed(seed)
    portraits, inpainter = Portraits(folder, np.random.default_rng(seed)), Inpainter(steps)
    indices = range(min(count, len(portraits.paths)))
    mean = np.mean([portraits.aligned(portraits.plain(i), np.zeros(()), 0)["points"] for i in indices], 0)
    rows: dict[str, list[list[float]]] = {name: [] for name in names}
    for index in indices:
        truth, holes, points = _sequence(portraits, index, mean)
        for name in names:
            start = time.perf_counter()
            result = inpainter(VARIANTS[name], truth * (1 - holes), holes, points).cpu()
            milliseconds = 1000 * (time.perf_counter() - start) / GROUP
            inside = (result - truth.cpu()).masked_select(holes.cpu() > 0)
            rows[name].append([psnr(inside, 0 * inside), consistency(list(result)), milliseconds])
    return {name: [*np.mean(row, 0)[:2], float(np.median(np.array(row)[:, 2]))] for name, row in rows.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m inpaint.training.variants", description=__doc__)
    parser.add_argument("faces", type=Path, help="a folder of portraits, with their landmarks.npz")
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--count", type=int, default=8, help="how many of the portraits")
    parser.add_argument("--steps", type=int, default=1500, help="of the search")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    print("variant  hole PSNR  consistency  ms/frame")
    for name, row in evaluate(args.faces, args.variants, args.count, args.steps, args.seed).items():
        print(f"{name:8} {row[0]:9.2f} {row[1]:12.2f} {row[2]:9.1f}")
