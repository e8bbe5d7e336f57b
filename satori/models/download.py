"""Has a child fetch a model in the background, and spaces the tries out when that fails."""

import logging
import os
import threading
import time
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from satori.core.backoff import Backoff
from satori.core.child import Child, ChildLost
from satori.launcher.state import state_folder
from satori.launcher.variables import is_network_variable
from satori.models.files import FORMAT, Stamp, model_folder

log = logging.getLogger(__name__)

_BACKOFF = Backoff(300, 24 * 3600)
FETCH_SECONDS = 3600


class FetchRequest(msgspec.Struct):
    model: str
    watched: bool  # Someone is waiting, so a hub that does not answer is not tried again.


class FetchReply(msgspec.Struct):
    """The child's last reply has no size. A watched download that has anything to fetch sends its size before."""

    size: int | None = None
    cause: str = ""  # Why it failed.


class _Failure(msgspec.Struct):
    """The last failed download. It is kept on disk, so that a new host does not start the retries afresh."""

    cause: str = ""
    at: float = 0
    wait: float = 0
    route: int = 0  # A checksum of the network settings. With other settings the failure proves nothing.
    format: int = FORMAT


class Download:
    def __init__(self, model: str) -> None:
        self._model = model
        self._folder = model_folder(model)
        self._failure_file = Path(f"{self._folder}.failed")
        self._lock = threading.Lock()
        self._fetch: threading.Thread | None = None
        self._failure = _Failure()

    @property
    def running(self) -> bool:
        return self._fetch is not None and self._fetch.is_alive()

    def start_if_due(self, network: Mapping[str, str]) -> None:
        with self._lock:
            if not self.running and self._fetch_is_due(network):
                self._fetch = threading.Thread(target=self._download, args=(network,), daemon=True)
                self._fetch.start()

    def explain(self, flaw: str, stamps: Sequence[Stamp], network: Mapping[str, str]) -> str:
        """Say why a model with this flaw in its files has not been replaced, and the remedy."""
        model = self._model
        if self.running:
            return f"{model} is being downloaded"
        if is_offline(network):
            cause = flaw if any(stamps) else "it has not been downloaded"
            return f"{model} is not available ({cause}). Unset HF_HUB_OFFLINE, or put its files in {self._folder}"
        cause = flaw if all(stamps) else self._failure.cause or flaw
        return f"{model} is not available ({cause}). It is tried again later; or put its files in {self._folder}"

    def _fetch_is_due(self, network: Mapping[str, str]) -> bool:
        if is_offline(network):
            return False
        if not self._failure.at:
            with suppress(OSError, msgspec.DecodeError):
                self._failure = msgspec.json.decode(self._failure_file.read_bytes(), type=_Failure)
        is_waiting = 0 <= time.time() - self._failure.at < self._failure.wait
        return not is_waiting or self._failure.route != _route(network)

    def _download(self, network: Mapping[str, str]) -> None:
        try:
            cause = fetch(self._model, network)
        except OSError as error:
            cause = error.strerror or "the download was interrupted"
        # A download that succeeds waits too: a call may have looked for the files just before they came.
        again = cause and self._failure.route == _route(network)
        wait = _BACKOFF.wait_after(self._failure.wait if again else 0)
        self._failure = _Failure(cause, time.time(), wait, _route(network))
        log.info("model download: %s", cause or "done")
        with suppress(OSError):
            if cause:
                state_folder("models")
                self._failure_file.write_bytes(msgspec.json.encode(self._failure))
            else:
                self._failure_file.unlink()


def fetch(model: str, network: Mapping[str, str], watch: Callable[[int], None] | None = None) -> str:
    """Download a model in a child. Return the cause of a failure, or an empty string. Raises OSError.

    `watch` is called with the download's size in bytes, about ten times a second while it runs.
    """
    # The host's own hub, proxy and token are those of whichever session happened to start it.
    env = {name: value for name, value in os.environ.items() if not is_network_variable(name)}
    env |= {**network, "HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_XET": "1"}
    child: Child[FetchRequest, FetchReply] = Child("satori.models.fetch", FetchReply, FETCH_SECONDS, env)
    try:
        with child:
            reply = child.ask(FetchRequest(model, watched=watch is not None))
            size = reply.size
            if watch and size is not None:
                watch(size)
                reply = child.receive(lambda _: watch(size))
    except ChildLost as lost:
        return "the download took too long" if lost.stalled else "the download was interrupted"
    return reply.cause


def is_offline(network: Mapping[str, str]) -> bool:
    return network.get("HF_HUB_OFFLINE", "").lower() in ("1", "on", "yes", "true")


def _route(network: Mapping[str, str]) -> int:
    return zlib.crc32(repr(sorted(network.items())).encode())
