"""One recipe per network: its batches and its loss."""

from .detection import Detect, DetectScratches
from .enhancing import Restore, Sharpen, Upscale
from .faces import Blend, Generate, Predict, PredictUnsupervised
from .filling import Fill, FillBlind
from .finding import Find
from .layout import Centres, Layout
from .recipe import Recipe
from .unmixing import Unmix

_OWN = (
    Detect,
    Centres,
    Layout,
    Unmix,
    Fill,
    Upscale,
    Sharpen,
    DetectScratches,
    Restore,
    Find,
    Generate,
    Predict,
    Blend,
)
RECIPES: dict[str, type[Recipe]] = {recipe.network: recipe for recipe in _OWN}
RECIPES["face-prior-unsupervised"] = PredictUnsupervised
RECIPES["filler-blind"] = FillBlind
