"""Writes new frames with a clip's own timing, rotation and sound, in a form that browsers play."""

import contextlib
import itertools
import os
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from av.container import InputContainer, OutputContainer
from av.video.reformatter import ColorRange, Colorspace, Interpolation

from ..atomic import replacing
from ..errors import InputError, reason
from . import gif
from .clip import Clip, fraction, picture_stream

# By extension: the container, the sound that is copied into it, and what other sound becomes.
IN_MP4 = "mp4", {"aac", "mp3", "opus", "flac"}, "aac"
IN_WEBM = "webm", {"opus", "vorbis"}, "libopus"
IN_MKV = "matroska", IN_MP4[1] | IN_WEBM[1], "aac"
OUTPUTS = {".mp4": IN_MP4, ".m4v": IN_MP4, ".mov": IN_MP4, ".webm": IN_WEBM, ".mkv": IN_MKV, ".gif": ("gif", set(), "")}
# Without B-frames, every frame's own duration survives in MP4.
H264 = {"crf": "16", "preset": "veryfast", "bf": "0"}
VP9 = {"crf": "14", "b": "0", "deadline": "realtime", "cpu-used": "6", "row-mt": "1", "lag-in-frames": "0"}
AV1 = {"crf": "16", "preset": "10"}
os.environ.setdefault("SVT_LOG", "1")  # that encoder prints its settings otherwise
COLOUR_TAGS = ("colorspace", "color_range", "color_primaries", "color_trc")
EXACT = Interpolation.BICUBIC | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INP
Edit = Callable[[av.VideoFrame], av.VideoFrame]


def clip_suffix(clip: Clip, lossless: bool) -> str:
    if clip.container == "gif" and not lossless:
        return ".gif"
    return ".webm" if "webm" in clip.container and clip.files[0].suffix.lower() == ".webm" else ".mp4"


def output_for(path: Path) -> tuple[str, set[str], str]:
    if path.suffix.lower() not in OUTPUTS:
        raise InputError(f"{path}: a clip's name must end in the extension of MP4, MOV, WebM, MKV or GIF")
    return OUTPUTS[path.suffix.lower()]


def _like(new: av.VideoFrame, old: av.VideoFrame, names: tuple[str, ...]) -> av.VideoFrame:
    for name in names:
        setattr(new, name, getattr(old, name))
    return new


def _planar(frame: av.VideoFrame, lossless: bool) -> av.VideoFrame:
    """`frame` in the form in which it is stored, which is mostly the one that it has."""
    form, deep = frame.format, frame.format.components[0].bits > 8
    from_rgb = form.is_rgb or form.has_palette or len(form.components) < 3
    if from_rgb and lossless:
        planar = frame.reformat(format="gbrp")
        planar.colorspace, planar.color_range = 0, ColorRange.JPEG  # 0 says RGB
        return planar
    sampling = "444" if form.chroma_width(2) == 2 else "422" if form.chroma_height(2) == 2 else "420"
    name = f"yuv{sampling if lossless else '420'}p{'10le' if deep and not from_rgb else ''}"
    if from_rgb:
        tags: dict[str, Any] = {"dst_colorspace": Colorspace.ITU709, "dst_color_range": ColorRange.MPEG}
        return frame.reformat(format=name, interpolation=EXACT, **tags)
    return frame.reformat(format=name, dst_color_range=frame.color_range, interpolation=EXACT)


def _samples(frame: av.VideoFrame) -> list[np.ndarray]:
    kind = np.uint16 if frame.format.components[0].bits > 8 else np.uint8
    return [
        np.frombuffer(memoryview(plane), kind).reshape(plane.height, -1)[:, : plane.width] for plane in frame.planes
    ]


def repainted(frame: av.VideoFrame, rgb: np.ndarray, where: np.ndarray, lossless: bool) -> av.VideoFrame:
    """`frame`, showing `rgb` in `where`. Every other sample keeps its value, with no trip through RGB."""
    base = _planar(frame, lossless)
    if not where.any():
        return base
    new = av.VideoFrame.from_ndarray(rgb, "rgb24")
    tags = {} if base.format.is_rgb else {"dst_colorspace": base.colorspace, "dst_color_range": base.color_range}
    new = new.reformat(format=base.format.name, interpolation=EXACT, **tags)  # type: ignore[arg-type]
    for ours, theirs in zip(_samples(new), _samples(base), strict=True):
        across, down = (-(-full // own) for full, own in zip(where.shape[::-1], ours.shape[::-1], strict=True))
        touched = cv2.dilate(where.view(np.uint8), np.ones((down, across), np.uint8), anchor=(0, 0))
        np.copyto(ours, theirs, where=touched[::down, ::across] == 0)
    return _like(new, base, COLOUR_TAGS)


def _codec(container: str, first: av.VideoFrame, lossless: bool) -> tuple[str, dict[str, str]]:
    """H.264 where every browser plays it. VP9 takes odd sizes and lossless frames, and AV1 ten bits."""
    if container == "gif":
        return "gif", {}
    if first.format.components[0].bits > 8:
        return ("libx264", {"qp": "0", "preset": "veryfast", "bf": "0"}) if lossless else ("libsvtav1", AV1)
    if lossless or first.width % 2 or first.height % 2 or container == "webm":
        return "libvpx-vp9", VP9 | ({"lossless": "1", "crf": "0"} if lossless else {})
    return "libx264", H264


def _picture(out: OutputContainer, clip: Clip, first: av.VideoFrame, lossless: bool) -> av.VideoStream:
    codec, options = _codec(out.format.name, first, lossless)
    stream: Any = out.add_stream(codec, clip.rate, dict(options), time_base=first.time_base)
    context = stream.cctx
    context.width, context.height, context.pix_fmt = first.width, first.height, first.format.name
    context.time_base, context.thread_count, context.thread_type = first.time_base, 0, "FRAME"
    _like(context, first, COLOUR_TAGS)
    return stream


class _Sound:
    """Copies one audio stream, or encodes it again if browsers would not play it."""

    def __init__(self, out: OutputContainer, source: av.AudioStream, copied: set[str], codec: str) -> None:
        self.out, self.source = out, source
        self.copies = source.cctx.codec.canonical_name in copied
        if self.copies:
            self.stream: Any = out.add_stream_from_template(source)
        else:
            channels, rate = source.cctx.channels, source.cctx.sample_rate
            rate = rate if codec == "flac" or (codec == "aac" and rate in (16000, 22050, 32000, 44100)) else 48000
            self.stream = out.add_stream(codec, rate, layout=f"{channels}c")
            self.stream.cctx.bit_rate = min(96_000, 4 * rate) * channels
        self.stream.metadata.update(source.metadata)
        self.stream.disposition = source.disposition

    def add(self, packet: av.Packet) -> None:
        if not self.copies:
            for frame in self.source.decode(packet):
                self.out.mux(self.stream.encode(frame))
        elif packet.size:
            packet.stream = self.stream
            self.out.mux(packet)

    def finish(self) -> None:
        if not self.copies:
            self.out.mux(self.stream.encode())


def _sounds(out: OutputContainer, source: InputContainer | None, path: Path, lossless: bool) -> dict[int, _Sound]:
    name, copied, codec = output_for(path)
    streams = source.streams.audio if source else ()
    if streams and name == "gif":
        raise InputError(f"{path}: a GIF cannot hold this clip's sound; use MP4")
    if not all(stream.cctx for stream in streams):
        raise InputError(f"{path}: the clip has sound in a format that cannot be read, and would lose it")
    codec = "flac" if lossless and name != "webm" else codec
    return {stream.index: _Sound(out, stream, copied, codec) for stream in streams}


@contextlib.contextmanager
def _writing(path: Path, clip: Clip) -> Iterator[OutputContainer]:
    name = output_for(path)[0]
    options = {"mp4": {"movflags": "+faststart"}, "gif": gif.looping(clip)}.get(name, {})
    with replacing(path) as part:
        try:
            with av.open(str(part.resolve()), "w", name, container_options=options) as out:
                yield out
        except av.FFmpegError as error:
            raise InputError(f"{path}: cannot be written: {reason(error)}") from error


def record(clip: Clip, path: Path, edit: Edit, *, lossless: bool, upright: bool, sound: bool = True) -> None:
    """Writes each frame of `clip` as `edit` returns it. `upright` says that those need no turning."""
    with clip.playing(sound) as (source, items), _writing(path, clip) as out:
        early = []
        while not isinstance(first := next(items), av.VideoFrame):
            early.append(first)

        def edited(frame: av.VideoFrame) -> av.VideoFrame:
            new = edit(frame)
            new = gif.indexed(new) if out.format.name == "gif" else _planar(new, lossless)
            new.pict_type = 0  # the encoder chooses its own key frames
            return _like(new, frame, ("time_base", "pts", "duration"))

        first = edited(first)
        video = _picture(out, clip, first, lossless)
        if clip.display and not upright:
            video.set_display_matrix(clip.display)
        if source:
            out.metadata.update(source.metadata)
            ratio = fraction(picture_stream(source).sample_aspect_ratio, Fraction(1))
            video.cctx.sample_aspect_ratio = 1 / ratio if upright and clip.orientation > 4 else ratio
        sounds, durations = _sounds(out, source if sound else None, path, lossless), {}
        for item in itertools.chain([first], early, items, [None]):
            if isinstance(item, av.Packet):
                sounds[item.stream_index].add(item)
                continue
            frame = item if item is first or item is None else edited(item)
            if frame is not None:
                durations[frame.pts] = frame.duration
            for packet in video.encode(frame):
                packet.duration = durations.pop(packet.pts, 0)
                out.mux(packet)
        for track in sounds.values():
            track.finish()
