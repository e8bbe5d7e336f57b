"""Gets a runtime's model from disk or from the hub, without ever making a search wait for the network."""

import logging
import os
import subprocess
import threading
import time
from collections.abc import Mapping
from contextlib import suppress

import msgspec

from satori.launcher.children import module_command
from satori.launcher.state import state_folder
from satori.models.files import FORMAT, MODEL_FILES, ModelError, model_folder, verify
from satori.models.runtime import Runtime
from satori.models.static import Embedder

log = logging.getLogger(__name__)

FIRST_RETRY_SECONDS = 300
LAST_RETRY_SECONDS = 24 * 3600
FETCH_SECONDS = 3600


class _Failure(msgspec.Struct):
    """Kept on disk, so that a new host does not start the retries afresh."""

    cause: str = ""
    at: float = 0
    wait: float = 0
    format: int = FORMAT


class ModelSupply:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.network_env: Mapping[str, str] = {}  # Of the latest session: its hub, proxy and token.
        self._folder = model_folder(runtime.model)
        self._failure_file = self._folder.with_name(f"{self._folder.name}.failed")
        self._from_hub = not os.path.isabs(runtime.model)
        self._lock = threading.Lock()
        self._seen: list[tuple[int, int] | None] = []
        self._embedder: Embedder | None = None
        self._problem = ""
        self._fetch: threading.Thread | None = None
        self._failure = _Failure()

    @property
    def fetching(self) -> bool:
        return self._fetch is not None and self._fetch.is_alive()

    def on_disk(self) -> bool:
        return self.runtime.provider != "none" and all(map(self._stat, MODEL_FILES))

    def get(self) -> Embedder | None:
        """The model, if it is on disk and sound. Otherwise a download starts, when one is due."""
        if self.runtime.provider == "none":
            return None
        with self._lock:
            seen = [self._stat(name) for name in MODEL_FILES]
            if seen != self._seen:
                self._seen = seen
                self._load()
            if self._embedder is None and self._from_hub and not self.fetching and self._fetch_is_due():
                self._fetch = threading.Thread(target=self._download, daemon=True)
                self._fetch.start()
            return self._embedder

    def problem(self) -> str:
        """Why `get` gives no model, and the remedy."""
        model = self.runtime.model
        if self.fetching:
            return f"{model} is being downloaded"
        if not self._from_hub:
            return f"{model} cannot be used: {self._problem}. Check SATORI_EMBEDDING_MODEL"
        cause = self._problem if all(self._seen) else self._failure.cause or self._problem
        return f"{model} is not available ({cause}). It is tried again later; or put its files in {self._folder}"

    def _stat(self, name: str) -> tuple[int, int] | None:
        try:
            status = os.stat(f"{self._folder}/{name}")
        except OSError:
            return None
        return status.st_size, status.st_ctime_ns

    def _load(self) -> None:
        self._embedder = None
        if not all(self._seen):
            self._problem = f"it has no {MODEL_FILES[self._seen.index(None)]}"
            return
        try:
            verify(self.runtime.model, self._folder)
            self._embedder = Embedder(self._folder, self.runtime.dimension)
        except BaseException as error:  # A panic in Rust is no Exception.
            self._problem = str(error) if isinstance(error, ModelError) else "its files are not a Model2Vec model"
            log.warning("model not loaded: %s", self._problem)

    def _fetch_is_due(self) -> bool:
        if not self._failure.at:
            with suppress(OSError, msgspec.DecodeError):
                self._failure = msgspec.json.decode(self._failure_file.read_bytes(), type=_Failure)
        return not 0 <= time.time() - self._failure.at < self._failure.wait

    def _download(self) -> None:
        try:
            cause = self._run_fetch()
        except (OSError, subprocess.TimeoutExpired) as error:
            cause = getattr(error, "strerror", None) or "the download took too long"
        # A download that succeeds waits too: its files may still turn out to be no model.
        wait = min(max(FIRST_RETRY_SECONDS, 2 * self._failure.wait), LAST_RETRY_SECONDS)
        self._failure = _Failure(cause, time.time(), wait)
        log.info("model download: %s", cause or "done")
        with suppress(OSError):
            if cause:
                state_folder("models")
                self._failure_file.write_bytes(msgspec.json.encode(self._failure))
            else:
                self._failure_file.unlink()

    def _run_fetch(self) -> str:
        env = {**os.environ, **self.network_env, "HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_XET": "1"}
        command, pipe = module_command("satori.models.fetch", self.runtime.model), subprocess.PIPE
        with subprocess.Popen(command, env=env, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True) as child:
            if child.wait(FETCH_SECONDS) == 0:
                return ""
            assert child.stdout
            return child.stdout.read().strip() or "the download was interrupted"
