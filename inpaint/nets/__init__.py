"""Plain torch modules: tensors in, tensors out.

Images are float RGB in [0, 1], shaped (B, 3, H, W), with H and W multiples of `STRIDE`.
In every mask, 1 is damage.
"""

from collections.abc import Callable

from torch import nn

from .blender import Blender
from .enhancer import Enhancer
from .face import FaceCritic, FaceGenerator, GroupedPrior, NoisePrior
from .finder import Finder
from .lpn import LPN
from .sdn import SDN
from .sin import SIN
from .unmixer import Unmixer

STRIDE = 16
ARCHITECTURES: dict[str, Callable[..., nn.Module]] = {
    net.__name__: net
    for net in (
        SDN,
        LPN,
        SIN,
        Unmixer,
        Enhancer,
        Finder,
        FaceGenerator,
        NoisePrior,
        GroupedPrior,
        FaceCritic,
        Blender,
        nn.Linear,
    )
}
