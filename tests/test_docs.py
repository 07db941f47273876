"""The docs' snippets and links."""

import re
import shlex
import shutil

import pytest
from clips import boxed, filmed, write
from conftest import ROOT
from gradio_client import Client
from pictures import photo, scribbled
from PIL import Image

from inpaint.cli import _parser, main
from inpaint.tasks import TASKS

PAGES = {path: path.read_text() for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
TEXT = "\n".join(PAGES.values())


@pytest.mark.parametrize("code", re.findall(r"```python\n(.*?)```", TEXT, re.DOTALL), ids=lambda code: code[-40:])
def test_python_snippets_make_a_file(code, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    exec(code.replace("http://127.0.0.1:7860", server), names := {})
    assert list(tmp_path.glob("repaired.*")) or Image.open(names["photo"]).size == Image.open(names["mask"]).size


@pytest.mark.parametrize("line", re.findall(r"^    .*-m inpaint (.*)", TEXT, re.MULTILINE))
def test_commands(line, tmp_path, monkeypatch, models, request):
    """Those that need a cluster, a Hub or hours are only parsed here, and run by their own tests."""
    args = _parser().parse_args(arguments := shlex.split(line))
    if args.command not in TASKS or args.ray or "/" in (getattr(args, "model", None) or ""):
        return
    if getattr(args, "add", None):
        request.getfixturevalue("sam")
    monkeypatch.chdir(tmp_path)
    shutil.copy(models / "brighter4.pth", "RealESRGAN_x4plus.pth")
    frames, masks = boxed(filmed(3))
    still, hole = (frames[0], masks[0]) if args.command == "faces" else scribbled(photo(size=(240, 160)))
    still = photo(size=(900, 640)) if args.command == "remove" else still
    for path, picture, clip in [*((each, still, frames) for each in args.inputs), (args.mask, hole, masks)]:
        if path and not path.suffix:
            path.mkdir()
            path /= "a.mp4" if path.name in ("clips", "masks") else "a.png"
        if path:
            write(path, clip) if path.suffix in (".mp4", ".mov") else Image.fromarray(picture).save(path)
    assert main(arguments) == 0 and (tmp_path / args.out).exists()


def test_the_endpoints_are_as_documented(server):
    endpoints = Client(server, verbose=False, analytics_enabled=False).view_api(return_format="dict")["named_endpoints"]
    for name, endpoint in endpoints.items():
        first, *rest = endpoint["parameters"]
        wanted = [first["parameter_name"], *(f"{p['parameter_name']}={p['parameter_default']!r}" for p in rest)]
        (row,) = re.findall(rf"^\|[^|]*`{name}`[^|]*\|([^|]*)", TEXT, re.MULTILINE)
        assert re.findall("`(.*?)`", row.replace('"', "'")) == wanted


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            assert (target := (page.parent / file).resolve() if file else page).exists(), (page, file)
            headings = [
                re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in re.findall("#+ (.*)", PAGES.get(target, ""))
            ]
            assert not anchor or anchor in headings, (page, anchor)
