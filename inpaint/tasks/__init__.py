"""Each job, described once: the API, the commands and the page's tabs follow from this."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .options import Choice, Flag, Model, Option, Points, Rate, Share


@dataclass(frozen=True)
class Task:
    name: str
    title: str
    summary: str
    action: str
    options: tuple[Option, ...]
    mask: str = "A mask to use in place of detection"  # what a mask is for; empty if the task takes none
    notice: str = ""
    clips: bool = False  # whether it takes videos and folders of frames, as well as photos

    def checked(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """A value for every option."""
        return {option.name: option.checked(given.get(option.name, option.default)) for option in self.options}


SENSITIVITY = Share(
    "sensitivity",
    "Sensitivity",
    "From 0 to 1. Higher finds fainter damage, and mistakes more of the photo for it.",
    0.5,
)
ERASE = Flag(
    "erase", "Repaint completely", "Repaint all that is under the mask, even where the photo shows through.", False
)
SCALE = Choice("scale", "Scale", "How many times wider and taller the result is.", 4, (("×2", 2), ("×3", 3), ("×4", 4)))
DETAIL = Share("detail", "Detail", "From faithful (0) to sharp (1). Sharp has crisper edges and more texture.", 0.7)
METHOD = Choice(
    "method",
    "Method",
    "SIN spreads the pixels apart and fills the gaps. It is slower and less exact, and ignores detail.",
    "enhancer",
    (("Enhancer", "enhancer"), ("SIN", "sin")),
)
MODEL = Model("model", "Model", "Another model that spandrel can read: a file, or owner/name/file on the Hub.")
KEEP_TONES = Flag("keep_tones", "Keep tones", "Leave fading and colour casts as they are.", False)
ENLARGE = Choice("scale", "Enlarge", SCALE.help, 1, (("No", 1), *SCALE.choices))
ADD = Points("add", "Add", "A point on an object to remove, in pixels from the top left.")
SUBTRACT = Points("subtract", "Subtract", "A point on a part to leave out of the selection.")
LOSSLESS = Flag("lossless", "Lossless", "Write video without loss. The file is many times larger.", False)
FPS = Rate("fps", "Frames a second", "For frames that come as separate pictures. A video keeps its own timing.", 25)

BLIND = Task(
    "blind", "Blind inpainting", "Removes scribbles, blocks, noise and captions.", "Repair photo", (SENSITIVITY, ERASE)
)
WATERMARK = Task(
    "watermark",
    "Watermark removal",
    "Removes text and logos, see-through or solid.",
    "Remove watermark",
    (SENSITIVITY, ERASE),
    notice="Use it only on images that you have the right to edit.",
)
UPSCALE = Task(
    "upscale",
    "Super-resolution",
    "Enlarges a photo, and cleans up noise and compression.",
    "Enlarge photo",
    (SCALE, DETAIL, METHOD, MODEL),
    mask="",
)
RESTORE = Task(
    "restore",
    "Old photos",
    "Mends scratches, creases, dust and flaking, and reduces grain, blur and fading.",
    "Restore photo",
    (SENSITIVITY, KEEP_TONES, ENLARGE),
)
REMOVE = Task(
    "remove",
    "Object removal",
    "Removes the objects that you select or mask.",
    "Remove selection",
    (ADD, SUBTRACT, MODEL),
    mask="A mask of what to remove",
)
FACES = Task(
    "faces",
    "Face video",
    "Repairs a covered face in a video, steadily, and keeps the sound.",
    "Repair faces",
    (SENSITIVITY, LOSSLESS, FPS),
    mask="A mask to use in place of detection, as one picture or a clip",
    notice="What no frame shows is generated: a plausible guess, not a recovery of what was hidden.",
    clips=True,
)
TASKS = {task.name: task for task in (BLIND, WATERMARK, UPSCALE, RESTORE, FACES, REMOVE)}
