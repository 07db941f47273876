"""Hands out a batch's work, and puts the results under names where nothing is lost."""

import filecmp
import os
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import media
from ..atomic import check_not_input, replacing
from ..engine.progress import Listener, Progress
from ..errors import InputError
from ..media.record import OUTPUTS, output_for
from ..tasks import Task
from .ledger import Ledger
from .sources import Masks, Sources, files_of, identity
from .work import Order, Product, Workers


@dataclass(frozen=True)
class Done:
    source: Path
    result: Path
    summary: str


def _about(source: Path, error: InputError) -> InputError:
    return error if str(error).startswith(f"{source}:") else InputError(f"{source}: {error}")


class Batch:
    def __init__(
        self,
        task: Task,
        inputs: Sequence[Path],
        out: str,
        mask: Path | None = None,
        masks_out: Path | None = None,
        overwrite: bool = False,
    ) -> None:
        self.task, self.out, self.masks_out, self.overwrite = task, Path(out), masks_out, overwrite
        self.sources = Sources(inputs, task.clips, (self.out, masks_out, mask))
        self.places = places = self.sources.places
        self.masks = Masks(mask, task.clips, len(places))
        self.stems = Counter((place, media.stem_of(source)) for source, place in places.items())
        given = [*(file for source in places for file in files_of(source)), *self.masks.files()]
        self.kept = set(map(identity, given)) - {None}
        named = self.out.suffix[1:].isalpha() or self.out.suffix.lower() in OUTPUTS
        self.to_file = named and not self.out.is_dir() and not out.endswith(("/", os.sep))
        if self.to_file:
            (output_for if task.clips and any(map(media.is_clip, places)) else media.format_for)(self.out)
            if len(places) > 1:
                raise InputError(f"{out}: there are {len(places)} photos, so the output must be a folder")
            check_not_input(self.out, given)
        for folder in (None if self.to_file else self.out, masks_out):
            if folder and folder.exists() and not folder.is_dir():
                raise InputError(f"{folder}: this is a file, where a folder is needed")

    def run(
        self, options: dict[str, Any], listener: Listener, workers: Workers, resume: bool = True
    ) -> Iterator[Done | InputError]:
        """What became of each input. With `resume`, those that an earlier run finished are skipped."""
        yield from self.sources.errors
        ledger = Ledger(resume and not self.to_file, self.overwrite, self.out, self.masks_out)
        orders, ours = list[tuple[bytes, Order]](), set()
        for source, place in self.places.items():
            try:
                name = self.out.name * self.to_file
                order = Order(self.task, source, self.masks.of(source, place), options, name, bool(self.masks_out))
            except InputError as error:
                yield _about(source, error)
                continue
            if outputs := ledger.outputs(key := ledger.key(order, place)):
                ours |= set(map(identity, outputs))
                yield Done(source, self.out / place / outputs[0].name, "already done")
            else:
                orders.append((key, order))
        self.kept |= ours
        # Results that lie among their inputs are not repaired again.
        todo = [(key, order) for key, order in orders if identity(order.source) not in ours]
        products = workers((order for _, order in todo), lambda share, _: part.report(share, label))
        for index, ((key, order), part) in enumerate(Progress(listener).shares(todo)):
            part.report(0, label := f"{index + 1} of {len(todo)}: {order.source.name}")
            try:
                if isinstance(product := next(products), InputError):
                    raise product
                ledger.record(key, outputs := self._placed(order.source, product))
                yield Done(order.source, outputs[0], product.summary)
            except InputError as error:
                yield _about(order.source, error)
        next(products, None)  # lets the workers clear up

    def _placed(self, source: Path, product: Product) -> list[Path]:
        (result, *masks), place = product.files, self.places[source]
        stem = media.stem_of(source)
        path = self._moved(result, self.out if self.to_file else self._free(self.out / place, stem, result))
        if not self.masks_out:
            return [path]
        if not self.to_file:
            stem = path.name if self.stems[place, stem] > 1 else path.stem
        return [path, self._moved(masks[0], self._free(self.masks_out / place, stem, masks[0]))]

    def _moved(self, file: Path, path: Path) -> Path:
        with replacing(path) as part:
            shutil.move(file, part, shutil.copyfile)
        self.kept.add(identity(path))
        return path

    def _free(self, folder: Path, stem: str, file: Path) -> Path:
        """The first of stem, stem-2, stem-3... that is free or already holds what `file` does."""
        path, number = folder / f"{stem}{file.suffix}", 1
        while identity(path) in self.kept or (os.path.exists(path) and not self._replaceable(path, file)):
            number += 1
            path = folder / f"{stem}-{number}{file.suffix}"
        return path

    def _replaceable(self, path: Path, file: Path) -> bool:
        return path.is_file() and (self.overwrite or filecmp.cmp(path, file, shallow=False))
