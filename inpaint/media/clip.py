"""Reads a video, an animated GIF or a list of stills as a stream of frames. Files are told by content."""

import contextlib
import io
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.rational import AVRational
from av.stream import Disposition
from PIL import Image

from ..errors import InputError, reason
from ..limits import MAX_FRAME_PIXELS, MAX_FRAMES
from .formats import FORMAT_OF
from .picture import eight_bit
from .read import files_in, images_in, is_image, read, upright

ClipSource = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
VIDEO_NAMES = "MP4, MOV, WebM, MKV, MPG, AVI or GIF"
VIDEO_SUFFIXES = {".mp4", ".m4v", ".mov", ".webm", ".mkv", ".mpg", ".mpeg", ".ts", ".mts", ".avi", ".3gp"}
# No playlists or scripts, which would make FFmpeg open whatever files and addresses they name.
CONTAINERS = {"format_whitelist": "mov,matroska,mpeg,mpegts,mpegvideo,avi,gif,apng", "protocol_whitelist": "file"}
# EXIF's number for a display matrix, by the signs of its first two rows.
ORIENTATIONS = {
    (-1, 0, 0, 1): 2, (-1, 0, 0, -1): 3, (1, 0, 0, -1): 4,
    (0, 1, 1, 0): 5, (0, 1, -1, 0): 6, (0, -1, -1, 0): 7, (0, -1, 1, 0): 8,
}  # fmt: skip


@dataclass(frozen=True)
class Clip:
    name: str  # for messages
    stem: str
    files: tuple[Path, ...]
    container: str  # FFmpeg's name for it; empty for stills
    rate: Fraction  # frames a second, on average
    stored: tuple[int, int] = (0, 0)  # the frames' shape before they are turned upright
    count: int = 0  # from the packets; a stream that starts mid-picture can have a few frames fewer
    display: tuple[int, ...] | None = None  # the matrix by which players turn it

    @property
    def orientation(self) -> int:
        corners = np.zeros(4) if self.display is None else np.take(self.display, [0, 1, 3, 4])
        return ORIENTATIONS.get(tuple(np.sign(corners) * (np.abs(corners) > np.abs(corners).max() / 2)), 1)

    @property
    def shape(self) -> tuple[int, int]:
        """As the viewer sees it."""
        return self.stored[::-1] if self.orientation > 4 else self.stored

    def rgb(self, frame: av.VideoFrame) -> np.ndarray:
        return np.ascontiguousarray(upright(frame.to_ndarray(format="rgb24"), self.orientation))

    def as_stored(self, pixels: np.ndarray) -> np.ndarray:
        """Upright `pixels`, turned back."""
        return np.ascontiguousarray(upright(pixels, {6: 8, 8: 6}.get(self.orientation, self.orientation)))

    def frames(self) -> Iterator[av.VideoFrame]:
        with self.playing(sound=False) as (_, items):
            yield from items

    def images(self) -> Iterator[np.ndarray]:
        return map(self.rgb, self.frames())

    @contextlib.contextmanager
    def playing(self, sound: bool) -> Iterator[tuple[InputContainer | None, Iterator[Any]]]:
        """The open file, and its decoded frames among its audio packets. Frames have rising times and one size."""
        if not self.container:
            yield None, self._stills()
        else:
            with _opened(self.files[0], self.name) as container:
                yield container, self._decoded(container, sound)

    def _stills(self) -> Iterator[av.VideoFrame]:
        for index, file in enumerate(self.files):
            picture = read(file)
            if index and picture.shape != self.stored:
                raise InputError(
                    f"{file}: it differs in size from {self.files[0].name}, so the two are not frames of one clip;"
                    " repair separate photos one by one"
                )
            frame = av.VideoFrame.from_ndarray(eight_bit(picture.rgb()), "rgb24")
            frame.pts, frame.duration, frame.time_base = index, 1, 1 / self.rate
            yield frame

    def _decoded(self, container: InputContainer, sound: bool) -> Iterator[Any]:
        video, count, last = picture_stream(container), 0, None
        video.cctx.options = {"err_detect": "explode", "max_pixels": str(2 * MAX_FRAME_PIXELS)}
        tick = fraction(video.time_base, 1 / self.rate)
        step = max(1, round(1 / (self.rate * tick)))
        with _explained(self.name):
            for packet in container.demux([video, *(container.streams.audio if sound else ())]):
                if packet.stream is not video:
                    yield packet
                    continue
                for frame in video.decode(packet):
                    if frame.is_corrupt:
                        raise InputError(f"{self.name}: the file is corrupt at frame {count + 1}")
                    if frame.pts is None or (last is not None and frame.pts <= last):
                        frame.pts = 0 if last is None else last + (step if frame.pts is None else 1)
                    frame.time_base, frame.duration, last, count = tick, frame.duration or step, frame.pts, count + 1
                    yield frame.reformat(self.stored[1], self.stored[0]) if all(self.stored) else frame


def fraction(value: AVRational, otherwise: Fraction) -> Fraction:
    return Fraction(value.numerator, value.denominator) if value else otherwise


def picture_stream(container: InputContainer) -> av.VideoStream:
    """Cover art is no video."""
    return next(s for s in container.streams.video if not s.disposition & Disposition.attached_pic and s.cctx)


@contextlib.contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, PermissionError) as error:
        raise InputError(f"{name}: {reason(error)}") from None
    except av.FFmpegError as error:
        raise InputError(f"{name}: the file is truncated or corrupt ({reason(error)})") from None


@contextlib.contextmanager
def _opened(path: Path, name: str) -> Iterator[InputContainer]:
    with _explained(name):
        file = io.FileIO(path)
    with file:
        file.name = ""  # FFmpeg would trust the extension
        try:
            container = av.open(file, "r", container_options=CONTAINERS)
        except (av.FFmpegError, OSError):
            cause = f"the file is corrupt, or is neither a photo nor a video in {VIDEO_NAMES}"
            raise InputError(f"{name}: {cause if path.stat().st_size else 'the file is empty'}") from None
        with container:
            yield container


def _check_limits(name: str, shape: tuple[int, int], count: int) -> None:
    if shape[0] * shape[1] > MAX_FRAME_PIXELS:
        raise InputError(f"{name}: frames of {shape[1]}×{shape[0]} are above the limit of 4096×2304 pixels")
    if count > MAX_FRAMES:
        raise InputError(f"{name}: the clip is above the limit of {MAX_FRAMES:,} frames; cut it into parts")


def _counted(container: InputContainer, video: av.VideoStream, name: str) -> int:
    """The frames, without decoding any. A file that ends before it says it does is refused."""
    count, end = 0, 0.0
    _check_limits(name, (video.cctx.height, video.cctx.width), video.frames)
    for packet in container.demux():
        if packet.is_corrupt and packet.stream is video and "mpeg" not in container.format.name:
            raise InputError(f"{name}: the file is truncated or corrupt at frame {count + 1}")
        count += packet.stream is video and bool(packet.size) and not packet.is_discard
        _check_limits(name, (0, 0), count)
        if packet.pts is not None:
            end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
    stated = (container.duration or 0) / av.time_base
    if end < stated - max(0.25, 0.001 * stated, 2 * stated / max(count, 8)):
        raise InputError(f"{name}: the file is truncated: it ends at {end:.1f} of {stated:.1f} seconds")
    return count


def _from_video(path: Path) -> Clip:
    name = os.fspath(path)
    with _opened(path.resolve(), name) as container, _explained(name):
        try:
            video = picture_stream(container)
        except StopIteration:
            raise InputError(f"{name}: the file has no video") from None
        rate = fraction(video.average_rate or video.guessed_rate, Fraction(25))
        count = _counted(container, video, name)
        return Clip(name, path.stem, (path.resolve(),), container.format.name, rate, count=count)


def stem_of(source: Path) -> str:
    """A folder has no extension, so it keeps its whole name."""
    return Path(os.path.abspath(source)).name if source.is_dir() else source.stem


def _natural(path: Path) -> list[Any]:
    """Sorts frame-2 before frame-10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", path.stem.casefold()))]


def open_clip(source: ClipSource, fps: float = 25) -> Clip:
    """`source` is a file, a folder of stills or a list of them. `fps` is the rate of stills."""
    rate = Fraction(fps).limit_denominator(1001)
    if not isinstance(source, str | os.PathLike):
        files = tuple(sorted(map(Path, source), key=_natural))
        clip = Clip("the frames", "frames", files, "", rate, count=len(files))
    elif (path := Path(source)).is_dir():
        files = tuple(sorted(images_in(path), key=_natural))
        clip = Clip(os.fspath(path), stem_of(path), files, "", rate, count=len(files))
    else:
        clip = _from_video(path)
    _check_limits(clip.name, (0, 0), clip.count)
    with contextlib.closing(clip.frames()) as frames:  # type: ignore[type-var]
        if (first := next(frames, None)) is None:
            raise InputError(f"{clip.name}: there are no frames")
    _check_limits(clip.name, (first.height, first.width), 0)
    matrix = first.side_data.get("DISPLAYMATRIX")
    display = None if matrix is None else tuple(np.frombuffer(bytes(matrix), np.int32).tolist())
    return replace(clip, stored=(first.height, first.width), display=display)


def is_video(path: Path) -> bool:
    """By name or by content."""
    try:
        if is_image(path):
            with Image.open(path) as image:
                return image.format in ("GIF", "PNG") and bool(getattr(image, "is_animated", False))
        if path.suffix.lower() in VIDEO_SUFFIXES:
            return True
        with _opened(path.resolve(), "") as container:
            return bool(container.streams.video)
    except (InputError, OSError, Image.DecompressionBombError):
        return False


def pictures_and_videos_in(folder: Path) -> list[Path]:
    return sorted({*images_in(folder), *filter(is_video, files_in(folder))})


def is_clip(source: object) -> bool:
    """Whether `source` is anything but one photo. A bad file goes to the reader that its name suggests."""
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        return path.is_dir() or is_video(path) or not (is_image(path) or path.suffix.lower() in FORMAT_OF)
    return isinstance(source, list | tuple) and all(isinstance(file, str | os.PathLike) for file in source)
