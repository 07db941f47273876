"""Workers on a Ray cluster. Files travel with their orders, so the machines need no shared disk."""

import collections
import contextlib
import itertools
import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import ray

from ..engine import weights
from ..engine.progress import Listener
from ..errors import InpaintError, InputError, WeightsError, unreadable
from .sources import files_of
from .work import Order, Product, Workers, made, staging

Parcel = dict[str, bytes]  # files' contents, by their relative paths
AHEAD = 2  # orders under way per worker
RETRIES = 3  # after a worker dies


def _unpacked(parcel: Parcel, folder: Path) -> list[Path]:
    for name, data in parcel.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return [folder / name for name in parcel]


def _packed(order: Order) -> Parcel:
    parcel = {}
    for role, path in (("source", order.source), ("mask", order.mask)):
        for file in files_of(path):
            parcel[f"{role}/{file.name}" if file == path else f"{role}/frames/{file.name}"] = file.read_bytes()
    return parcel


def _made_there(order: Order, parcel: Parcel, fingerprint: str) -> tuple[Parcel, str] | InputError:
    """Ray keeps its worker processes, and so each loads the networks once."""
    if weights.fingerprint() != fingerprint:
        raise WeightsError("a Ray worker has other weights than this machine; install the same version everywhere")
    with staging() as name:
        stage = Path(name)
        _unpacked(parcel, stage)
        source, mask = (next((stage / role).glob("*"), None) for role in ("source", "mask"))
        product = made(replace(order, source=source or order.source, mask=mask), stage / "out")
        if isinstance(product, InputError):
            return InputError(str(product).replace(str(source), str(order.source)).replace(str(mask), str(order.mask)))
        return {file.name: file.read_bytes() for file in product.files}, product.summary


def _on_cluster(orders: Iterable[Order], _: Listener) -> Iterator[Product | InputError]:
    resources = ray.cluster_resources()
    gpus = int(resources.get("GPU", 0))
    remote = ray.remote(num_cpus=1, num_gpus=min(gpus, 1), max_calls=0, max_retries=RETRIES)(_made_there)

    def sent(order: Order) -> Any:
        try:
            return remote.remote(order, _packed(order), weights.fingerprint())
        except OSError as error:
            return ray.put(unreadable(error))

    jobs = map(sent, orders)
    waiting = collections.deque(itertools.islice(jobs, AHEAD * max(1, gpus or int(resources.get("CPU", 0)))))
    while waiting:
        try:
            outcome = ray.get(waiting.popleft())
        except ray.exceptions.RayTaskError as error:
            raise error.cause from None
        except (ray.exceptions.WorkerCrashedError, ray.exceptions.OutOfMemoryError, ray.exceptions.NodeDiedError):
            outcome = InputError(f"its worker died or ran out of memory, {RETRIES + 1} times")
        waiting.extend(itertools.islice(jobs, 1))
        with staging() as stage:
            yield (
                outcome if isinstance(outcome, InputError) else Product(_unpacked(outcome[0], Path(stage)), outcome[1])
            )


@contextlib.contextmanager
def cluster(address: str) -> Iterator[Workers]:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    shared = {name: value for name, value in os.environ.items() if name == "INPAINT_WEIGHTS"}
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False, runtime_env={"env_vars": shared})
    except (ConnectionError, ValueError) as error:
        raise InpaintError(f"{address}: cannot reach a Ray cluster there") from error
    try:
        yield _on_cluster
    finally:
        ray.shutdown()
