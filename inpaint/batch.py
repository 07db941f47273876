"""Runs a task over files and folders, and chooses names under which nothing is lost."""

import itertools
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from . import api, media
from .atomic import write_atomically
from .errors import InputError
from .tasks import Task


def _images(folder: Path) -> list[Path]:
    """Hidden files and files named as something else, such as sidecars, are not photos."""
    files = (path for path in folder.iterdir() if not path.is_dir() and not path.name.startswith("."))
    return sorted(path for path in files if path.suffix.lower() in media.FORMAT_OF or media.is_image(path))


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every name of one file: through links, or in another case."""
    return (path.stat().st_dev, path.stat().st_ino) if path.exists() else None


class Batch:
    def __init__(
        self, inputs: Sequence[Path], out: str, mask: Path | None, masks_out: Path | None, overwrite: bool
    ) -> None:
        self.out, self.mask, self.masks_out, self.overwrite = Path(out), mask, masks_out, overwrite
        listed = {path: _images(path) if path.is_dir() else [path] for path in inputs}
        self.empty = [path for path, files in listed.items() if not files]
        self.photos = list(dict.fromkeys(itertools.chain(*listed.values())))
        self.stems = Counter(photo.stem for photo in self.photos)
        self.masks = [] if mask is None else _images(mask) if mask.is_dir() else [mask]
        self.kept = {_identity(path) for path in (*self.photos, *self.masks)} - {None}
        self.to_file = self.out.suffix[1:].isalpha() and not self.out.is_dir() and not out.endswith(("/", os.sep))
        if self.to_file:
            media.format_for(self.out)
            if len(self.photos) > 1:
                raise InputError(f"{out}: there are {len(self.photos)} photos, so the output must be a folder")
            if _identity(self.out) in self.kept:
                raise InputError(f"{out}: this is an input, and inputs are never overwritten")
        for folder in (None if self.to_file else self.out, masks_out):
            if folder and folder.exists() and not folder.is_dir():
                raise InputError(f"{folder}: this is a file, where a folder is needed")

    def run(self, task: Task, options: dict[str, Any]) -> Iterator[str | InputError]:
        """A line for each photo that is done, and an error for each that is not."""
        for folder in self.empty:
            yield InputError(f"{folder}: the folder holds no images; subfolders are not searched")
        for photo in self.photos:
            try:
                result = api.run(task, photo, self._mask_for(photo), None, **options)
                yield f"{photo} -> {self._save(photo, result)}: {result.summary} ({result.seconds:.1f} s)"
            except InputError as error:
                yield error if str(error).startswith(f"{photo}:") else InputError(f"{photo}: {error}")

    def _mask_for(self, photo: Path) -> Path | None:
        if self.mask is None or not self.mask.is_dir():
            return self.mask
        matches = [m for m in self.masks if m.stem == photo.name] or [m for m in self.masks if m.stem == photo.stem]
        if len(matches) != 1:
            raise InputError(f"{self.mask} has {len(matches) or 'no'} masks named {photo.stem}")
        return matches[0]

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
        """Writes under the first of stem, stem-2, stem-3... that is free or already holds these bytes."""
        path, number = folder / f"{stem}{suffix}", 1
        data = media.encode(picture, path)
        while _identity(path) in self.kept or (path.exists() and not self._replaceable(path, data)):
            number += 1
            path = folder / f"{stem}-{number}{suffix}"
        write_atomically(path, data)
        self.kept.add(_identity(path))
        return path

    def _replaceable(self, path: Path, data: bytes) -> bool:
        return path.is_file() and (self.overwrite or path.read_bytes() == data)
