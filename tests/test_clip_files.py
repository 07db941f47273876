"""Whatever a clip's file holds comes back, and a bad one is refused."""

import subprocess
import sys

import av
import numpy as np
import pytest
from clips import boxed, decoded, filmed, read, sounds, write
from pictures import psnr
from PIL import Image, ImageSequence

import inpaint
from inpaint.cli import main
from inpaint.media import clip

CLEAN = filmed(10)
DAMAGED, MASKS = boxed(CLEAN)
UNEVEN = [0, 40, 60, 130, 170, 400, 410, 450, 530, 600]


@pytest.fixture
def masks(tmp_path):
    return write(tmp_path / "masks.mp4", MASKS)


def mended(frames):
    return psnr(frames[MASKS], CLEAN[MASKS]) > 26


@pytest.mark.parametrize(
    "name, codec, sound, kept",
    [
        ("a.mp4", "libx264", "aac", "aac"),
        ("a.MOV", "libx264", "pcm_s16le", "aac"),
        ("a.webm", "libvpx-vp9", "libopus", "opus"),
        ("a.mkv", "libx264", "ac3", "aac"),
        ("a.mpg", "mpeg1video", "mp2", "aac"),
        ("a.avi", "mpeg4", "libmp3lame", "mp3"),
    ],
)
def test_frames_times_and_sounds_are_kept(tmp_path, masks, name, codec, sound, kept):
    tracks = [(sound, "eng"), (sound, "fra")]
    source = write(tmp_path / name, DAMAGED, codec, "yuv420p", None if "mpeg" in codec else UNEVEN, tracks)
    assert main(["faces", str(source), "--mask", str(masks), "-o", str(tmp_path / "out")]) == 0
    (out,) = (tmp_path / "out").iterdir()
    assert out.name == ("a.webm" if name == "a.webm" else "a.mp4")
    assert mended(read(out)) and decoded(out)[0].format.name == "yuv420p"
    assert [f.time for f in decoded(out)] == pytest.approx([f.time for f in decoded(source)], abs=1e-3)
    assert len(sounds(out)) == 2
    for (codec, language, pitch, start), (_, *before) in zip(sounds(out), sounds(source), strict=True):
        assert (codec, language, pitch) == (kept, before[0] or "und", before[1])
        assert start == pytest.approx(before[2], abs=0.005)


@pytest.mark.parametrize("turn", [(90,), (180,), (270,), (0, True), (90, True)])
def test_a_turned_clip_is_repaired_upright_and_keeps_its_flag(tmp_path, masks, turn):
    unmirrored = DAMAGED[:, :, ::-1] if turn[1:] else DAMAGED
    stored = np.ascontiguousarray(np.rot90(unmirrored, -turn[0] // 90, (1, 2)))
    source = write(tmp_path / "phone.mp4", stored, turn=turn)
    result = inpaint.faces(source, masks)
    assert mended(np.array([frame.array for frame in result.frames()])) and "no face" not in result.summary
    out = result.save(tmp_path / "out.mp4")
    assert bytes(decoded(out)[0].side_data["DISPLAYMATRIX"]) == bytes(decoded(source)[0].side_data["DISPLAYMATRIX"])
    assert mended(np.array(list(clip.open_clip(out).images())))


@pytest.mark.parametrize("form", ["yuv420p", "yuv444p", "yuv420p10le", "yuv422p"])
def test_lossless_keeps_every_sample_outside_the_repair(tmp_path, masks, form):
    tags = {"colorspace": 1, "color_range": 2 if form == "yuv444p" else 1}
    source = write(tmp_path / "a.mp4", DAMAGED, form=form, tags=tags)
    out = inpaint.faces(source, masks, lossless=True).save(tmp_path / "out.mp4")
    assert mended(read(out))
    for before, after in zip(decoded(source), decoded(out), strict=True):
        assert (after.format.name.replace("j", ""), after.colorspace, after.color_range) == (form, *tags.values())
        assert np.array_equal(*(frame.to_ndarray(format="rgb48le")[:50] for frame in (before, after)))


def test_hdr_stays_hdr(tmp_path, masks):
    tags = {"colorspace": 9, "color_range": 1, "color_primaries": 9, "color_trc": 18}
    source = write(tmp_path / "a.mov", DAMAGED, form="yuv420p10le", tags=tags)
    out = inpaint.faces(source, masks).save(tmp_path / "out.mp4")
    first = decoded(out)[0]
    assert first.format.name == "yuv420p10le" and {name: getattr(first, name) for name in tags} == tags
    clean = read(write(tmp_path / "clean.mov", CLEAN, form="yuv420p10le", tags=tags))
    assert psnr(read(out)[MASKS], clean[MASKS]) > 28 and psnr(read(out), clean) > 35


def test_odd_sizes(tmp_path):
    source = write(tmp_path / "a.mp4", np.ascontiguousarray(DAMAGED[:, :175, :199]))
    frames = read(inpaint.faces(source).save(tmp_path / "out.mp4"))
    assert frames.shape == (10, 175, 199, 3) and mended(np.pad(frames, ((0, 0), (0, 1), (0, 1), (0, 0))))


def test_a_folder_of_frames_is_read_in_natural_order(tmp_path):
    for name, frames in (("take", DAMAGED), ("masks", MASKS)):
        (tmp_path / name).mkdir()
        for number, frame in enumerate(frames, 5):
            Image.fromarray(frame).save(tmp_path / name / f"frame{number}.png")
    arguments = tmp_path / "take", "--mask", tmp_path / "masks", "-o", tmp_path / "out", "--lossless", "--fps", 10
    assert main(["faces", *map(str, arguments), "--save-masks", str(tmp_path / "found")]) == 0
    frames = read(tmp_path / "out/take.mp4")
    assert mended(frames) and np.array_equal(frames[:, :50], DAMAGED[:, :50])
    assert decoded(tmp_path / "out/take.mp4")[-1].time == pytest.approx(0.9)
    assert np.array_equal(read(tmp_path / "found/take.mp4")[..., 0] > 127, MASKS)


def test_a_gif_keeps_its_colours_delays_loops_and_transparency(tmp_path, masks):
    frames = [Image.fromarray(frame).quantize(200).convert("RGBA") for frame in DAMAGED]
    for frame in frames:
        frame.paste((0, 0, 0, 0), (0, 0, 20, 20))
    delays = [40, 80, 120, 40, 40, 200, 40, 40, 60, 300]
    frames[0].save(tmp_path / "a.gif", save_all=True, append_images=frames[1:], duration=delays, loop=3, disposal=2)
    assert main(["faces", str(tmp_path / "a.gif"), "--mask", str(masks), "-o", str(tmp_path / "out")]) == 0
    with Image.open(tmp_path / "out/a.gif") as out:
        assert out.info["loop"] == 3 and [frame.info["duration"] for frame in ImageSequence.Iterator(out)] == delays
        after = np.array([frame.convert("RGBA") for frame in ImageSequence.Iterator(out)])
    assert mended(after[..., :3])
    assert not after[:, :20, :20, 3].any()
    assert np.array_equal(after[:, 20:50, :, :3], read(tmp_path / "a.gif")[:, 20:50])


def test_a_clip_is_read_by_content(tmp_path, masks):
    assert inpaint.faces(write(tmp_path / "片 100%d.jpg", DAMAGED, container="matroska"), masks).found


def bad_file(folder, fault):
    path = folder / ("bad.mkv" if "matroska" in fault else "bad.mp4")
    data = write(path, filmed(30)).read_bytes()
    if fault == "sound only":
        with av.open(path, "w") as out:
            track, sound = out.add_stream("aac", 8000), av.AudioFrame("fltp", "stereo", 8000)
            for plane in sound.planes:
                plane.update(bytes(plane.buffer_size))
            sound.sample_rate = 8000
            out.mux(track.encode(sound) + track.encode())
    elif fault == "playlist":
        write(folder / "secret.mp4", DAMAGED)
        path.write_text("ffconcat version 1.0\nfile secret.mp4\n")
    elif fault == "garbled":
        path.write_bytes(data[: len(data) // 2] + bytes(20_000) + data[len(data) // 2 + 20_000 :])
    else:
        path.write_bytes({"empty": b"", "text": b"hello"}.get(fault, data[: len(data) // 2]))
    return path


@pytest.mark.parametrize(
    "fault, cause",
    [
        ("empty", "is empty"),
        ("text", "neither a photo nor a video"),
        ("playlist", "neither a photo nor a video"),
        ("sound only", "has no video"),
        ("cut", "truncated"),
        ("cut matroska", "truncated"),
        ("garbled", "corrupt"),
    ],
)
def test_a_bad_clip_is_refused_and_leaves_no_file(tmp_path, capsys, fault, cause):
    assert main(["faces", str(bad_file(tmp_path, fault)), "-o", str(tmp_path / "out/a.mp4")]) == 1
    error = capsys.readouterr().err
    assert cause in error and "bad." in error and error.count("\n") == 1
    assert not list(tmp_path.glob("out/*"))


@pytest.mark.parametrize(
    "masks, cause",
    [(MASKS[:7], "has 7 frames, but the clip has 10"), (MASKS[:, :100], "is 200×100, but the clip is 200×176")],
)
def test_a_mask_clip_must_fit(tmp_path, masks, cause):
    with pytest.raises(inpaint.InputError, match=cause):
        inpaint.faces(write(tmp_path / "a.mp4", DAMAGED), write(tmp_path / "masks.mp4", masks))


@pytest.mark.parametrize("limit", ["MAX_FRAMES", "MAX_FRAME_PIXELS"])
@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_limits(tmp_path, monkeypatch, limit, name):
    monkeypatch.setattr(clip, limit, 9)
    with pytest.raises(inpaint.InputError, match="above the limit"):
        inpaint.faces(write(tmp_path / name, DAMAGED))


def test_saving_loses_nothing(tmp_path, masks):
    def interrupt(share, stage):
        if share > 0.5:
            raise KeyboardInterrupt

    source = write(tmp_path / "a.mp4", DAMAGED, sounds=[("aac", "eng")])
    result, files = inpaint.faces(source, masks), {path: path.read_bytes() for path in tmp_path.iterdir()}
    for name, cause in (("a.mp4", "an input"), ("masks.mp4", "an input"), ("b.gif", "sound"), ("b.png", "extension")):
        with pytest.raises(inpaint.InputError, match=cause):
            result.save(tmp_path / name)
    with pytest.raises(KeyboardInterrupt):
        result.save(tmp_path / "b.mp4", interrupt)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == files


def test_a_folder_of_clips_with_masks_by_stem(tmp_path):
    for folder, frames in (("in", DAMAGED), ("masks", MASKS)):
        (tmp_path / folder).mkdir()
        for stem in "ab":
            write(tmp_path / folder / f"{stem}.mp4", frames)
    (tmp_path / "in/c.mp4").write_text("hello")
    command = [sys.executable, "-m", "inpaint", "faces", "in", "--mask", "masks", "-o", "in"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert mended(read(tmp_path / "in/a-2.mp4")) and mended(read(tmp_path / "in/b-2.mp4"))
