"""The folder of visitors' uploads and results. It is ours alone, so all that is old in it can go."""

import contextlib
import getpass
import os
import tempfile
import threading
import time
from pathlib import Path

KEEP_SECONDS = 3600
FOLDER = Path(os.environ.get("GRADIO_TEMP_DIR") or tempfile.gettempdir()).resolve() / f"inpaint-{getpass.getuser()}"


def claim() -> None:
    """Gradio must be imported after this. The change of mode fails if the folder is someone else's."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    FOLDER.chmod(0o700)
    os.environ["GRADIO_TEMP_DIR"] = str(FOLDER)


def scratch() -> Path:
    """A new folder with a name that nobody can guess, whose files Gradio serves without a copy."""
    (folder := FOLDER / os.urandom(20).hex()).mkdir(parents=True)
    return folder


def sweep() -> None:
    """Deletes old files, an earlier server's too, and folders that have long been empty."""
    for path in sorted(FOLDER.rglob("*"), reverse=True):
        with contextlib.suppress(OSError):  # a folder that is in use, or a file that has just gone
            if path.lstat().st_mtime < time.time() - KEEP_SECONDS:
                path.rmdir() if path.is_dir() else path.unlink()


def keep_sweeping() -> None:
    def forever() -> None:
        while True:
            sweep()
            time.sleep(KEEP_SECONDS / 12)

    threading.Thread(target=forever, daemon=True).start()
