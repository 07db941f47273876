"""Runs a task over files and folders, and chooses names under which nothing is lost."""

import contextlib
import itertools
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from . import api, media
from .atomic import write_atomically
from .engine.progress import Listener
from .errors import InputError
from .media.record import OUTPUTS, output_for
from .tasks import Task


def _contents(folder: Path, clips: bool) -> list[Path]:
    return media.pictures_and_videos_in(folder) if clips else media.images_in(folder)


def _sources(path: Path, clips: bool) -> list[Path]:
    """For a task that takes `clips`, a folder of nothing but stills is one clip."""
    files = _contents(path, clips) if path.is_dir() else [path]
    return [path] if clips and files and not any(map(media.is_video, files)) else files


@contextlib.contextmanager
def _bar(name: str) -> Iterator[Listener]:
    """Progress, on a terminal."""
    with tqdm(total=1, leave=False, disable=None, bar_format="{l_bar}{bar}| {elapsed}<{remaining}") as bar:

        def listener(share: float, stage: str) -> None:
            if share < bar.n:
                bar.reset()
            bar.set_description(f"{stage} {name}", refresh=False)
            bar.update(share - bar.n)

        yield listener


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every name of one file: through links, or in another case."""
    return (path.stat().st_dev, path.stat().st_ino) if path.exists() else None


class Batch:
    def __init__(
        self, task: Task, inputs: Sequence[Path], out: str, mask: Path | None, masks_out: Path | None, overwrite: bool
    ) -> None:
        self.task, self.out, self.mask, self.masks_out, self.overwrite = task, Path(out), mask, masks_out, overwrite
        listed = {path: _sources(path, task.clips) for path in inputs}
        self.empty = [path for path, files in listed.items() if not files]
        self.photos = list(dict.fromkeys(itertools.chain(*listed.values())))
        self.stems = Counter(photo.stem for photo in self.photos)
        self.masks = [] if mask is None else _contents(mask, task.clips) if mask.is_dir() else [mask]
        frames = (file for path in self.photos if path.is_dir() for file in media.files_in(path))
        self.kept = {_identity(path) for path in (*self.photos, *self.masks, *frames)} - {None}
        named = self.out.suffix[1:].isalpha() or self.out.suffix.lower() in OUTPUTS
        self.to_file = named and not self.out.is_dir() and not out.endswith(("/", os.sep))
        if self.to_file:
            (output_for if any(map(self._is_clip, self.photos)) else media.format_for)(self.out)
            if len(self.photos) > 1:
                raise InputError(f"{out}: there are {len(self.photos)} photos, so the output must be a folder")
            if _identity(self.out) in self.kept:
                raise InputError(f"{out}: this is an input, and inputs are never overwritten")
        for folder in (None if self.to_file else self.out, masks_out):
            if folder and folder.exists() and not folder.is_dir():
                raise InputError(f"{folder}: this is a file, where a folder is needed")

    def _is_clip(self, source: Path) -> bool:
        return self.task.clips and media.is_clip(source)

    def run(self, options: dict[str, Any]) -> Iterator[str | InputError]:
        """A line for each input that is done, and an error for each that is not."""
        for folder in self.empty:
            yield InputError(f"{folder}: the folder holds no images; subfolders are not searched")
        for photo in self.photos:
            try:
                result: api.Result | api.ClipResult
                if self._is_clip(photo):
                    with _bar(photo.name) as bar:
                        result = api.run_clip(photo, self._mask_for(photo), bar, **options)
                        path = self._save_clip(result, bar)
                else:
                    result = api.run(self.task, photo, self._mask_for(photo), None, **options)
                    path = self._save(photo, result)
                yield f"{photo} -> {path}: {result.summary} ({result.seconds:.1f} s)"
            except InputError as error:
                yield error if str(error).startswith(f"{photo}:") else InputError(f"{photo}: {error}")

    def _mask_for(self, photo: Path) -> Path | None:
        if self.mask is None or not self.mask.is_dir():
            return self.mask
        matches = [m for m in self.masks if m.stem == photo.name] or [m for m in self.masks if m.stem == photo.stem]
        if not matches and self._is_clip(photo):  # a folder of mask frames
            if (self.mask / photo.stem).is_dir():
                return self.mask / photo.stem
            if len(self.photos) == 1 and _sources(self.mask, True) == [self.mask]:
                return self.mask
        if len(matches) != 1:
            raise InputError(f"{self.mask} has {len(matches) or 'no'} masks named {photo.stem}")
        return matches[0]

    def _save_clip(self, result: api.ClipResult, progress: Listener) -> Path:
        path = self.out if self.to_file else self._free(self.out, result.clip.stem, result.suffix)
        self.kept.add(_identity(result.save(path, progress)))
        if self.masks_out:
            stem = result.clip.stem if self.to_file else path.stem
            self.kept.add(_identity(result.save_mask(self._free(self.masks_out, stem, ".mp4"), progress)))
        return path

    def _save(self, photo: Path, result: api.Result) -> Path:
        if self.to_file:
            path = result.save(self.out)
            self.kept.add(_identity(path))
        else:
            path = self._put(result.picture, self.out, photo.stem, media.suffix_for(result.picture))
        if self.masks_out:
            shared = self.stems[photo.stem] > 1
            stem = photo.stem if self.to_file else path.name if shared else path.stem
            self._put(media.mask_picture(result.damage), self.masks_out, stem, ".png")
        return path

    def _put(self, picture: media.Picture, folder: Path, stem: str, suffix: str) -> Path:
        data = media.encode(picture, folder / f"{stem}{suffix}")
        write_atomically(path := self._free(folder, stem, suffix, data), data)
        self.kept.add(_identity(path))
        return path

    def _free(self, folder: Path, stem: str, suffix: str, data: bytes | None = None) -> Path:
        """The first of stem, stem-2, stem-3... that is free or already holds `data`."""
        path, number = folder / f"{stem}{suffix}", 1
        while _identity(path) in self.kept or (path.exists() and not self._replaceable(path, data)):
            number += 1
            path = folder / f"{stem}-{number}{suffix}"
        return path

    def _replaceable(self, path: Path, data: bytes | None) -> bool:
        return path.is_file() and (self.overwrite or (data is not None and path.read_bytes() == data))
