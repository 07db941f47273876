"""Limits that the reader, the tasks and the server keep."""

MAX_PIXELS = 100_000_000  # of an image, in or out
MAX_FRAME_PIXELS = 4096 * 2304  # of a clip
MAX_FRAMES = 108_000  # an hour at 30 a second
MAX_BATCH = 500  # photos, on the page
MAX_UPLOAD = "1gb"  # a file
MAX_WAITING = 64  # requests in the queue
