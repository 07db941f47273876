"""The kinds of option that a task can have. Each interface draws its own control for a kind."""

import os
from dataclasses import dataclass
from numbers import Real
from typing import Any, ClassVar

from ..errors import InputError

Point = tuple[float, float]  # x, y


@dataclass(frozen=True)
class Option:
    name: str
    label: str
    help: str
    default: Any = None

    def checked(self, value: Any) -> Any:
        """`value` in the form that tasks take."""
        raise NotImplementedError

    def _refusal(self, wanted: str, value: Any) -> InputError:
        return InputError(f"{self.name} must be {wanted}, not {value!r}")


class Number(Option):
    LOW: ClassVar[float]
    HIGH: ClassVar[float]

    def checked(self, value: Any) -> float:
        if not (isinstance(value, Real) and self.LOW <= float(value) <= self.HIGH):
            raise self._refusal(f"from {self.LOW} to {self.HIGH}", value)
        return float(value)


class Share(Number):
    LOW, HIGH = 0, 1


class Rate(Number):
    LOW, HIGH = 0.1, 240


class Flag(Option):
    def checked(self, value: Any) -> bool:
        return bool(value)


@dataclass(frozen=True)
class Choice(Option):
    choices: tuple[tuple[str, Any], ...] = ()  # (label, value)

    @property
    def values(self) -> list[Any]:
        return [value for _, value in self.choices]

    def checked(self, value: Any) -> Any:
        if value not in self.values:
            raise self._refusal(" or ".join(map(str, self.values)), value)
        return self.values[self.values.index(value)]


class Points(Option):
    def checked(self, value: Any) -> list[Point]:
        try:
            return [] if value is None else [(x + 0.0, y + 0.0) for x, y in value]
        except (TypeError, ValueError):
            raise self._refusal("a list of (x, y) pairs", value) from None


class Model(Option):
    """A file or a Hub file. Visitors choose among the operator's, and never name one."""

    def checked(self, value: Any) -> str | None:
        if not isinstance(value, str | os.PathLike | None):
            raise self._refusal("a path or owner/name/file", value)
        return os.fspath(value) if value else None
