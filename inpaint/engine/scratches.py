"""Finds scratches, creases, dust and flaking, at several sizes of the photo."""

from dataclasses import dataclass

import cv2
import numpy as np

from .detect import scan, surest
from .progress import Progress
from .regions import Region, blurred, depth, enlarged_mask, floats, groups, pyramid, resized_mask, widened

COARSEST = 250  # the least long side at which a photo is searched
FRINGE = 0.4  # the chance from which a pixel belongs to a piece
# The certainty that a piece needs at the middle sensitivity, in logits. A bow, a badge or an earring
# looks much like a flake, and more so at a reduced size; twice over where that is under `SMALL` pixels.
THIN, BLOB, SHRUNK = 2.0, 5.5, 1.0
NEW = 3  # pixels from known damage; what is nearer is only a cruder outline of it
SMALL = 500
CRAZED = 0.01  # the share of damage from which a small photo is searched at double size too
COMPANY = 1.7  # how much less will do, at most, in a photo with much certain damage of the same kind


@dataclass
class Piece:
    region: Region
    margin: float  # by how much it clears the bar for its kind
    blob: bool


def _pieces(chance: np.ndarray, shrunk: bool) -> list[Piece]:
    pieces, mask = [], chance > FRINGE
    depths, doubt = depth(mask), shrunk * SHRUNK * (1 + (max(mask.shape) < SMALL))
    for region in groups(mask, 3):
        radius = depths[region.box][region.mask].max()
        inland = all(s.start > 0 and s.stop < n for s, n in zip(region.box, chance.shape, strict=True))
        blob = bool(inland and radius > 2.5 and max(region.mask.shape) < 14 * radius)
        margin = surest(chance[region.box][region.mask]) - (BLOB if blob else THIN) - doubt
        pieces.append(Piece(region, margin, blob))
    return pieces


def believed(maps: dict[int, np.ndarray], sensitivity: float) -> np.ndarray:
    """The damage at the finest size of `maps`. A coarser size adds only the stretches that are new."""
    finest, bar = min(maps), 5 * (0.5 - sensitivity)
    pieces = {factor: _pieces(chances[..., 0], factor > finest) for factor, chances in maps.items()}
    found = np.zeros(maps[finest].shape[:2], bool)
    company = {}
    for blob in (False, True):
        certain = [(f, p) for f in pieces for p in pieces[f] if p.blob == blob and p.margin > bar - blob]
        length = sum(max(p.region.mask.shape) * f / finest for f, p in certain)
        company[blob] = COMPANY * np.clip(length / max(found.shape) - 0.3, 0, 1)
    for factor, chances in maps.items():
        kept = np.zeros(chances.shape[:2], bool)
        for piece in pieces[factor]:
            if piece.margin + company[piece.blob] > bar:
                kept[piece.region.box] |= piece.region.mask
        kept &= widened(kept & ~widened(resized_mask(found, kept.shape, 0.2), NEW), NEW)
        found |= enlarged_mask(kept, factor // finest, found.shape)
    return found


def _hairlines(photo: np.ndarray, damage: np.ndarray) -> np.ndarray:
    """The thin pieces of `damage` that are no darker than their surroundings. A dark one may be a moustache."""
    grey = floats(photo[..., 1])
    labels: np.ndarray = cv2.connectedComponents(damage.view(np.uint8))[1]
    lightness = np.bincount(labels.ravel(), (grey - blurred(grey, 4)).ravel()) / np.bincount(labels.ravel()).clip(1)
    return damage & (lightness > -0.015)[labels] & ~widened(depth(damage) > 4, 12)


def find(photo: np.ndarray, sensitivity: float, progress: Progress) -> np.ndarray:
    small = max(photo.shape[:2]) < SMALL
    maps = scan(pyramid(photo, COARSEST), "scratches", progress.part(0, 0.2 if small else 1))
    found = enlarged_mask(believed(maps, sensitivity), min(maps), photo.shape)
    if small and found.mean() > CRAZED:  # its finest cracks are thinner than a pixel
        double = cv2.resize(photo, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
        fine = believed(scan({1: double}, "scratches", progress.part(0.2, 1)), sensitivity)
        found |= resized_mask(_hairlines(double, fine), photo.shape, 0.3)
    return found
