"""One input's repair, from its file to files in a staging folder. Every kind of worker runs this."""

import contextlib
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import api, media
from ..engine.progress import Listener, Progress
from ..errors import InputError
from ..tasks import Task
from ..work import Runner, at_once


@dataclass(frozen=True)
class Order:
    task: Task
    source: Path
    mask: Path | None
    options: dict[str, Any]
    name: str  # of the result's file, which sets its format; empty for the input's own format
    with_mask: bool


@dataclass(frozen=True)
class Product:
    files: list[Path]  # the result, then any mask
    summary: str


# Gives each order's product or error, in turn. A product's files last until the next one is asked for.
Workers = Callable[[Iterable[Order], Listener], Iterator[Product | InputError]]


def staging() -> contextlib.AbstractContextManager[str]:
    return tempfile.TemporaryDirectory(prefix="inpaint-")


def made(order: Order, stage: Path, listener: Listener | None = None, runner: Runner = at_once) -> Product | InputError:
    try:
        if order.task.clips and media.is_clip(order.source):
            progress = Progress(listener)
            clip = api.run_clip(order.source, order.mask, progress.part(0, 0.9).report, runner, **order.options)
            files = [clip.save(stage / (order.name or f"result{clip.suffix}"), progress.part(0.9, 1).report)]
            files += [clip.save_mask(stage / ".mask.mp4")] if order.with_mask else []
            return Product(files, f"{clip.summary} ({clip.seconds:.1f} s)")
        result = api.run(order.task, order.source, order.mask, listener, runner, **order.options)
        files = [result.save(stage / (order.name or f"result{media.suffix_for(result.picture)}"))]
        files += [result.save_mask(stage / ".mask.png")] if order.with_mask else []
        return Product(files, f"{result.summary} ({result.seconds:.1f} s)")
    except InputError as error:
        return InputError(str(error).replace(f"{stage}{os.sep}", ""))


def in_turn(runner: Runner = at_once) -> Workers:
    def products(orders: Iterable[Order], listener: Listener) -> Iterator[Product | InputError]:
        for order in orders:
            with staging() as stage:
                yield made(order, Path(stage), listener, runner)

    return products
