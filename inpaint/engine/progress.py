"""Progress as a share of the whole job, for steps that know only their own part."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

Listener = Callable[[float, str], object]


@dataclass(frozen=True)
class Progress:
    listener: Listener | None = None
    stage: str = ""
    start: float = 0.0
    end: float = 1.0

    def part(self, start: float, end: float, stage: str = "") -> Self:
        span = self.end - self.start
        return replace(self, stage=stage or self.stage, start=self.start + start * span, end=self.start + end * span)

    def report(self, share: float, stage: str) -> None:
        """A `Listener` for this part."""
        if self.listener:
            self.listener(self.part(share, 1).start, stage)

    def shares[T](self, items: Sequence[T]) -> Iterator[tuple[T, Self]]:
        """Each item with its own part, which is reported as it starts."""
        for index, item in enumerate(items):
            part = self.part(index / len(items), (index + 1) / len(items))
            part.report(0, self.stage)
            yield item, part

    def over[T](self, items: Sequence[T]) -> Iterator[T]:
        return (item for item, _ in self.shares(items))
