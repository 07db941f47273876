"""One visitor's work on one photo in the removal tab: the selection, and the removals so far."""

import functools
from dataclasses import dataclass, replace

import numpy as np

from .. import media
from ..engine.regions import Box, bounds, differing, resized_mask
from ..engine.select import Selector, Spot
from ..result import Result
from . import previews


@dataclass(frozen=True)
class Selection:
    painted: np.ndarray  # from the brush or a file; it is stretched over the photo
    add: tuple[Spot, ...] = ()
    subtract: tuple[Spot, ...] = ()


@dataclass(frozen=True)
class Step:
    selection: Selection
    small: media.Picture
    patches: tuple[tuple[Box, np.ndarray], ...] = ()  # exact samples, so a JPEG is compressed only once


class Removal:
    """The full-size photo is read again when it is needed, so that an idle visitor holds little memory."""

    def __init__(self, picture: media.Picture) -> None:
        self.shape, self.nothing = picture.shape, Selection(np.zeros((1, 1), bool))
        self.steps = [Step(self.nothing, previews.fitted(picture, previews.SMALL))]

    @property
    def now(self) -> Step:
        return self.steps[-1]

    @functools.cached_property
    def selector(self) -> Selector:
        return Selector(self.steps[0].small.colour)

    def select(self, selection: Selection) -> None:
        self.steps.append(replace(self.now, selection=selection))

    def click(self, x: float, y: float, adding: bool) -> None:
        """`x` and `y` are in the small picture's pixels."""
        (height, width), selection = self.now.small.shape, self.now.selection
        spot = (min(max(x, 0), width - 1) / width, min(max(y, 0), height - 1) / height)
        if adding and selection.subtract:  # the latest click counts most
            self.select(Selection(self.mask(self.shape), (spot,)))
        elif adding:
            self.select(replace(selection, add=(*selection.add, spot)))
        else:
            self.select(replace(selection, subtract=(*selection.subtract, spot)))

    def mask(self, shape: tuple[int, ...]) -> np.ndarray:
        selection = self.now.selection
        painted = resized_mask(selection.painted, shape, 0)
        if selection.add or selection.subtract:
            return self.selector.applied(painted, selection.add, selection.subtract)
        return painted

    def removed(self, result: Result) -> None:
        box = bounds(differing(result.picture.colour, result.source.colour))
        patches = (*self.now.patches, (box, result.picture.colour[box].copy()))
        self.steps.append(Step(self.nothing, previews.fitted(result.picture, previews.SMALL), patches))

    def undo(self) -> None:
        self.steps[1:] = self.steps[1:-1]

    def patched(self, original: media.Picture) -> media.Picture:
        if not self.now.patches:
            return original
        colour = original.colour.copy()
        for box, samples in self.now.patches:
            colour[box] = samples
        return replace(original, colour=colour, original=None)
