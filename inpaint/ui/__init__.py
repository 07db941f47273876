"""The Gradio page and its client endpoints."""

from .cache import claim

claim()

from .page import build, launch  # noqa: E402

__all__ = ["build", "launch"]
