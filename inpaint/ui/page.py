"""Puts the tabs together, and starts the server."""

import importlib.util
from pathlib import Path

import gradio as gr
from starlette.middleware import Middleware

from ..engine import foreign, select, weights
from ..errors import WeightsError
from ..limits import MAX_UPLOAD, MAX_WAITING
from ..tasks import FACES, REMOVE, TASKS, UPSCALE, Task
from . import cache, gpu
from .batch_tab import BatchTab
from .controls import models
from .endpoints import add_endpoint
from .faces_tab import FacesTab
from .guards import GuardedBlocks, NoRelay
from .remove_tab import RemoveTab
from .repair_tab import RepairTab
from .tab import Tab
from .upscale_tab import UpscaleTab

EXAMPLES = Path(__file__).parents[2] / "examples"  # a folder of photos for each task; a wheel has none
TABS: dict[Task, type[Tab]] = {UPSCALE: UpscaleTab, FACES: FacesTab, REMOVE: RemoveTab}
HEADER = """<header><h1>Inpaint</h1>
<p>Drop in a damaged photo or face video. Get it back repaired, at full size, with no mask to draw.</p></header>"""
FOOTER = """<p class="note">Filled areas are a plausible guess, not a recovery of what was hidden.
Uploads and results are deleted after about an hour.</p>"""
THEME = gr.themes.Base(
    primary_hue="teal",
    neutral_hue="stone",
    radius_size="lg",
    font=["system-ui", "Helvetica", "Arial", "sans-serif"],
    font_mono=["ui-monospace", "monospace"],
).set(
    body_background_fill="*neutral_50",
    body_text_color_subdued="*neutral_500",
    button_primary_background_fill="*primary_700",
    button_primary_background_fill_hover="*primary_800",
    button_primary_background_fill_dark="*primary_700",
    button_primary_background_fill_hover_dark="*primary_600",
    button_primary_text_color="white",
    block_background_fill_dark="*neutral_900",
)


def build() -> gr.Blocks:
    gr.set_static_paths([path for task in TASKS for path in (EXAMPLES / task).glob("*")])
    with GuardedBlocks(title="Inpaint", analytics_enabled=False) as demo:
        gr.HTML(HEADER, padding=False)
        with gr.Tabs(overflow_behavior="wrap"):
            for task in TASKS.values():
                with gr.Tab(task.title):
                    TABS.get(task, RepairTab)(task, sorted((EXAMPLES / task.name).glob("*")))
            with gr.Tab("Batch"):
                BatchTab()
        for task in TASKS.values():
            add_endpoint(task)
        gr.HTML(FOOTER, padding=False)
    return demo.queue(max_size=MAX_WAITING)


def launch(demo: gr.Blocks, open_browser: bool = False) -> None:
    try:
        weights.load_all()
        for task, purpose in ((UPSCALE, "SR"), (REMOVE, "Inpainting")):
            for source in filter(None, models(task).values()):
                foreign.load(source, purpose)
    except WeightsError as error:
        raise SystemExit(f"error: {error}") from None
    if gpu.ZERO_GPU:  # or each worker would load it, on a visitor's quota
        select.loaded_sam()
    cache.keep_sweeping()
    demo.launch(
        inbrowser=open_browser,
        share=False,
        ssr_mode=False,
        enable_monitoring=False,
        mcp_server=importlib.util.find_spec("mcp") is not None,
        app_kwargs={"middleware": [Middleware(NoRelay)]},
        theme=THEME,
        css_paths=Path(__file__).with_name("style.css"),
        footer_links=["api"],
        max_file_size=MAX_UPLOAD,
        run_history=False,
    )
