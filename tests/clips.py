"""Clips for the tests, made from a photo that is not in the training corpus."""

from fractions import Fraction

import av
import cv2
import numpy as np
from skimage import data

ASTRONAUT = data.astronaut()


def filmed(count=12, size=(200, 176), photo=ASTRONAUT, centre=(225, 125), zoom=1.0):
    """A drifting camera's view of `photo`. By default the face is in the middle, about 90 pixels wide."""
    frames = []
    for step in range(count):
        camera = cv2.getRotationMatrix2D(centre, 2 * np.sin(step / 6), zoom)
        camera[:, 2] += np.divide(size, 2) - centre + (3 * np.sin(step / 4), 2 * np.cos(step / 5))
        frames.append(cv2.warpAffine(photo, camera, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT))
    return np.array(frames)


def boxed(clean, start=(45, 60), end=(115, 95), size=(44, 34), colour=(20, 200, 90)):
    """`clean` under a box whose corner goes from `start` to `end`, and its masks."""
    masks = np.zeros(clean.shape[:3], bool)
    for mask, (x, y) in zip(masks, np.linspace(start, end, len(clean)).astype(int), strict=True):
        mask[y : y + size[1], x : x + size[0]] = True
    return np.where(masks[..., None], colour, clean).astype(np.uint8), masks


def write(path, frames, codec="libx264", form="yuv444p", times=None, sounds=(), turn=None, container=None, tags=None):
    """Without loss by default. `times` are in milliseconds, and `sounds` are (codec, language) pairs."""
    frames = np.repeat(frames[..., None] * np.uint8(255), 3, 3) if frames.dtype == bool else frames
    times = times or range(0, 40 * len(frames), 40)
    options = {"movflags": "+faststart"} if path.suffix == ".mp4" else {}
    with av.open(path, "w", container, options=options) as out:
        exact = {"libx264": {"qp": "0"}, "libvpx-vp9": {"lossless": "1"}}.get(codec, {"b": "4M"})
        video = out.add_stream(codec, 25, exact, width=frames.shape[2], height=frames.shape[1], pix_fmt=form)
        if "mpeg" not in codec:
            video.cctx.time_base = Fraction(1, 1000)
        for name, value in (tags or {}).items():
            setattr(video.cctx, name, value)
        if turn:
            video.set_display_rotation(*turn)
        tracks = [out.add_stream(name, 48000, {"strict": "-2"}, layout="stereo") for name, _ in sounds]
        for track, (_, language) in zip(tracks, sounds, strict=True):
            track.metadata["language"] = language
        for time, pixels in zip(times, frames, strict=True):
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24").reformat(
                format=form, **{f"dst_{name}": value for name, value in (tags or {}).items()}
            )
            frame.pts, frame.time_base = time, Fraction(1, 1000)
            out.mux(video.encode(frame))
        out.mux(video.encode())
        for number, track in enumerate(tracks):
            clock = np.arange(48 * (times[-1] + 40)) / 48000
            wave = np.float32([0.4 * np.sin(2 * np.pi * 440 * (number + 1) * clock) * (clock > 0.2)] * 2)
            sound = av.AudioFrame.from_ndarray(wave, "fltp", "stereo")
            sound.sample_rate, sound.pts = 48000, 0
            out.mux(track.encode(sound) + track.encode())
    return path


def decoded(path):
    with av.open(path) as container:
        return list(container.decode(video=0))


def read(path):
    return np.array([frame.to_ndarray(format="rgb24") for frame in decoded(path)])


def sounds(path):
    """Per audio stream: its codec, language, pitch, and the time at which its tone starts."""
    found = []
    with av.open(path) as container:
        count = len(container.streams.audio)
    for index in range(count):
        with av.open(path) as container:
            stream, mono = container.streams.audio[index], av.AudioResampler("flt", "mono", 48000)
            frames = list(container.decode(stream))
            wave = np.hstack([part.to_ndarray()[0] for frame in frames for part in mono.resample(frame)])
            pitch = np.abs(np.fft.rfft(wave, 48000)).argmax()
            start = frames[0].time + (np.abs(wave) > 0.15).argmax() / 48000
            found.append((stream.cctx.codec.canonical_name, stream.language, pitch, start))
    return found
