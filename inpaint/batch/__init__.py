"""Runs a task over files and folders, here or on a Ray cluster."""

from .runner import Batch, Done, workers_at

__all__ = ["Batch", "Done", "workers_at"]
