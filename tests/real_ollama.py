"""Runs a real `ollama serve` on a free loopback port."""

import hashlib
import os
import shutil
import signal
import socket
import subprocess
from contextlib import suppress

import httpx2
from harness import TIMEOUT, until


class Ollama:
    """Runs the server at `address`, a value for OLLAMA_HOST. The address and the models outlast `stop` and `start`."""

    def __init__(self, home):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.address = f"127.0.0.1:{free.getsockname()[1]}"
        self.url = f"http://{self.address}"
        self.home = home
        self.process = None
        self.http = httpx2.Client(base_url=self.url, trust_env=False, timeout=TIMEOUT)

    def start(self):
        if self.process:
            return
        assert shutil.which("ollama"), "ollama is not on PATH: run scripts/test-real"
        env = {"PATH": os.environ["PATH"], "HOME": str(self.home), "OLLAMA_HOST": self.address, "OLLAMA_NO_CLOUD": "1"}
        with open(self.home / "serve.log", "ab") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.process = subprocess.Popen(["ollama", "serve"], env=env, start_new_session=True, **streams)
        until(self._answers)

    def stop(self):
        """Kill the server and its runners, as a crash would."""
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None

    def create(self, name, files):
        """Upload a model from `files`, its bytes by relative path. `ollama create` would miss those in subfolders."""
        digests = {path: f"sha256:{hashlib.sha256(data).hexdigest()}" for path, data in files.items()}
        for path, data in files.items():
            self.http.post(f"/api/blobs/{digests[path]}", content=data).raise_for_status()
        self.http.post("/api/create", json={"model": name, "stream": False, "files": digests}).raise_for_status()

    def _answers(self):
        assert self.process.poll() is None, (self.home / "serve.log").read_text()
        with suppress(httpx2.TransportError):
            return self.http.get("/api/version").is_success
