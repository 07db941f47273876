"""Turns clicks into a mask, with SAM 2.1 (Ravi et al. 2024) or, without the Hub, with the layout map."""

import functools
import math
import time
from collections.abc import Callable, Sequence
from typing import Any

import cv2
import numpy as np
import torch

from . import hub, run
from .device import device
from .layout import layout_chances
from .regions import floats, reduced, resized, resized_mask, widened

REPOSITORY, REVISION = "facebook/sam2.1-hiera-tiny", "de431c4043854a71d8101e17995dfe596bf101a5"
WITHOUT_SAM = "SAM 2.1 could not be loaded from the Hugging Face Hub, so a click picks a region of the layout map"
RETRY_SECONDS = 900
SIDE = 1024  # SAM's input, and the long side of a selection
SAME = 0.03  # a share of the photo: subtracting this near to an added point takes that click back
MEAN, DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)
Spot = tuple[float, float]  # x and y, as shares of the width and the height
# From a spot, and spots to stay off: masks for it, from a part to the whole, as scores that are positive inside.
Outlines = Callable[[Spot, tuple[Spot, ...]], list[np.ndarray]]


@functools.cache
def _load_sam() -> Any:
    folder = [hub.download(REPOSITORY, file, REVISION) for file in ("config.json", "model.safetensors")][0].parent
    from transformers import Sam2Config, Sam2Model, logging  # slow to import

    logging.disable_progress_bar()
    # The repository describes the video model, of which this is the part for single images.
    config = Sam2Config.from_dict(Sam2Config.get_config_dict(folder)[0] | {"model_type": "sam2"})
    return Sam2Model.from_pretrained(folder, config=config)


@functools.lru_cache(1)
def _sam_in(period: int) -> Any:
    """None if it cannot be had. The Hub's client takes a while to give up, so it is asked once a period."""
    try:
        return _load_sam()
    except Exception:  # the Hub's client, the file system and transformers each have their own
        return None


def loaded_sam() -> Any:
    return _sam_in(int(time.monotonic() // RETRY_SECONDS))


def _at(scores: np.ndarray, spot: Spot) -> Any:
    return scores[int(spot[1] * len(scores)), int(spot[0] * scores.shape[1])]


def _by_sam(photo: np.ndarray, sam: Any) -> Outlines:
    with torch.inference_mode():
        embedding = sam.get_image_embeddings(run.tensor((floats(resized(photo, (SIDE, SIDE))) - MEAN) / DEVIATION))

    @torch.inference_mode()
    def outlines(spot: Spot, off: tuple[Spot, ...]) -> list[np.ndarray]:
        points = torch.tensor([[[spot, *off]]], dtype=torch.float32, device=device()) * SIDE
        labels = torch.tensor([[[1] + [0] * len(off)]], device=device())
        found = sam(image_embeddings=embedding, input_points=points, input_labels=labels, multimask_output=True)
        scores, masks = found.iou_scores[0, 0].cpu().numpy(), found.pred_masks[0, 0].cpu().numpy()
        crisp = (masks > 1).sum((1, 2)) > 0.6 * (masks > -1).sum((1, 2))  # a whole object often scores low all the same
        return sorted(masks[crisp | (scores >= scores.max() - 0.25)], key=lambda mask: (mask > 0).sum())

    return outlines


def _by_layout(photo: np.ndarray) -> Outlines:
    """The paper's section 6.6.1: the region of the class that was clicked."""
    chances = layout_chances(photo, np.zeros((1, 1), bool))
    classes = resized(chances, reduced(chances.shape, 1 / 8)).argmax(2)

    def outlines(spot: Spot, off: tuple[Spot, ...]) -> list[np.ndarray]:
        labels = cv2.connectedComponents((classes == _at(classes, spot)).view(np.uint8))[1]
        return [np.where(labels == _at(labels, spot), 1.0, -1.0)]

    return outlines


class Selector:
    """Looks at a photo once, and then answers each click quickly."""

    def __init__(self, photo: np.ndarray) -> None:
        sam = loaded_sam()
        self.shape = reduced(photo.shape, max(1, max(photo.shape[:2]) / SIDE))
        self.notice = "" if sam else WITHOUT_SAM
        self.outlines = functools.lru_cache(32)(_by_sam(photo, sam.to(device())) if sam else _by_layout(photo))

    def _solid(self, scores: np.ndarray) -> np.ndarray:
        """The outline without stray specks, and with what it encloses, such as the coffee in a cup."""
        mask = resized(scores, self.shape) > 0
        for inside, share in ((True, 0.02), (False, 0.5)):
            labels: np.ndarray = cv2.connectedComponents((mask == inside).view(np.uint8))[1]
            mask = mask ^ ((np.bincount(labels.ravel()) < share * mask.sum())[labels] & (labels > 0))
        return mask

    def _object(self, spot: Spot, off: Sequence[Spot]) -> np.ndarray:
        """The largest outline under half the photo that is clear of `off`: people click a shirt to mean a person."""
        for prompt in dict.fromkeys([(), tuple(off)]):
            masks = self.outlines(spot, prompt)
            if fitting := [m for m in masks if (m > 0).mean() < 0.5 and not any(_at(m, other) > 0 for other in off)]:
                return self._solid(fitting[-1])
        return self._solid(masks[0])

    def applied(self, mask: np.ndarray, add: Sequence[Spot], subtract: Sequence[Spot]) -> np.ndarray:
        """`mask` with the objects at `add`, a little wider than their soft edges, less the parts at `subtract`."""
        added, kept = np.zeros((2, *self.shape), bool)
        for spot in add:
            added |= self._object(spot, ())
        for spot in subtract:
            kept |= self._object(spot, [other for other in add if math.dist(spot, other) > SAME])
        added = widened(added & ~kept, round(max(self.shape) / 200))
        return (mask | resized_mask(added, mask.shape)) & ~resized_mask(kept, mask.shape)
