"""One recipe per network: its batches and its loss."""

from .detection import Detect, DetectScratches
from .enhancing import Restore, Sharpen, Upscale
from .filling import Fill
from .recipe import Recipe
from .unmixing import Unmix

RECIPES: dict[str, type[Recipe]] = {
    "detector": Detect,
    "unmixer": Unmix,
    "filler": Fill,
    "upscaler": Upscale,
    "upscaler-sharp": Sharpen,
    "scratches": DetectScratches,
    "restorer": Restore,
}
