"""The part of a task that runs the networks. It pickles, and so does its result, so that it can run elsewhere."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from . import tasks
from .engine.memory import retried
from .engine.progress import Listener, Progress
from .spool import Spool
from .tasks import Task
from .tasks.faces import Tally, repair_frames, repair_portrait
from .tasks.job import Job, Outcome
from .tasks.overlay import remove_overlays
from .tasks.remove import remove_objects
from .tasks.restore import restore_print
from .tasks.upscale import enlarge

Frames = Callable[[], Iterable[np.ndarray]]  # starts from the first one at each call
STEPS: dict[Task, Callable[..., Outcome]] = {
    tasks.BLIND: functools.partial(remove_overlays, marks_only=False),
    tasks.WATERMARK: functools.partial(remove_overlays, marks_only=True),
    tasks.UPSCALE: enlarge,
    tasks.RESTORE: restore_print,
    tasks.FACES: repair_portrait,
    tasks.REMOVE: remove_objects,
}


@dataclass(frozen=True)
class PhotoWork:
    task: Task
    job: Job
    options: dict[str, Any]

    def __call__(self, listener: Listener | None) -> Outcome:
        return retried(lambda: STEPS[self.task](replace(self.job, progress=Progress(listener)), **self.options))


@dataclass(frozen=True)
class ClipWork:
    images: Frames
    masks: Frames | None
    count: int
    shape: tuple[int, int]
    sensitivity: float

    def __call__(self, listener: Listener | None) -> tuple[Spool, Tally]:
        return retried(lambda: self._repaired(Progress(listener)))

    def _repaired(self, progress: Progress) -> tuple[Spool, Tally]:
        spool, tally, steps = Spool(), Tally(), itertools.count()

        def counted[T](items: Iterable[T]) -> Iterator[T]:
            """Reading runs ahead of repairing, and both take time."""
            for item in items:
                progress.report(min(1, next(steps) / (2 * self.count)), "Repairing")
                yield item

        masks = self.masks() if self.masks else None
        for frame in counted(repair_frames(counted(self.images()), masks, self.sensitivity)):
            spool.add(frame)
            tally.add(frame)
        return spool, tally


Work = PhotoWork | ClipWork
Runner = Callable[[Work, Listener | None], Any]


def at_once(work: Work, listener: Listener | None) -> Any:
    return work(listener)
