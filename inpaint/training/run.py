"""Trains a recipe's networks in a weights folder, and picks up exactly where an interrupted run stopped."""

import contextlib
import shutil
import signal
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
import torch
from torch import nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from ..atomic import replacing, writing
from ..engine import weights
from ..engine.device import device
from ..errors import InputError
from . import report
from .fresh import fresh
from .optimisers import optimisers
from .recipes import RECIPES
from .samples import Samples
from .settings import Settings
from .team import Team

SAVE_SECONDS = 90
ROWS = 200  # of the loss curves
WARM_UP = 50  # steps


def _placed(net: nn.Module) -> nn.Module:
    return net.eval().requires_grad_(False).to(device(), memory_format=torch.channels_last)  # type: ignore[call-overload]


class Run:
    def __init__(self, settings: Settings, team: Team) -> None:
        self.settings, self.team, kind = settings, team, RECIPES[settings.recipe]
        self.folder = settings.out / "runs" / settings.recipe
        self.checkpoint = self.folder / f"state-{team.rank}.pt"
        torch.manual_seed(settings.seed)
        self.learners = {name: self._load(name, settings.fresh) for name in (kind.network, *kind.partners)}
        self.helpers = {name: self._load(name) for name in kind.helpers}
        self.kept = nn.ModuleDict(self.learners)
        self.average = AveragedModel(self.kept, multi_avg_fn=get_ema_multi_avg_fn(0.99), use_buffers=True)
        self.learners |= {name: _placed(critic) for name, critic in kind.critics(self.helpers).items()}
        self.net = nn.ModuleDict(self.learners).train().requires_grad_()
        self.steppers = [stepper for learner in self.learners.values() for stepper in optimisers(learner)]
        rng = np.random.default_rng([settings.seed, team.rank])
        samples = Samples(settings.photos, settings.fonts, rng)
        self.recipe = kind(samples, settings, self.learners | self.helpers)
        self.step, self.seconds, self.rows = 0, 0.0, list[report.Row]()
        self.figures: dict[str, list[float]] = defaultdict(list)
        if self.checkpoint.exists() and not settings.restart:
            self._resume()

    def _load(self, name: str, anew: bool = False) -> nn.Module:
        with weights.locked(self.settings.out):
            return _placed(fresh(name, self.settings.out) if anew else weights.load(name, str(self.settings.out)))

    def _parts(self) -> list[Any]:
        return [self.net, self.average, *self.steppers]

    def _memories(self) -> list[tuple[object, str]]:
        """What else shapes the next step: the pools of photos and damage, hard examples, and the log."""
        samples = self.recipe.samples
        owners = {
            self: ("step", "seconds", "rows", "figures"),
            samples: ("stamps", "crazings"),
            samples.photos: ("paths", "pool"),
            samples.rng.bit_generator: ("state",),
            self.recipe: self.recipe.remembers,
        }
        return [(owner, name) for owner, names in owners.items() for name in names]

    def _terms(self) -> tuple[Settings, int]:
        return replace(self.settings, out=Settings.out, workers=0, eager=False, restart=False), self.team.size

    def _resume(self) -> None:
        state = torch.load(self.checkpoint, "cpu", weights_only=False)
        if state["terms"] != self._terms():
            raise InputError(
                f"{self.folder}: this unfinished run has other settings; repeat its command to resume it,"
                " or add --restart to go on from its weights"
            )
        for part, saved in zip(self._parts(), state["parts"], strict=True):
            part.load_state_dict(saved)
        for (owner, name), saved in zip(self._memories(), state["memories"], strict=True):
            setattr(owner, name, saved)
        print(f"resuming at step {self.step}", flush=True)

    def save(self) -> None:
        state = {"terms": self._terms(), "parts": [part.state_dict() for part in self._parts()]}
        with replacing(self.checkpoint) as part:
            torch.save(state | {"memories": [getattr(owner, name) for owner, name in self._memories()]}, part)
        if self.team.local_rank == 0:
            for name, learner in self.average.module.named_children():
                weights.save(learner, name, self.settings.out)
        if self.team.rank == 0 and self.rows:
            report.curves(self.rows, self.folder / "curves.png")
            report.sheet(self.recipe.sheet, self.folder / "samples.png")
            print(f"{self.progress:.0%}", *(f"{key} {value:.5g}" for key, value in self.rows[-1].items()), flush=True)
        for name, helper in self.helpers.items():  # it may be training beside this run
            helper.load_state_dict(self._load(name).state_dict())

    @property
    def progress(self) -> float:
        steps, minutes = self.settings.steps, self.settings.minutes
        return min(1.0, self.step / steps if steps else self.seconds / (60 * minutes))

    def learn(self) -> None:
        recipe, settings = self.recipe, self.settings
        recipe.progress = self.progress
        torch.manual_seed(recipe.rng.integers(2**31))  # so that one generator's state is all there is to keep
        loss, figures = recipe.loss(*recipe.shape(self.step))
        loss.backward()
        self.team.average_gradients(self.net)
        for learner in self.learners.values():
            nn.utils.clip_grad_norm_(learner.parameters(), 1.0, error_if_nonfinite=True)
        share = min(1, (self.step + 1) / WARM_UP, max(0.02, (1 - self.progress) / settings.decay))
        for stepper in self.steppers:
            for group in stepper.param_groups:
                group["lr"] = recipe.rate * settings.rate * share
            stepper.step()
        self.net.zero_grad()
        self.average.update_parameters(self.kept)
        self.step += 1
        figures = {"loss": loss} | figures
        for key, value in zip(figures, torch.stack(list(figures.values())).tolist(), strict=True):
            self.figures[key].append(value)

    def log(self) -> None:
        if self.progress * ROWS >= len(self.rows):
            self.rows.append({"step": self.step} | {key: float(np.mean(all_)) for key, all_ in self.figures.items()})
            self.figures.clear()


@contextlib.contextmanager
def _interruptions() -> Iterator[list[int]]:
    """Collects the signals that would stop the program, so that a step is never left half done."""
    caught: list[int] = []
    before = {
        number: signal.signal(number, lambda n, _: caught.append(n)) for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield caught
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _prepare(settings: Settings, team: Team) -> None:
    if settings.recipe not in RECIPES:
        raise InputError(f"{settings.recipe}: there is no such recipe; choose from {', '.join(RECIPES)}")
    for need in RECIPES[settings.recipe].needs:
        if getattr(settings, need) is None:
            raise InputError(f"the {settings.recipe} recipe needs --{need}")
    if unknown := set(settings.without) - set(switches := RECIPES[settings.recipe].switches):
        raise InputError(
            f"--without {min(unknown)}: the {settings.recipe} recipe has {', '.join(switches) or 'no parts'}"
        )
    if min(settings.minutes, settings.rate, settings.decay, 1 if settings.steps is None else settings.steps) <= 0:
        raise InputError("--minutes, --steps, --rate and --decay must be above 0")
    if settings.workers < 0:
        raise InputError("--workers must be 0 or more")
    if team.local_rank == 0 and not (settings.out / weights.MANIFEST).exists():
        if taken := [path.name for path in weights.PACKAGED.iterdir() if (settings.out / path.name).exists()]:
            raise InputError(f"{settings.out}: the folder has {taken[0]} but no {weights.MANIFEST}; choose a new one")
        with writing(settings.out):
            shutil.copytree(weights.PACKAGED, settings.out, copy_function=shutil.copyfile, dirs_exist_ok=True)
    team.greatest(0)


def train(settings: Settings) -> bool:
    """Returns whether the run is complete, and not interrupted."""
    cv2.setNumThreads(0)
    torch.backends.cudnn.benchmark = True
    team = Team()
    with team.joined():
        _prepare(settings, team)
        run = Run(settings, team)
        start, saved = time.monotonic() - run.seconds, run.seconds
        with _interruptions() as caught:
            while run.progress < 1:
                run.learn()
                run.seconds, stopped = team.greatest(time.monotonic() - start, len(caught))
                run.log()
                if stopped or run.progress == 1 or run.seconds > saved + SAVE_SECONDS:
                    run.save()
                    saved = run.seconds
                if stopped and run.progress < 1:
                    return False
        run.checkpoint.unlink()
    return True
