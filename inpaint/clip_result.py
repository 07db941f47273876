"""What the repair of a clip returns."""

import functools
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from PIL import Image

from .atomic import check_not_input
from .engine.progress import Listener, Progress
from .media import gif, record
from .media.clip import Clip
from .spool import Repaired, Spool


@dataclass(frozen=True, eq=False, repr=False)
class ClipResult:
    clip: Clip
    spool: Spool
    lossless: bool
    found: bool
    summary: str
    seconds: float
    inputs: tuple[Path, ...]

    def frames(self) -> Iterator[Repaired]:
        """One at a time. The input is read again, so it must still be there."""
        return (self.spool.over(index, image) for index, image in enumerate(self.clip.images()))

    @functools.cached_property
    def image(self) -> Image.Image:
        """The first frame."""
        return next(self.frames()).image

    @functools.cached_property
    def mask(self) -> Image.Image:
        """The first frame's damage in white."""
        return Image.fromarray(next(self.frames()).damage).convert("L")

    @property
    def suffix(self) -> str:
        return record.clip_suffix(self.clip, self.lossless)

    def save(self, path: str | os.PathLike[str], progress: Listener | None = None) -> Path:
        """Writes the repaired clip in the format that the name's extension says."""
        clip, as_gif = self.clip, record.output_for(Path(path))[0] == "gif"

        def edit(frame: av.VideoFrame, repaired: Repaired) -> av.VideoFrame:
            if as_gif:
                alpha = frame.to_ndarray(format="rgba")[..., 3] if clip.container == "gif" else 255
                rgba = np.dstack([repaired.before, np.broadcast_to(np.uint8(alpha), clip.shape)])
                return gif.painted(rgba, repaired.array, repaired.changed)
            rgb, where = clip.as_stored(repaired.array), clip.as_stored(repaired.changed)
            return record.repainted(frame, rgb, where, self.lossless)

        return self._write(Path(path), edit, progress, lossless=self.lossless, upright=as_gif)

    def save_mask(self, path: str | os.PathLike[str], progress: Listener | None = None) -> Path:
        """Writes the damage as a clip that can be given as a mask."""
        return self.draw(path, lambda frame: frame.damage * np.uint8(255), progress, lossless=True, sound=False)

    def draw(
        self,
        path: str | os.PathLike[str],
        picture: Callable[[Repaired], np.ndarray],
        progress: Listener | None = None,
        *,
        lossless: bool = False,
        sound: bool = True,
    ) -> Path:
        """Writes a clip of the same timing, with an RGB or grey `picture` of each frame."""

        def edit(_: av.VideoFrame, repaired: Repaired) -> av.VideoFrame:
            pixels = picture(repaired)
            new = av.VideoFrame.from_ndarray(pixels, "rgb24" if pixels.ndim == 3 else "gray")
            return new if pixels.ndim == 3 else new.reformat(format="yuv420p", src_color_range=2, dst_color_range=1)

        return self._write(Path(path), edit, progress, lossless=lossless, upright=True, sound=sound)

    def _write(
        self,
        path: Path,
        edit: Callable[[av.VideoFrame, Repaired], av.VideoFrame],
        progress: Listener | None,
        **how: bool,
    ) -> Path:
        check_not_input(path, self.inputs)
        indices = Progress(progress, "Writing").over(range(len(self.spool)))
        record.record(self.clip, path, lambda f: edit(f, self.spool.over(next(indices), self.clip.rgb(f))), **how)
        return path

    def __repr__(self) -> str:
        return f"<ClipResult: {self.summary}>"
