"""Timing, and running the command line and the server."""

import contextlib
import os
import socket
import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path

from gradio_client import Client

COMMAND = [sys.executable, "-m", "inpaint"]
PATIENCE = 4  # seconds, after which work is not repeated


def best(work: Callable[[], object], most: int = 8) -> float:
    times = [timeit.timeit(work, number=1)]
    while len(times) < most and sum(times) < PATIENCE:
        times.append(timeit.timeit(work, number=1))
    return min(times)


def command(task: str, source: Path, mask: Path | None) -> tuple[float, float]:
    """The seconds and the peak GiB of one run."""
    arguments = [task, str(source), "-o", str(source.with_stem("out")), *(["--mask", str(mask)] if mask else [])]
    start, run = time.perf_counter(), subprocess.Popen(COMMAND + arguments, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(run.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, run.args)
    return time.perf_counter() - start, usage.ru_maxrss / 2**20  # Linux counts KiB


@contextlib.contextmanager
def served(folder: Path) -> Iterator[tuple[Client, int]]:
    """A client of a new server, and that server's process id."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = os.environ | {"GRADIO_SERVER_PORT": str(port), "GRADIO_TEMP_DIR": str(folder), "PYTHONUNBUFFERED": "1"}
    with subprocess.Popen([*COMMAND, "serve"], env=settings, stdout=subprocess.PIPE, text=True) as server:
        try:
            next(line for line in server.stdout or () if "Running on" in line)
            address = f"http://127.0.0.1:{port}"
            yield Client(address, verbose=False, analytics_enabled=False, download_files=folder), server.pid
        finally:
            server.kill()


def row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)
