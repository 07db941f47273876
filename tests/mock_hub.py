"""A Hugging Face Hub on loopback."""

import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "a" * 40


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
        self.wfile.write(self.do_HEAD())

    def log_message(self, *args):
        pass


class Hub(ThreadingHTTPServer):
    """Serves the files in `folder`/OWNER/NAME/REVISION."""

    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.cache = root / "hub", root / "cache"
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        self.environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{self.server_port}", "HF_HOME": str(self.cache)}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    def command(self, *arguments, **settings):
        command = [sys.executable, "-m", "inpaint", *arguments]
        return subprocess.run(command, env=self.environment | settings, capture_output=True, text=True)
