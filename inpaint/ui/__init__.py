"""The Gradio page and its client endpoints."""

from .page import build, launch

__all__ = ["build", "launch"]
