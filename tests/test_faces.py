"""What the face task does to the pictures."""

import gc
import itertools

import cv2
import numpy as np
import pytest
from clips import ASTRONAUT, boxed, filmed, write
from pictures import f1, photo, psnr
from PIL import Image
from skimage import data

import inpaint
from inpaint.engine.video import borrow
from inpaint.engine.video.frame import Frame
from inpaint.tasks.faces import Tally, repair_frames
from inpaint.training import variants

EYE = {"start": (104, 52), "end": (104, 52), "size": (34, 26)}


def repaired(frames, masks=None):
    done, tally = list(repair_frames(frames, masks, 0.5)), Tally()
    for frame in done:
        tally.add(frame)
    return np.array([frame.image for frame in done]), done, tally


def frame_by_frame(damaged, masks):
    return np.array([inpaint.blind(*pair, erase=True).array for pair in zip(damaged, masks, strict=True)])


def flicker(result, clean, masks):
    return np.abs(np.diff(result - clean.astype(float), axis=0))[masks[1:] & masks[:-1]].mean()


@pytest.mark.parametrize("given", [True, False])
def test_what_other_frames_show_is_borrowed(given):
    damaged, masks = boxed(clean := filmed(16))
    result, frames, tally = repaired(damaged, masks if given else None)
    assert psnr(result[masks], clean[masks]) > 30 and tally.borrowed > 20 * (tally.generated + tally.filled)
    assert f1(np.array([frame.damage for frame in frames]) * 255, masks) > 0.95
    assert np.array_equal(result[:, :50], clean[:, :50])


def test_what_no_frame_shows_is_generated_steadily_and_better_than_by_the_filler():
    damaged, masks = boxed(clean := filmed(8), **EYE)
    result, _, tally = repaired(damaged, masks)
    alone = frame_by_frame(damaged, masks)
    assert tally.generated > tally.borrowed and not tally.filled
    assert psnr(result[masks], clean[masks]) > psnr(alone[masks], clean[masks]) + 1
    assert flicker(result, clean, masks) < flicker(alone, clean, masks)
    assert np.abs(result[masks].mean(0) - clean[masks].mean(0)).max() < 10


def test_a_still_face_comes_out_the_same_under_any_hole():
    damaged, masks = boxed(filmed(1).repeat(6, 0), (70, 60), (90, 75))
    result = repaired(damaged, masks)[0][:, 55:115, 65:140]
    assert min(psnr(a, b) for a, b in itertools.combinations(result, 2)) > 35


def test_landmarks_hold_under_damage():
    damaged, masks = boxed(clean := filmed(12))
    free, covered = (
        np.array([frame.faces[1] for frame in repaired(*pair)[1]])
        for pair in ((clean, masks & False), (damaged, masks))
    )
    assert np.abs(free[0, [37, 44]] - [(78, 65), (123, 68)]).max() < 5
    assert np.linalg.norm(covered - free, axis=2).mean() < 2


def test_nothing_is_borrowed_across_a_cut():
    clean = np.concatenate([filmed(6), filmed(6, photo=np.ascontiguousarray(ASTRONAUT[:, ::-1]), centre=(287, 125))])
    damaged, masks = boxed(clean[6:], **EYE)
    _, frames, tally = repaired(np.concatenate([clean[:6], damaged]), np.concatenate([masks & False, masks]))
    assert [frame.scene for frame in frames] == [0] * 6 + [1] * 6 and tally.generated > tally.borrowed


def test_several_faces():
    damaged, masks = boxed(clean := filmed(8), **EYE)
    damaged, masks, clean = (np.concatenate([x, x[::-1, :, ::-1]], 2) for x in (damaged, masks, clean))
    result, frames, tally = repaired(damaged, masks)
    assert all(set(frame.faces) == {1, 2} for frame in frames) and not tally.filled
    assert psnr(result[masks], clean[masks]) > psnr(frame_by_frame(damaged, masks)[masks], clean[masks]) + 1


def test_without_a_face_the_filler_runs_steadily_and_says_so():
    clean = filmed(1, photo=data.coffee(), centre=(480, 300)).repeat(8, 0)
    damaged, masks = boxed((clean + np.random.default_rng(0).normal(0, 2, clean.shape)).clip(0, 255), **EYE)
    result, _, tally = repaired(damaged, masks)
    alone = frame_by_frame(damaged, masks)
    assert "its surroundings; no face was found in 8 of them" in tally.summary() and not tally.generated
    assert flicker(result, clean, masks) < 0.25 * flicker(alone, clean, masks)


def test_a_face_that_was_seen_long_ago_is_still_borrowed(monkeypatch):
    monkeypatch.setattr(borrow, "REACH", (3, 3))
    damaged, masks = boxed(clean := filmed(20), **EYE)
    damaged[:2], masks[:2] = clean[:2], False
    assert psnr(repaired(damaged, masks)[0][-1][masks[-1]], clean[-1][masks[-1]]) > 28


def test_frames_stream(monkeypatch):
    monkeypatch.setattr(borrow, "REACH", (4, 4))
    damaged, masks = boxed(filmed(10, (64, 48)), (5, 5), (40, 30), (10, 10))
    held = [
        sum(type(thing) is Frame for thing in gc.get_objects())
        for frame in repair_frames(itertools.cycle(damaged), itertools.islice(itertools.cycle(masks), 200), 0.5)
        if frame.index in (60, 160)
    ]
    assert held[1] <= held[0] + borrow.KEEPSAKES < 60


@pytest.mark.parametrize("bars", [0, 40])
def test_a_clean_clip_is_left_alone(tmp_path, bars):
    result = inpaint.faces(write(tmp_path / "a.mp4", np.pad(filmed(5), ((0, 0), (bars, bars), (0, 0), (0, 0)))))
    assert not result.found and all(np.array_equal(frame.array, frame.before) for frame in result.frames())


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (40, 7), (9, 300)])
def test_any_size(size):
    frames = filmed(3, size)
    masks = np.zeros(frames.shape[:3], bool)
    masks[1, 0, 0] = True
    assert repaired(frames, masks)[0].shape == frames.shape


def test_a_mask_that_leaves_nothing_is_refused(tmp_path):
    with pytest.raises(inpaint.InputError, match="leaves nothing of frame 1"):
        inpaint.faces(write(tmp_path / "a.mp4", filmed(3)), np.ones((176, 200), bool))


@pytest.mark.parametrize("zoom", [1, 4])
def test_one_photo_keeps_its_depth(zoom):
    (damaged,), (mask,) = boxed(filmed(1), **EYE)
    clean, damaged, mask = (
        cv2.resize(x.view(np.uint8), None, None, zoom, zoom, 0) for x in (filmed(1)[0], damaged, mask)
    )
    result = inpaint.faces(deep := damaged.astype(np.uint16) * 256 + 9, mask)
    assert len(result.landmarks) == 1 and np.array_equal(result.array[: 40 * zoom], deep[: 40 * zoom])
    assert psnr(np.array(result.image)[mask > 0], clean[mask > 0]) > 18


@pytest.mark.parametrize("name", ["coffee", "rocket"])
def test_no_face_is_made_up(name):
    (damaged,), (mask,) = boxed(photo(name)[None], (130, 80), (130, 80), (90, 70))
    assert "no face was found" in inpaint.faces(damaged, mask).summary


def test_the_papers_variants(tmp_path):
    face = filmed(1)[0]
    Image.fromarray(face).save(tmp_path / "a.png")
    np.savez(tmp_path / "landmarks.npz", names=["a.png"], points=inpaint.faces(face, face[..., 0] * 0).landmarks)
    scores = variants.evaluate(tmp_path, list(variants.VARIANTS), count=1, steps=2, seed=0)
    assert len({row[0] for row in scores.values()}) == 7
    assert scores["M3"][0] > scores["search"][0] + 2


def test_the_colour_under_transparent_pixels_does_not_guide_the_fill():
    clear, mask = np.dstack([filmed(1)[0], np.full(filmed(1).shape[1:3], 255, np.uint8)]), np.zeros((176, 200), bool)
    clear[:, :40, 3], mask[60:100, 40:60] = 0, True
    green = clear.copy()
    green[:, :40, :3] = (0, 255, 0)
    assert np.array_equal(*(inpaint.faces(image, mask).array[:, 40:] for image in (clear, green)))
