"""Puts a batch's results under names where nothing is lost."""

import filecmp
import os
import shutil
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from .. import media
from ..atomic import check_not_input, replacing
from ..errors import InputError
from ..media.record import OUTPUTS, output_for
from .sources import Masks, Sources, files_of, identity
from .work import Product


class Destination:
    """`out` is a folder, or the file for a single input."""

    def __init__(self, out: str, masks_out: Path | None, overwrite: bool, sources: Sources, masks: Masks) -> None:
        self.out, self.masks_out, self.overwrite = Path(out), masks_out, overwrite
        self.places = places = sources.places
        self.stems = Counter((place, media.stem_of(source)) for source, place in places.items())
        given = [*(file for source in places for file in files_of(source)), *masks.files()]
        self.kept = set(map(identity, given)) - {None}
        named = self.out.suffix[1:].isalpha() or self.out.suffix.lower() in OUTPUTS
        self.to_file = named and not self.out.is_dir() and not out.endswith(("/", os.sep))
        if self.to_file:
            (output_for if sources.clips and any(map(media.is_clip, places)) else media.format_for)(self.out)
            if len(places) > 1:
                raise InputError(f"{out}: there are {len(places)} photos, so the output must be a folder")
            check_not_input(self.out, given)
        for folder in (None if self.to_file else self.out, masks_out):
            if folder and folder.exists() and not folder.is_dir():
                raise InputError(f"{folder}: this is a file, where a folder is needed")

    def keep(self, files: Iterable[Path]) -> None:
        """No result takes the place of these, even with `overwrite`."""
        self.kept.update(map(identity, files))

    def placed(self, source: Path, product: Product) -> list[Path]:
        """Where the result now is, and then any mask."""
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
        self.keep([path])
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
