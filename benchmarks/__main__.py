"""Prints a Markdown table of one benchmark."""

import argparse
import functools
import itertools
import tempfile
from dataclasses import replace
from pathlib import Path

import psutil
from gradio_client import Client, handle_file

import inpaint
from inpaint.engine.device import device, precision

from . import peers
from .cases import CASES, Case, written
from .harness import best, command, row, served

SIZES = {1: (1152, 864), 12: (4000, 3000), 48: (8000, 6000)}


def _through_client(client: Client, case: Case, source: Path, mask: Path | None) -> None:
    client.predict(*(handle_file(file) for file in (source, mask) if file), api_name=f"/{case.task}")


def _timed(name: str, folder: Path, client: Client) -> None:
    case = CASES[name]
    source, mask = written(case, folder)
    task = functools.partial(getattr(inpaint, case.task), source, **({"mask": mask} if mask else {}))
    calls: list[float] = []

    def file_to_file() -> None:
        (result := task()).save(source.with_stem("out"))
        calls.append(result.seconds)

    python, cli = best(file_to_file), command(case.task, source, mask)[0]
    remote = best(lambda: _through_client(client, case, source, mask))
    peer = best(peers.forward(case.peer, case.size)) if case.peer else None
    row(name, min(calls), python, cli, remote, peer or "", f"{peer / min(calls):.1f}×" if peer else "")


def speed(folder: Path, names: list[str]) -> None:
    row("Case", "Call", "With saving", "Command line", "Client", "Peer", "Peer / call")
    row(*["---"] * 7)
    with served(folder) as (client, _):
        for name in names or CASES:
            _timed(name, folder, client)


def scale(folder: Path, names: list[str]) -> None:
    row("Case", *(f"{megapixels} MP" for megapixels in SIZES))
    row(*["---"] * 4)
    for name in names or (name for name in CASES if name.endswith("-12mp")):
        cases = (replace(CASES[name], size=size) for size in SIZES.values())
        runs = (command(case.task, *written(case, folder)) for case in cases)
        row(CASES[name].task, *(f"{seconds:.1f} s, {peak:.2f} GiB" for seconds, peak in runs))


def load(folder: Path, names: list[str]) -> None:
    """The server's memory over 500 small requests."""
    cases = [replace(CASES[name], size=(160, 128)) for name in names or CASES if CASES[name].task != "faces"]
    with served(folder) as (client, server):
        for count, case in zip(range(1, 501), itertools.cycle(cases)):
            _through_client(client, case, *written(case, folder))
            if count % 100 == 0:
                row(count, f"{psutil.Process(server).memory_info().rss / 2**20:.0f} MiB")


if __name__ == "__main__":
    benchmarks = {benchmark.__name__: benchmark for benchmark in (speed, scale, load)}
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=[])
    args = parser.parse_args()
    print(f"On {device()}, in {precision()}.\n")
    with tempfile.TemporaryDirectory() as temporary:
        benchmarks[args.benchmark](Path(temporary), args.cases)
