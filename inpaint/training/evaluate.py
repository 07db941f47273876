"""The papers' figures for a folder of results, from torchmetrics."""

import contextlib
import functools
import itertools
import os
import sys
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
from torch import Tensor
from torchmetrics.functional import mean_absolute_error
from torchmetrics.functional.classification import binary_auroc, binary_f1_score
from torchmetrics.functional.image import peak_signal_noise_ratio, structural_similarity_index_measure
from torchmetrics.image import FrechetInceptionDistance, InceptionScore, LearnedPerceptualImagePatchSimilarity

from .. import media
from ..engine import run
from ..engine.device import device
from ..engine.regions import floats
from ..errors import InputError

MOST_PSNR = 60.0  # for pictures that are equal
SMALLEST = 32  # the side that SSIM's window and LPIPS's network need
MOST_FRAMES = 30  # of a clip, for consistency, which compares every pair
LEARNED: dict[str, Callable[[], Any]] = {
    "LPIPS": functools.partial(LearnedPerceptualImagePatchSimilarity, "alex", normalize=True),
    "FID": functools.partial(FrechetInceptionDistance, normalize=True),
    "IS": functools.partial(InceptionScore, splits=1, normalize=True),
}
Figures = dict[str, float]


def psnr(result: Tensor, truth: Tensor) -> float:
    return min(MOST_PSNR, float(peak_signal_noise_ratio(result, truth, 1.0)))


def consistency(frames: list[Tensor]) -> float:
    """Equation 12 of Lahiri et al. It means something only where the true frames are all the same."""
    return float(np.mean([psnr(a, b) for a, b in itertools.combinations(frames, 2)]))


def _mask(path: Path, soft: bool) -> np.ndarray:
    """Read as the tasks read a mask, unless it may be `soft` and has shades."""
    picture = media.read(path)
    if soft and picture.alpha is None and len(np.unique(picture.rgb().max(2))) > 2:
        return picture.rgb()
    return media.mask_picture(media.read_mask(picture, picture.shape)).rgb()


def _frames(path: Path, still: Callable[[Path], np.ndarray]) -> Iterator[Tensor]:
    images = media.open_clip(path).images() if media.is_video(path) else [still(path)]
    return (run.tensor(floats(image), 1).contiguous() for image in images)


def _by_stem(folder: Path) -> dict[str, Path]:
    if not folder.is_dir():
        raise InputError(f"{folder}: there is no such folder")
    files: dict[str, Path] = {}
    for path in media.pictures_and_videos_in(folder):
        if files.setdefault(path.stem, path) != path:
            raise InputError(f"{folder}: two files are named {path.stem}")
    return files


def _paired(paths: list[Path]) -> Iterator[tuple[Tensor, ...]]:
    readers = [lambda path: media.read(path).rgb()] * 2 + [functools.partial(_mask, soft=x) for x in (False, True)]
    for frames in itertools.zip_longest(*map(_frames, paths, readers)):
        if any(frame is None or frame.shape != frames[0].shape for frame in frames):
            raise InputError(f"{' and '.join(map(str, paths))} differ in size or length")
        if min(frames[0].shape[2:]) < SMALLEST:
            raise InputError(f"{paths[0]}: the picture is under {SMALLEST} pixels high or wide")
        yield frames


def _figures(result: Tensor, truth: Tensor, mask: Tensor | None = None, detected: Tensor | None = None) -> Figures:
    ssim: Any = structural_similarity_index_measure(result, truth, data_range=1.0)
    figures = {"L1": mean_absolute_error(result, truth), "PSNR": psnr(result, truth), "SSIM": ssim}
    if mask is not None and detected is not None and (damaged := mask.amax(1) > 0.5).any():
        chance = detected.amax(1)
        figures["F1"], figures["AUC"] = binary_f1_score(chance, damaged), binary_auroc(chance, damaged)
        figures["MAE"] = mean_absolute_error(chance, damaged.float())
    return {name: float(value) for name, value in figures.items()}


class Evaluation:
    """Figures per group: all results, and those whose masks hide the same tenth of the picture."""

    def __init__(self, learned: bool) -> None:
        self.rows: dict[str, list[Figures]] = defaultdict(list)
        self.models: dict[str, Any] = {}
        self.missing: dict[str, str] = {}
        for name, make in LEARNED.items() if learned else ():
            try:
                with (
                    contextlib.redirect_stdout(sys.stderr),
                    warnings.catch_warnings(action="ignore"),
                    # LPIPS's own file, inside torchmetrics, has an old format that torch's default loader refuses.
                    patch.dict(os.environ, TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD="1"),
                ):
                    self.models[name] = make().to(device())
            except OSError as error:
                self.missing[name] = f"its weights cannot be downloaded ({error})"
        self.sets: dict[tuple[str, str], Any] = {}

    @torch.inference_mode()
    def add(self, paths: list[Path]) -> None:
        """`paths` are a result, its truth and then, if there are any, its true and its detected mask."""
        kept: list[Tensor] = []
        for result, truth, *masks in _paired(paths):
            figures = _figures(result, truth, *masks)
            if "LPIPS" in self.models:
                figures["LPIPS"] = float(self.models["LPIPS"](result, truth))
            tenths = [min(9, int(10 * (mask.amax(1) > 0.5).float().mean())) for mask in masks[:1]]
            groups = ["all", *(f"{10 * tenth}-{10 * tenth + 10}%" for tenth in tenths)]
            for group in groups:
                self.rows[group].append(figures)
                if "FID" in self.models:
                    self._set("FID", group).update(result, real=False)
                    self._set("FID", group).update(truth, real=True)
                if "IS" in self.models:
                    self._set("IS", group).update(result)
            if not kept:
                first = truth
            if len(kept) < MOST_FRAMES and psnr(truth, first) == MOST_PSNR:
                kept.append(result)
        if len(kept) > 1:
            self.rows["all"].append({"consistency": consistency(kept)})

    def _set(self, name: str, group: str) -> Any:
        if (name, group) not in self.sets:
            self.sets[name, group] = self.models[name].clone()
        return self.sets[name, group]

    def table(self) -> dict[str, Figures]:
        table = {}
        for group, rows in sorted(self.rows.items()):
            count, names = sum("PSNR" in row for row in rows), dict.fromkeys(name for row in rows for name in row)
            table[group] = {"count": count} | {n: float(np.mean([r[n] for r in rows if n in r])) for n in names}
            if count > 1 and "FID" in self.models:
                table[group]["FID"] = float(self.sets["FID", group].compute())
            if count > 1 and "IS" in self.models:
                table[group]["IS"] = float(self.sets["IS", group].compute()[0])
        return table


def evaluate(results: Path, truth: Path, masks: Path | None, detected: Path | None, learned: bool) -> Evaluation:
    if detected and not masks:
        raise InputError("--detected needs --masks to compare with")
    folders = {folder: _by_stem(folder) for folder in (results, truth, masks, detected) if folder}
    if not folders[truth]:
        raise InputError(f"{truth}: the folder holds no photos or clips")
    for (folder, files), stem in itertools.product(folders.items(), folders[truth]):
        if stem not in files:
            raise InputError(f"{folder}: there is no file named {stem}")
    evaluation = Evaluation(learned)
    for stem in folders[truth]:
        evaluation.add([folders[folder][stem] for folder in (results, truth, masks, detected) if folder])
    return evaluation
