"""Finds a batch's inputs, and the mask of each."""

import functools
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from .. import media
from ..errors import InputError, unreadable

Identity = tuple[int, int] | None


def identity(path: Path) -> Identity:
    """The same for every name of one file: through links, or in another case."""
    return (path.stat().st_dev, path.stat().st_ino) if os.path.exists(path) else None


def files_of(source: Path | None) -> list[Path]:
    """A file, or a folder's frames."""
    return [] if source is None else media.files_in(source) if source.is_dir() else [source]


def _contents(folder: Path, clips: bool) -> list[Path]:
    return media.pictures_and_videos_in(folder) if clips else media.images_in(folder)


def _are_frames(files: list[Path], clips: bool) -> bool:
    """For a task that takes `clips`, a folder of nothing but stills is one clip."""
    return bool(clips and files and not any(map(media.is_video, files)))


class Sources:
    """`places` has each input, and its folder within the tree that it was found in."""

    def __init__(self, inputs: Sequence[Path], clips: bool, apart: Sequence[Path | None]) -> None:
        """The folders in `apart` hold results or masks, and are not searched."""
        self.clips, self.apart = clips, {identity(folder) for folder in apart if folder}
        self.places: dict[Path, Path] = {}
        self.errors: list[InputError] = []
        for root in inputs:
            found = dict(self._under(root) if root.is_dir() else [(root, Path())])
            if not found:
                self.errors.append(InputError(f"{root}: the folder holds no images"))
            self.places |= {source: place for source, place in found.items() if source not in self.places}

    def _under(self, root: Path) -> Iterator[tuple[Path, Path]]:
        for name, below, _ in os.walk(root, onerror=lambda error: self.errors.append(unreadable(error))):
            folder = Path(name)
            below[:] = sorted(n for n in below if not n.startswith(".") and identity(folder / n) not in self.apart)
            files, place = _contents(folder, self.clips), folder.relative_to(root)
            yield from [(folder, place.parent)] if _are_frames(files, self.clips) else ((f, place) for f in files)


class Masks:
    """One mask for every input, or a folder of them that is flat or mirrors the inputs' tree."""

    def __init__(self, path: Path | None, clips: bool, count: int) -> None:
        self.path, self.clips, self.count = path, clips, count
        self._by_stem = functools.cache(self._listed)

    def _listed(self, folder: Path) -> dict[str, list[Path]]:
        stems = defaultdict(list)
        for file in _contents(folder, self.clips) if folder.is_dir() else ():
            stems[file.stem].append(file)
        return stems

    def files(self) -> list[Path]:
        return [] if self.path is None else [self.path, *self.path.rglob("*")]

    def of(self, source: Path, place: Path) -> Path | None:
        if self.path is None or not self.path.is_dir():
            return self.path
        stem, clip = media.stem_of(source), self.clips and media.is_clip(source)
        for folder in (self.path / place, self.path):
            stems = self._by_stem(folder)
            matches = stems.get(source.name) or stems.get(stem, [])
            if len(matches) > 1:
                raise InputError(f"{folder} has {len(matches)} masks named {stem}")
            if matches or (clip and (folder / stem).is_dir()):
                return matches[0] if matches else folder / stem
        if clip and self.count == 1 and _are_frames(_contents(self.path, True), True):
            return self.path
        raise InputError(f"{self.path} has no masks named {stem}")
