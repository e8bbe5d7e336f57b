"""Gets a runtime's model from disk or from the hub, without ever making a search wait for the network."""

import logging
import os
import subprocess
import threading
import time
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from satori.launcher.children import module_command
from satori.launcher.hello import is_network_variable
from satori.launcher.state import state_folder
from satori.models.files import FORMAT, MODEL_FILES, ModelError, WrongDigest, model_folder, verify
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
    route: int = 0  # A checksum of the network settings. With other settings the failure proves nothing.
    format: int = FORMAT


class ModelSupply:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.network_env: Mapping[str, str] = {}  # Of the latest session: its hub, proxy and token.
        self._folder = model_folder(runtime.model)
        self._failure_file = Path(f"{self._folder}.failed")
        self._from_hub = not os.path.isabs(runtime.model)
        self._lock = threading.Lock()
        self._seen: list[tuple[int, int] | None] = []
        self._embedder: Embedder | None = None
        self._problem = ""
        self._download_helps = False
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
            network = self.network_env
            if self._download_helps and not self.fetching and self._fetch_is_due(network):
                self._fetch = threading.Thread(target=self._download, args=(network,), daemon=True)
                self._fetch.start()
            return self._embedder

    def problem(self) -> str:
        """Why `get` gives no model, and the remedy."""
        model = self.runtime.model
        if self.fetching:
            return f"{model} is being downloaded"
        if not self._download_helps:
            return f"{model} cannot be used: {self._problem}. Check SATORI_EMBEDDING_MODEL"
        if _is_offline(self.network_env):
            cause = self._problem if any(self._seen) else "it has not been downloaded"
            return f"{model} is not available ({cause}). Unset HF_HUB_OFFLINE, or put its files in {self._folder}"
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
        self._download_helps = self._from_hub and not all(self._seen)
        if not all(self._seen):
            self._problem = f"it has no {MODEL_FILES[self._seen.index(None)]}"
            return
        try:
            verify(self.runtime.model, self._folder)
            self._embedder = Embedder(self._folder, self.runtime.dimension)
        except BaseException as error:  # A panic in Rust is no Exception.
            self._problem = str(error) if isinstance(error, ModelError) else "its files are not a Model2Vec model"
            self._download_helps = self._from_hub and isinstance(error, WrongDigest)
            log.warning("model not loaded: %s", self._problem)

    def _fetch_is_due(self, network: Mapping[str, str]) -> bool:
        if _is_offline(network):
            return False
        if not self._failure.at:
            with suppress(OSError, msgspec.DecodeError):
                self._failure = msgspec.json.decode(self._failure_file.read_bytes(), type=_Failure)
        return self._failure.route != _route(network) or not 0 <= time.time() - self._failure.at < self._failure.wait

    def _download(self, network: Mapping[str, str]) -> None:
        try:
            cause = self._run_fetch(network)
        except (OSError, subprocess.TimeoutExpired) as error:
            cause = getattr(error, "strerror", None) or "the download took too long"
        # A download that succeeds waits too: a call may have looked for the files just before they came.
        again = cause and self._failure.route == _route(network)
        wait = min(max(FIRST_RETRY_SECONDS, 2 * self._failure.wait if again else 0), LAST_RETRY_SECONDS)
        self._failure = _Failure(cause, time.time(), wait, _route(network))
        log.info("model download: %s", cause or "done")
        with suppress(OSError):
            if cause:
                state_folder("models")
                self._failure_file.write_bytes(msgspec.json.encode(self._failure))
            else:
                self._failure_file.unlink()

    def _run_fetch(self, network: Mapping[str, str]) -> str:
        # The host's own hub, proxy and token are those of whichever session happened to start it.
        env = {name: value for name, value in os.environ.items() if not is_network_variable(name)}
        env |= {**network, "HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_XET": "1"}
        command, pipe = module_command("satori.models.fetch", self.runtime.model), subprocess.PIPE
        with subprocess.Popen(command, env=env, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True) as child:
            if child.wait(FETCH_SECONDS) == 0:
                return ""
            assert child.stdout
            return child.stdout.read().strip() or "the download was interrupted"


def _is_offline(network: Mapping[str, str]) -> bool:
    return network.get("HF_HUB_OFFLINE", "").lower() in ("1", "on", "yes", "true")


def _route(network: Mapping[str, str]) -> int:
    return zlib.crc32(repr(sorted(network.items())).encode())
