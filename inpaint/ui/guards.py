"""Visitors name only files that were uploaded or made here: no other path, no folder and no URL."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import gradio as gr
from gradio_client.utils import is_http_url_like, traverse
from starlette.responses import PlainTextResponse

from .cache import FOLDER

FILE_ROUTE = "/gradio_api/file="
REFUSAL = "That is no uploaded file, or it has expired. Upload it again; paths and URLs are not read."


def _uploaded(file: dict[str, Any]) -> dict[str, Any]:
    """The URL of one of our own files stands for that file, since MCP clients send nothing else."""
    name = str(file["path"])
    path = Path(unquote(name.partition(FILE_ROUTE)[2]) if is_http_url_like(name) else name)
    if "\0" in str(path) or not (path.resolve().is_relative_to(FOLDER) and path.is_file()):
        raise gr.Error(REFUSAL, title="That did not work", print_exception=False)
    return file | {"path": str(path), "url": None}


class GuardedBlocks(gr.Blocks):
    async def preprocess_data(self, block_fn: Any, inputs: list[Any], *args: Any, **kwargs: Any) -> Any:
        inputs = traverse(inputs, _uploaded, lambda value: isinstance(value, dict) and "path" in value)
        return await super().preprocess_data(block_fn, inputs, *args, **kwargs)


class NoRelay:
    """Gradio's file route would fetch any public URL for whoever asks."""

    def __init__(self, app: Callable[..., Awaitable[None]]) -> None:
        self.app = app

    async def __call__(self, scope: dict[str, Any], *channels: Any) -> None:
        wanted = scope.get("path", "").partition(FILE_ROUTE.rstrip("="))[2][1:]
        await (PlainTextResponse(REFUSAL, 403) if is_http_url_like(wanted) else self.app)(scope, *channels)
