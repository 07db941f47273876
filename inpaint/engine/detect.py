"""Finds damage with the SDN at several sizes of the photo. Doubt means leave alone."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..nets.sdn import OPAQUE
from . import run
from .memory import tile_side
from .progress import Progress
from .regions import (
    Region,
    blurred,
    busy_tiles,
    enlarged_mask,
    floats,
    groups,
    grown,
    placed,
    resized_mask,
    tiles,
    widened,
    within,
)

MOST_PIXELS = 3_300_000  # of the finest size that is searched
TILE, MARGIN = 768, 48
GAP = 10  # pieces this close, such as a word's letters, are judged together
HIDING = 0.4  # the chance of being opaque from which damage is treated so
# The certainty that a piece needs at the middle sensitivity, by (text and logos only, opaque).
# Shapes need most: a white sky or a dark doorway looks much like a painted block.
BARS = {(True, False): 2.4, (True, True): 3.5, (False, False): 3.3, (False, True): 4.5}
SECOND = {True: 0.25, False: 0.5}  # the unmixer's share in judging a doubtful piece, by text and logos only
SHRUNK = 1.5  # more for see-through pieces at reduced sizes, where a photo's own lettering looks as crisp as a mark
COMPANY = 1.0  # how much less will do beside a certain piece, unless that is found only at far finer sizes


@dataclass
class Level:
    """The SDN's view of the photo at 1/`factor` of its size."""

    factor: int
    chance: np.ndarray
    opaque: np.ndarray  # the chance that damage, if there is any, hides the photo

    def only(self, where: np.ndarray) -> "Level":
        return replace(self, chance=self.chance * where)

    def hiding(self) -> np.ndarray:
        """Where damage is opaque, by a vote of the damage nearby."""
        votes = self.chance * (self.opaque - HIDING)
        return blurred(votes, 2) + cv2.blur(votes, (41, 41)) > 0


def scan(images: dict[int, np.ndarray], name: str, progress: Progress) -> dict[int, np.ndarray]:
    """The probabilities of the SDN `name` over a pyramid, from the finest size that is searched to the coarsest."""
    shapes = {factor: image.shape[:2] for factor, image in images.items() if image.size <= 3 * MOST_PIXELS}
    maps: dict[int, np.ndarray] = {}
    for factor, tile in progress.over(
        [(f, tile) for f, shape in shapes.items() for tile in tiles(shape, tile_side(TILE))]
    ):
        window = grown(tile, MARGIN, shapes[factor])
        chances = run.detector(name, floats(images[factor][window]))[within(tile, window)]
        maps.setdefault(factor, np.empty((*shapes[factor], chances.shape[2]), np.float32))[tile] = chances
    return maps


def survey(images: dict[int, np.ndarray], channel: int, progress: Progress) -> list[Level]:
    maps = scan(images, "detector", progress)
    return [Level(f, m[..., channel].copy(), m[..., OPAQUE] / np.maximum(m[..., 0], 1e-3)) for f, m in maps.items()]


def surest(chances: np.ndarray) -> float:
    """In logits: how sure a network is of the surest third of a piece."""
    top = np.sort(chances)[len(chances) * 2 // 3 :].clip(0.0005, 0.9995)
    return float(np.log(top / (1 - top)).mean())


def certainty(chances: np.ndarray) -> float:
    """With a penalty on specks."""
    return surest(chances) - 14 / len(chances) ** 0.5


def _second_opinion(image: np.ndarray, level: Level, region: Region) -> float:
    """The unmixer's certainty. It has learnt from the SDN's false alarms, and sees whether one ink explains a piece."""
    box = placed(max(busy_tiles(region.mask, 256), key=lambda tile: region.mask[tile].sum()), region.box)
    window = grown(box, 16, image.shape)
    chance = level.chance[window]
    opinion = run.unmixer(floats(image[window]), chance, np.zeros((*chance.shape, 4)))[1]
    return certainty(opinion[within(box, window)][region.mask[within(box, region.box)]])


def noisy(colours: np.ndarray) -> bool:
    """Whether hue jumps from most pixels to the next, as it does in no photo."""
    hue = floats(colours[:, 0]) - floats(colours[:, 1])
    return len(hue) > 100 and bool(np.median(np.abs(np.diff(hue))) > 0.15)


def margin(image: np.ndarray, level: Level, region: Region, marks_only: bool) -> float:
    """By how much a piece clears the bar for its kind, in logits."""
    score = certainty(level.chance[region.box][region.mask])
    opaque = level.opaque[region.box][region.mask].mean() > HIDING
    if opaque and noisy(image[region.box][region.mask]):
        score += 2
    if not opaque and -1 < score < 6.5:
        score += (_second_opinion(image, level, region) - score) * SECOND[marks_only]
    return score - BARS[marks_only, bool(opaque)] - (SHRUNK if level.factor > 1 and not opaque else 0)


def believed(levels: list[Level], images: dict[int, np.ndarray], marks_only: bool, sensitivity: float) -> list[Level]:
    """Only the pieces of damage that the networks are sure of, each with its faint fringe."""
    pieces = [
        (margin(images[level.factor], level, region, marks_only), level.factor, region)
        for level in levels
        for region in groups(level.chance > 0.5, GAP)
    ]
    bar = 6 * (0.5 - sensitivity)
    coarsest = max((factor for score, factor, _ in pieces if score > bar + 1), default=0)
    kept = {level.factor: np.zeros(level.chance.shape, bool) for level in levels}
    for score, factor, region in pieces:
        if score > bar - COMPANY * (factor <= 2 * coarsest):
            kept[factor][region.box] |= region.mask
    return [level.only(widened(kept[level.factor], GAP)) for level in levels]


def inside(levels: list[Level], mask: np.ndarray) -> list[Level]:
    return [level.only(resized_mask(mask, level.chance.shape, 0)) for level in levels]


def sharpest(levels: list[Level]) -> list[Level]:
    """Drops from each level the strokes that a finer level has already found."""
    result, found = [], np.zeros(levels[0].chance.shape, bool)
    for level in levels:
        mask = level.chance > 0.5
        labels: np.ndarray = cv2.connectedComponents(mask.view(np.uint8))[1]
        news = mask & ~widened(resized_mask(found, mask.shape, 0.2), 1)
        mask[mask] = (np.bincount(labels[mask], news[mask]) > 0.15 * np.bincount(labels[mask]))[labels[mask]]
        result.append(level.only(widened(mask, 3)) if found.any() else level)
        found |= enlarged_mask(mask, level.factor // levels[0].factor, found.shape)
    return result
