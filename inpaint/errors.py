"""The errors that users can act on. Each message is one line that names the file and the cause."""

import importlib.util


class InpaintError(Exception):
    """Base of every error that the interfaces show without a traceback."""


class InputError(InpaintError, ValueError):
    """A photo, mask, option or destination cannot be used."""


class WeightsError(InpaintError):
    """The networks' weights are missing or corrupt."""


def one_line(error: Exception) -> str:
    """A library's error as part of a message."""
    return " ".join(str(error).split())[:200] or type(error).__name__


def reason(error: Exception) -> str:
    """The system's or FFmpeg's words for an error, without its number and its file."""
    return words.lower() if (words := getattr(error, "strerror", None)) else one_line(error)


def unreadable(error: OSError) -> InputError:
    return InputError(f"{error.filename}: {reason(error)}")


def require(module: str, extra: str) -> None:
    if not importlib.util.find_spec(module):
        raise InpaintError(f'this needs the {extra} extra: pip install -e ".[{extra}]"')
