"""Batches of samples, drawn on demand or ahead of time by other processes."""

import signal
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..engine.device import device
from .samples import Sample, Samples
from .settings import Settings

Batch = dict[str, Tensor]
Kind = Callable[..., Sample]  # a method of `Samples`
Orders = Sequence[tuple[Any, ...]]  # its arguments, for each sample
Key = tuple[Kind, int, int]
RECENT = 64  # batches kept to show again
_own: Samples  # in a worker


def collated(samples: list[Sample]) -> Batch:
    return {key: torch.from_numpy(np.stack([sample[key] for sample in samples])) for key in samples[0]}


def _start(settings: Settings) -> None:
    global _own
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the run ends its step first
    torch.set_num_threads(1)
    _own = Samples(settings.photos, settings.fonts, np.random.default_rng())


def _work(kind: Kind, orders: Orders) -> Batch:
    return collated([kind(_own, *order) for order in orders])


class Supply:
    def __init__(self, samples: Samples, settings: Settings) -> None:
        self.samples, self.workers = samples, settings.workers
        self.pool = ProcessPoolExecutor(self.workers, None, _start, (settings,)) if self.workers else None
        self.ordered: dict[Key, deque[Future[Batch]]] = defaultdict(deque)
        self.recent: dict[Key, deque[Batch]] = defaultdict(lambda: deque(maxlen=RECENT))

    def batch(self, kind: Kind, orders: Orders) -> Batch:
        """With workers, it answers an earlier call for as many samples of this kind and size."""
        if self.pool is None:
            return collated([kind(self.samples, *order) for order in orders])
        key = kind, len(orders), orders[0][0]
        waiting, recent = self.ordered[key], self.recent[key]
        while len(waiting) < self.workers + 2:
            waiting.append(self.pool.submit(_work, kind, orders))
        if len(recent) == RECENT and not waiting[0].done():
            recent.rotate()  # a batch seen a while ago teaches more than waiting does (Choi et al. 2019)
            return recent[0]
        recent.appendleft({name: value.to(device()) for name, value in waiting.popleft().result().items()})
        return recent[0]
