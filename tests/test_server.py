"""Strangers and load."""

import ast
import asyncio
import base64
import contextlib
import os
import struct
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

import psutil
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client
from pictures import photo, pixels, psnr, scribbled
from PIL import Image

from inpaint.tasks import TASKS


def connected(server, **options):
    return Client(server, verbose=False, analytics_enabled=False, **options)


def test_it_listens_on_loopback_alone(server):
    port = int(server.rpartition(":")[2])
    listening = {c.laddr.ip for c in psutil.net_connections() if c.laddr.port == port and c.status == "LISTEN"}
    assert listening == {"127.0.0.1"} and not connected(server).config["analytics_enabled"]


def test_no_path_folder_or_url_is_read(server, case, hub):
    client = connected(server, download_files=False)
    result = client.predict(handle_file(case.file), api_name="/blind")[0]
    (hub.folder / "a/b/main").mkdir(parents=True)
    (hub.folder / "a/b/main/c.png").write_bytes(case.file.read_bytes())
    url, folder = f"{hub.environment['HF_ENDPOINT']}/a/b/resolve/main/c.png", Path(result["path"]).parent
    own = f"{server}/gradio_api/file="
    for name in (
        url,
        f"{own}{case.file}",
        f"{own}{folder}",
        f"{own}{folder.parent}",
        f"{own}{folder}/../../{case.file}",
    ):
        with pytest.raises(AppError, match="no uploaded file"):
            client.predict(handle_file(name), api_name="/faces")
    for name in (url, case.file, folder):
        with pytest.raises(HTTPError, match="403") as refusal:
            urlopen(f"{own}{name}")
        assert (b"URLs are not read" in refusal.value.read()) == (name == url)
    assert client.predict(handle_file(result["url"]), api_name="/blind")[0]["orig_name"] == "photo.png"


def test_twenty_clients_each_get_their_own_answer(server, tmp_path):
    def visit(index):
        clean, task = photo(size=(160 + 4 * index, 128)), ("/blind", "/watermark", "/upscale", "/restore")[index % 4]
        (folder := tmp_path / str(index)).mkdir()
        Image.fromarray(scribbled(clean)[0]).save(file := folder / "photo.png")
        if index % 5 == 4:
            file.write_bytes(file.read_bytes()[:999])
        with contextlib.closing(connected(server)) as client:
            job = client.submit(handle_file(file), api_name=task)
            if index % 7 == 6:
                return job.cancel() if index == 6 else None  # the other one just leaves
            if index % 5 == 4:
                with pytest.raises(AppError, match="photo.png: the file is truncated"):
                    job.result(300)
            else:
                assert pixels(job.result(300)[0]).shape[1] == clean.shape[1] * (4 if task == "/upscale" else 1)

    with ThreadPoolExecutor(20) as pool:
        list(pool.map(visit, range(20)))
    visit(20 + 1)


def test_the_endpoints_are_mcp_tools(server, case):
    async def called():
        async with (
            streamable_http_client(f"{server}/gradio_api/mcp/") as streams,
            ClientSession(*streams[:2]) as session,
        ):
            await session.initialize()
            image = f"data:image/png;base64,{base64.b64encode(case.file.read_bytes()).decode()}"
            return (await session.list_tools()).tools, await session.call_tool("blind", {"image": image})

    with ThreadPoolExecutor(1) as pool:  # Playwright keeps a loop running in the main thread
        tools, answer = pool.submit(asyncio.run, called()).result()
    assert [tool.name for tool in tools] == list(TASKS)
    assert "fainter" in tools[0].inputSchema["properties"]["sensitivity"]["description"]
    repaired = ast.literal_eval(answer.content[0].text)[0]["url"]
    assert psnr(pixels(urlopen(repaired)), case.clean) > 30


def test_a_small_file_that_claims_a_huge_size_is_refused_under_a_memory_cap(case, tmp_path):
    data = bytearray(case.file.read_bytes())
    for side in (12_000, 2**31 - 1):
        data[16:24] = struct.pack(">II", side, side)
        data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
        (tmp_path / f"{side}.png").write_bytes(data)
    files = [tmp_path / f"{side}.png" for side in (12_000, 2**31 - 1)]
    command = ["prlimit", f"--data={2**31}", sys.executable, "-m", "inpaint", "blind", *files, "-o", tmp_path / "out"]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"OMP_NUM_THREADS": "1"})
    assert done.stderr.count("above the limit of 100 megapixels") == 2


def test_old_files_are_swept_and_other_apps_keep_theirs(tmp_path):
    script = """if True:
        import os
        from inpaint.ui import cache
        old, new, other = cache.scratch() / "old", cache.scratch() / "new", cache.FOLDER.parent / "other"
        for file in (old, new, other):
            file.touch()
        for path in (old, other, new.parent, cache.scratch()):
            os.utime(path, (0, 0))
        cache.sweep()
    """
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"GRADIO_TEMP_DIR": str(tmp_path)}, check=True)
    (ours,) = tmp_path.glob("inpaint-*")
    assert {path.name for path in tmp_path.rglob("*") if path.is_file()} == {"new", "other"}
    assert len(list(ours.iterdir())) == 2 and ours.stat().st_mode & 0o777 == 0o700
