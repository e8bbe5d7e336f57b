import hashlib
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from tiny_model import make_model


class Hub(ThreadingHTTPServer):
    """Serves the tiny model under any name. The weights wait for `open`. A stale token fails even a public model."""

    VALID_TOKEN = "its-own"

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder, self.status, self.requests, self.tokens = folder, 200, [], set()
        self.open, self.reached = threading.Event(), threading.Event()
        self.open.set()
        self.is_private = False
        self.env = {"HF_ENDPOINT": f"http://127.0.0.1:{self.server_port}", "HF_HUB_OFFLINE": "0"}
        self.env |= {"SATORI_EMBEDDING_PROVIDER": "potion", "SATORI_EMBEDDING_MODEL": "test/tiny"}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append((self.command, self.path))
        hub.tokens.add(self.headers.get("Authorization"))
        file = hub.folder / self.path.rpartition("/")[2]
        status = hub.status if file.is_file() else 404
        token = self.headers.get("Authorization")
        if (token or hub.is_private) and token != f"Bearer {hub.VALID_TOKEN}":
            status = 401
        body = file.read_bytes() if status == 200 else b""
        if self.command == "GET" and file.name == "model.safetensors":
            hub.reached.set()
            hub.open.wait()
        with suppress(OSError):
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
            self.send_header("X-Repo-Commit", "0" * 40)
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path):
    make_model(tmp_path / "hub")
    with Hub(tmp_path / "hub") as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.open.set()
        server.shutdown()
