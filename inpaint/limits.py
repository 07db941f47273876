"""Limits that both the reader and the tasks keep."""

MAX_PIXELS = 100_000_000  # of an image, in or out
MAX_FRAME_PIXELS = 4096 * 2304  # of a clip
MAX_FRAMES = 108_000  # an hour at 30 a second
