"""Weight files and their manifest: from the package, a folder or a Hub repository."""

import functools
import hashlib
import json
import os
import re
from pathlib import Path

import safetensors.torch
from filelock import FileLock
from torch import nn

from ..atomic import write_atomically
from ..errors import WeightsError, one_line
from ..nets import ARCHITECTURES
from . import hub

PACKAGED = Path(__file__).parent.parent / "weights"
MANIFEST = "manifest.json"
NAMES = (
    "detector",
    "layout",
    "filler",
    "unmixer",
    "upscaler",
    "upscaler-sharp",
    "scratches",
    "restorer",
    "face-finder",
    "face-generator",
    "face-prior",
    "face-lstm",
    "face-blender",
)


def _fetch(source: str, name: str) -> bytes:
    if Path(source).expanduser().is_dir():
        return (Path(source).expanduser() / name).read_bytes()
    if not (match := re.fullmatch(rf"({hub.REPOSITORY})(?:@(.+))?", source)):
        raise WeightsError(f"{source}: INPAINT_WEIGHTS is neither a folder nor owner/name[@revision]")
    return hub.download(match[1], name, match[2]).read_bytes()


def load(name: str, source: str) -> nn.Module:
    """The network `name`, frozen and on the CPU. Its file must match the manifest exactly."""
    file = MANIFEST
    try:
        entry = json.loads(_fetch(source, file))["networks"][name]
        file = entry["file"]
        data = _fetch(source, file)
        if hashlib.sha256(data).hexdigest() != entry["sha256"]:
            raise WeightsError(f"{source}/{file}: the file is corrupt; its SHA-256 differs from the manifest's")
        net = ARCHITECTURES[entry["architecture"]](**entry["config"])
        net.load_state_dict(safetensors.torch.load(data), strict=True)
    except WeightsError:
        raise
    except Exception as error:  # the file system, the Hub, JSON, safetensors and torch each have their own
        cause = f"the manifest has no {error}" if isinstance(error, KeyError) else one_line(error)
        raise WeightsError(f"{source}/{file}: cannot load the {name} network: {cause}") from error
    return net.eval().requires_grad_(False)


def untrained(name: str, source: str) -> nn.Module:
    entry = json.loads(_fetch(source, MANIFEST))["networks"][name]
    return ARCHITECTURES[entry["architecture"]](**entry["config"])


@functools.cache
def _networks(source: str) -> dict[str, nn.Module]:
    return {name: load(name, source) for name in NAMES}


def chosen_source() -> str:
    return os.environ.get("INPAINT_WEIGHTS") or str(PACKAGED)


@functools.cache
def _fingerprint(source: str) -> str:
    _networks(source)  # for its clear errors
    return hashlib.sha256(_fetch(source, MANIFEST)).hexdigest()


def fingerprint() -> str:
    """Differs between any two sets of weights."""
    return _fingerprint(chosen_source())


def load_all() -> dict[str, nn.Module]:
    """Loaded once, and together: a bad file shows at once, and one run online fills the Hub's cache."""
    return _networks(chosen_source())


def locked(folder: Path) -> FileLock:
    """Keeps files and manifest in step while several networks train in one folder."""
    return FileLock(folder / ".lock")


def save(net: nn.Module, name: str, folder: Path) -> None:
    """Replaces the weights of `name` in `folder`, matrices in half precision, and their hash."""
    tensors = {k: (v.half() if v.ndim > 1 else v).contiguous().cpu() for k, v in net.state_dict().items()}
    data = safetensors.torch.save(tensors)
    with locked(folder):
        manifest = json.loads((folder / MANIFEST).read_text())
        entry = manifest["networks"][name]
        entry["sha256"] = hashlib.sha256(data).hexdigest()
        write_atomically(folder / entry["file"], data)
        write_atomically(folder / MANIFEST, json.dumps(manifest, indent=2).encode() + b"\n")
