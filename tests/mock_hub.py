"""A Hugging Face Hub on loopback."""

import base64
import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT, TOKEN = "a" * 40, "made-up"


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        repository, _, rest = self.path.lstrip("/").partition("/resolve/")
        revision, _, name = rest.partition("/")
        file = next(self.server.folder.glob(f"{repository}/{'*' if revision == COMMIT else revision}/{name}"), None)
        data = file.read_bytes() if file else b""
        self.send_response(200 if file else 404)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", f'"{hashlib.sha256(data).hexdigest()}"')
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        return data

    def do_GET(self):
        if "/tree/" in self.path:
            names = [path.relative_to(self.repository()) for path in self.repository().rglob("*") if path.is_file()]
            return self.answer([{"type": "file", "path": str(name), "size": 1, "oid": COMMIT} for name in names])
        self.wfile.write(self.do_HEAD())

    def answer(self, value, status=200):
        data = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def repository(self):
        """The folder of the repository that an API path names. Spaces lie under spaces/."""
        _, _, kind, owner, name, *_ = self.path.split("/")
        return self.server.folder / ("spaces" if kind == "spaces" else "") / owner / name / "main"

    def do_POST(self):
        lines = [json.loads(line) for line in self.rfile.read(int(self.headers["Content-Length"])).splitlines()]
        if self.path != "/api/validate-yaml" and self.headers["Authorization"] != f"Bearer {TOKEN}":
            return self.answer({"error": "Invalid credentials"}, 401)
        if "/preupload/" in self.path:
            files = [{"path": f["path"], "uploadMode": "regular", "shouldIgnore": False} for f in lines[0]["files"]]
            return self.answer({"files": files})
        address = self.server.environment["HF_ENDPOINT"]
        if "/commit/" in self.path:
            for line in lines[1:]:
                (file := self.repository() / line["value"]["path"]).parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(base64.b64decode(line["value"]["content"])) if line["key"] == "file" else file.unlink()
            return self.answer({"commitUrl": f"{address}/a/b/commit/{COMMIT}", "commitOid": COMMIT})
        self.server.requests.append((self.path, lines[0]))
        self.answer({"url": f"{address}/a/b"} if self.path.endswith("/create") else {})

    def log_message(self, *args):
        pass


class Hub(ThreadingHTTPServer):
    """Serves the files in `folder`/OWNER/NAME/REVISION."""

    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.cache = root / "hub", root / "cache"
        self.requests = []
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        self.environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{self.server_port}", "HF_HOME": str(self.cache)}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    def command(self, *arguments, **settings):
        command = [sys.executable, "-m", "inpaint", *arguments]
        return subprocess.run(command, env=self.environment | settings, capture_output=True, text=True)
