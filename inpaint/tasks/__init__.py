"""Each job, described once: the API, the commands and the page's tabs follow from this."""

from dataclasses import dataclass

SENSITIVITY = 0.5
OPTION_HELP = {
    "sensitivity": "From 0 to 1. Higher finds fainter damage, and mistakes more of the photo for it.",
    "erase": "Repaint all that is under the mask, even where the photo shows through.",
}


@dataclass(frozen=True)
class Task:
    name: str
    title: str
    summary: str
    action: str
    marks_only: bool  # looks for text and logos, and not for every kind of overlay
    notice: str = ""


BLIND = Task("blind", "Blind inpainting", "Removes scribbles, blocks, noise and captions.", "Repair photo", False)
WATERMARK = Task(
    "watermark",
    "Watermark removal",
    "Removes text and logos, see-through or solid.",
    "Remove watermark",
    True,
    "Use it only on images that you have the right to edit.",
)
TASKS = {task.name: task for task in (BLIND, WATERMARK)}
