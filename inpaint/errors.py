"""The errors that users can act on. Each message is one line that names the file and the cause."""


class InpaintError(Exception):
    """Base of every error that the interfaces show without a traceback."""


class InputError(InpaintError, ValueError):
    """A photo, mask, option or destination cannot be used."""


class WeightsError(InpaintError):
    """The networks' weights are missing or corrupt."""
