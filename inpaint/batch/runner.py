"""Works out what is left of a batch, and hands it to workers."""

import contextlib
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..engine.progress import Listener, Progress
from ..errors import InputError, require
from ..tasks import Task
from .destination import Destination
from .ledger import Ledger
from .sources import Identity, Masks, Sources, identity
from .work import Order, Workers, in_turn

Plan = list[tuple[bytes, Order]]  # each order after its key in the ledger


@dataclass(frozen=True)
class Done:
    source: Path
    result: Path
    summary: str


def workers_at(address: str | None) -> contextlib.AbstractContextManager[Workers]:
    """Those of a Ray cluster or, without an address, this process."""
    if not address:
        return contextlib.nullcontext(in_turn())
    require("ray", extra="ray")
    from .cluster import cluster

    return cluster(address)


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
        self.task, self.sources = task, Sources(inputs, task.clips, (Path(out), masks_out, mask))
        self.places = self.sources.places
        self.masks = Masks(mask, task.clips, len(self.places))
        self.destination = Destination(out, masks_out, overwrite, self.sources, self.masks)

    def run(
        self, options: dict[str, Any], listener: Listener, workers: Workers, resume: bool = True
    ) -> Iterator[Done | InputError]:
        """What became of each input. With `resume`, those that an earlier run finished are skipped."""
        yield from self.sources.errors
        destination, lasting = self.destination, resume and not self.destination.to_file
        ledger = Ledger(lasting, destination.overwrite, destination.out, destination.masks_out)
        todo = yield from self._planned(options, ledger)
        products = workers((order for _, order in todo), lambda share, _: part.report(share, label))
        for index, ((key, order), part) in enumerate(Progress(listener).shares(todo)):
            part.report(0, label := f"{index + 1} of {len(todo)}: {order.source.name}")
            try:
                if isinstance(product := next(products), InputError):
                    raise product
                ledger.record(key, outputs := destination.placed(order.source, product))
                yield Done(order.source, outputs[0], product.summary)
            except InputError as error:
                yield _about(order.source, error)
        next(products, None)  # lets the workers clear up

    def _planned(self, options: dict[str, Any], ledger: Ledger) -> Generator[Done | InputError, None, Plan]:
        """Gives what became of the inputs that need no worker, and returns the orders for the rest."""
        destination, orders, ours = self.destination, Plan(), set[Identity]()
        name, with_mask = destination.out.name if destination.to_file else "", bool(destination.masks_out)
        for source, place in self.places.items():
            try:
                order = Order(self.task, source, self.masks.of(source, place), options, name, with_mask)
            except InputError as error:
                yield _about(source, error)
                continue
            if outputs := ledger.outputs(key := ledger.key(order, place)):
                destination.keep(outputs)
                ours.update(map(identity, outputs))
                yield Done(source, destination.out / place / outputs[0].name, "already done")
            else:
                orders.append((key, order))
        # Results that lie among their inputs are not repaired again.
        return [(key, order) for key, order in orders if identity(order.source) not in ours]
