"""Frames of an animated GIF."""

import av
import numpy as np
from PIL import Image

from .clip import Clip
from .palettes import nearest, packed, unpacked

COLOURS = 255  # and one for transparency


def looping(clip: Clip) -> dict[str, str]:
    """The muxer's option that repeats the result as often as `clip`."""
    if clip.container != "gif":
        return {}
    with Image.open(clip.files[0]) as image:
        return {"loop": str(image.info.get("loop", -1))}


def painted(rgba: np.ndarray, rgb: np.ndarray, where: np.ndarray) -> av.VideoFrame:
    """Paints in the frame's own colours if it has a palette's worth, so that the rest stays exact."""
    own, new = unpacked(np.unique(packed(rgba[rgba[..., 3] > 0]))), rgb[where]
    if 64 < len(own) <= COLOURS + 1 and len(new):
        new = own[nearest(own, new)]
    rgba[..., :3][where] = new
    return av.VideoFrame.from_ndarray(rgba, "rgba")


def indexed(frame: av.VideoFrame) -> av.VideoFrame:
    rgba = frame.to_ndarray(format="rgba")
    clear = rgba[..., 3] < 128
    codes, index = np.unique(packed(rgba)[~clear], return_inverse=True)
    colours, indices = unpacked(codes), np.full(clear.shape, COLOURS, np.uint8)
    if len(codes) > COLOURS + (not clear.any()):
        image = Image.fromarray(rgba[~clear][None, :, :3]).quantize(COLOURS, Image.Quantize.MAXCOVERAGE)
        colours, index = np.reshape(image.getpalette() or [], (-1, 3))[:COLOURS], np.asarray(image)[0]
    indices[~clear] = index
    palette = np.zeros((COLOURS + 1, 4), np.uint8)  # alpha comes first
    palette[:COLOURS, 0] = 255
    palette[: len(colours)] = np.insert(colours, 0, 255, 1)
    return av.VideoFrame.from_ndarray((indices, palette), "pal8")
