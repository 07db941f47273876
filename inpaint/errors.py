"""The errors that users can act on. Each message is one line that names the file and the cause."""

import importlib.util


class InpaintError(Exception):
    """Base of every error that the interfaces show without a traceback."""


class InputError(InpaintError, ValueError):
    """A photo, mask, option or destination cannot be used."""


class WeightsError(InpaintError):
    """The networks' weights are missing or corrupt."""


def require(module: str, extra: str) -> None:
    if not importlib.util.find_spec(module):
        raise InpaintError(f'this needs the {extra} extra: pip install -e ".[{extra}]"')
