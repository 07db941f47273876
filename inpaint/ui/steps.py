"""Long work as an iterator of its progress, since Gradio can cancel a handler only where it yields."""

import contextvars
from collections.abc import Callable, Iterator
from concurrent import futures

from ..engine.progress import Listener


class Steps[T]:
    """The work runs in a thread, and ends at its next report once the iterator is closed."""

    result: T

    def __init__(self, work: Callable[[Listener], T]) -> None:
        self.work, self.latest, self.wanted = work, (0.0, "Reading"), True

    def _listen(self, share: float, stage: str) -> None:
        if not self.wanted:
            raise futures.CancelledError
        self.latest = share, stage

    def __iter__(self) -> Iterator[tuple[float, str]]:
        with futures.ThreadPoolExecutor(1) as pool:
            job = pool.submit(contextvars.copy_context().run, self.work, self._listen)  # it knows the visitor
            try:
                while futures.wait([job], 0.4).not_done:
                    yield self.latest
            finally:
                self.wanted = False
        self.result = job.result()
