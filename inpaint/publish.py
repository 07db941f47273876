"""Puts the weights in a Hub model repository, and the app in a Space that loads them from there."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import cast

from huggingface_hub import CommitOperation, CommitOperationAdd, CommitOperationDelete, HfApi, SpaceHardware

from .engine import hub, weights
from .errors import InpaintError, InputError, one_line

ROOT = Path(__file__).parent.parent
APP = ("README.md", "LICENSE", "app.py", "requirements.txt", "inpaint/**/*.py", "inpaint/ui/*.css", "examples/*/*")
DOCS = ("*.md", "docs/*.md", "docs/pictures/*")
CARD = "---\nlicense: other\nlicense_name: non-commercial-research-only\npipeline_tag: image-to-image\n---\n\n"
Files = dict[str, Path | bytes]  # by their paths in the repository


def _matching(root: Path, *patterns: str) -> Files:
    found = (path for pattern in patterns for path in sorted(root.glob(pattern)))
    return {path.relative_to(root).as_posix(): path for path in found if not path.name.startswith(".")}


def _model_files(repository: str) -> Files:
    """The weights in use, which must load, and their card."""
    folder = Path(weights.chosen_source()).expanduser()
    if not folder.is_dir():
        raise InputError(f"{folder}: INPAINT_WEIGHTS must be a folder to be published")
    weights.load_all()
    names = [entry["file"] for entry in json.loads((folder / weights.MANIFEST).read_text())["networks"].values()]
    card = (ROOT / "docs/models.md").read_text().replace("../inpaint/weights/", "")
    card = re.sub(r"\]\((\w+\.md)", rf"](https://huggingface.co/spaces/{repository}/blob/main/docs/\1", card)
    if folder.resolve() != weights.PACKAGED.resolve():
        card = f"These weights were trained further. The card describes those that they started from.\n\n{card}"
    files = _matching(folder, weights.MANIFEST, *names) | _matching(ROOT / "docs", "pictures/*")
    return files | {"README.md": (CARD + card).encode()}


def _committed(api: HfApi, repository: str, kind: str, files: Files, ours: str) -> str:
    """Files that match `ours` and are no longer part of the project are deleted."""
    there = api.list_repo_files(repository, repo_type=kind)
    stale = [CommitOperationDelete(name) for name in there if name not in files and re.fullmatch(ours, name)]
    operations: list[CommitOperation] = [
        *stale,
        *(CommitOperationAdd(name, content) for name, content in files.items()),
    ]
    return api.create_commit(repository, operations, commit_message="Publish Inpaint", repo_type=kind).oid


def publish(repository: str, hardware: str, dry_run: bool) -> Iterator[str]:
    """A line for each thing that was done or, with `dry_run`, for each file that would go."""
    if not re.fullmatch(hub.REPOSITORY, repository):
        raise InputError(f"{repository}: expected OWNER/NAME")
    if not (ROOT / "app.py").is_file() or not (ROOT / "docs/models.md").is_file():
        raise InpaintError("publishing needs a clone of the project, installed with pip install -e")
    model, space = _model_files(repository), _matching(ROOT, *APP, *DOCS)
    if dry_run:
        yield from (
            f"{kind} {repository}: {name}" for kind, files in (("model", model), ("space", space)) for name in files
        )
        return
    api = HfApi()
    try:
        address = api.create_repo(repository, exist_ok=True)
        commit = _committed(api, repository, "model", model, r"pictures/.*")
        yield f"published the weights at {address}"
        address = api.create_repo(
            repository,
            repo_type="space",
            space_sdk="gradio",
            space_hardware=cast(SpaceHardware, hardware),
            exist_ok=True,
        )
        api.add_space_variable(repository, "INPAINT_WEIGHTS", f"{repository}@{commit}")
        _committed(api, repository, "space", space, r"(inpaint|examples|docs)/.*")
        yield f"published the Space at {address}"
    except Exception as error:  # the Hub's client has HTTP, connection and validation errors of its own
        raise InpaintError(f"{repository}: cannot publish: {one_line(error)}") from error
