"""Limits that both the reader and the tasks keep."""

MAX_PIXELS = 100_000_000  # of an image, in or out
