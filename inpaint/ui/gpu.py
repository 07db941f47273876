"""On a ZeroGPU Space, the networks run in a forked worker that borrows a GPU. Files are read and written outside it."""

import contextlib
import functools
import itertools
import math
import os
import pickle
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..engine.device import allow_accelerator
from ..engine.progress import Listener, Progress
from ..errors import InpaintError, InputError
from ..tasks import REMOVE, RESTORE, UPSCALE
from ..work import ClipWork, Frames, Runner, Work, at_once
from .cache import scratch
from .steps import Steps

ZERO_GPU = os.environ.get("SPACES_ZERO_GPU", "").lower() in ("1", "t", "true")
# Generous guesses, not measurements: a visitor's quota must hold the estimate, but only the time used is charged.
START, FRAME, OTHER_MODEL = 6.0, 0.08, 20.0  # seconds
PER_MEGAPIXEL = {UPSCALE: 3.0, RESTORE: 1.0}  # else 0.6
LONGEST = 200  # seconds, which ZeroGPU counts as a free account's whole day


def seconds(work: Work) -> int:
    if isinstance(work, ClipWork):
        return math.ceil(START + work.count * FRAME * (1 + math.prod(work.shape) / 1e6))
    megapixels, options = work.job.photo[..., 0].size / 1e6, work.options
    rate = PER_MEGAPIXEL.get(work.task, 0.6) + PER_MEGAPIXEL[UPSCALE] * (work.task == RESTORE and options["scale"] > 1)
    heavy = bool(options.get("model") or options.get("method") == "sin" or (work.task == REMOVE and options["add"]))
    return math.ceil(START + megapixels * rate + OTHER_MODEL * heavy)


@dataclass
class Finished:
    result: Any  # or one of our errors, whose message ZeroGPU would drop if it were raised


def _in_worker(work: Work) -> Iterator[tuple[float, str] | Finished]:
    allow_accelerator(True)
    try:
        yield from (steps := Steps[Any](work))
        yield Finished(steps.result)
    except InpaintError as error:
        yield Finished(error)


def _unpickled(file: Path) -> Iterator[np.ndarray]:
    with file.open("rb") as stream:
        while stream.peek(1):
            yield pickle.load(stream)


@contextlib.contextmanager
def _decoded(frames: Frames, most: int | None) -> Iterator[tuple[Frames, int]]:
    """`frames` from a file that needs no decoder, and how many there are."""
    file, count = scratch() / "frames", 0
    try:
        with file.open("wb") as stream:
            for frame in itertools.islice(frames(), most):
                pickle.dump(frame, stream)
                count += 1
        yield functools.partial(_unpickled, file), count
    finally:
        file.unlink()


def _borrowing(work: Work, listener: Listener | None) -> Any:
    if seconds(work) > LONGEST:
        raise InputError("this is more than a shared GPU can do at once; use a shorter or smaller file")
    with contextlib.ExitStack() as stack:
        if isinstance(work, ClipWork):
            images, count = stack.enter_context(_decoded(work.images, None))
            masks = work.masks and stack.enter_context(_decoded(work.masks, count))[0]
            work = replace(work, images=images, masks=masks)
        for step in stack.enter_context(contextlib.closing(_on_gpu(work))):
            if not isinstance(step, Finished):
                Progress(listener).report(*step)
    if isinstance(step.result, InpaintError):
        raise step.result
    return step.result


runner: Runner = at_once
if ZERO_GPU:
    import spaces

    allow_accelerator(False)
    runner, _on_gpu = _borrowing, spaces.GPU(duration=seconds)(_in_worker)
