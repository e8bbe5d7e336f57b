"""The child that does one request in Milvus, or answers the searches of one base."""

import base64
import importlib
import importlib.util
import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from satori.core.child import Advance
from satori.core.faults import system_cause
from satori.core.parent import Parent, serve
from satori.core.printable import printable
from satori.launcher.variables import is_network_variable
from satori.models.vector_config import is_loopback
from satori.store.vector_stores.milvus.store import MilvusRequest, is_lite
from satori.store.vector_stores.protocol import Near, StoreFailed, StoreLost, StoreReply
from satori.store.vector_stores.records import TableRecord, read_record

if TYPE_CHECKING:
    from satori.store.vector_stores.milvus.client import Milvus

LOCK_SECONDS = 15
_QUOTED_CHARS = 200
_NO_ROOM = re.compile("(number of|too many) collections|collection (num|limit|quota)", re.IGNORECASE)


class _Unmade(Exception):
    """Milvus Lite's folder will be made by the first write. Opening it now would make it."""


def _settle_environment(request: MilvusRequest) -> None:
    """Use the session's proxy and certificates, and keep pymilvus from reading its own variables or a `.env`."""
    for name in [name for name in os.environ if is_network_variable(name) or name.startswith("MILVUS_")]:
        del os.environ[name]
    os.environ["PYTHON_DOTENV_DISABLED"] = "1"
    if not (is_lite(request.address) or is_loopback(request.address)):
        network = {
            name.lower(): value for name, value in request.credentials.network
        }  # gRPC knows only these spellings.
        os.environ.update({name: value for name, value in network.items() if name.endswith("_proxy")})
        if certificates := network.get("ssl_cert_file"):
            os.environ["GRPC_DEFAULT_SSL_ROOTS_FILE_PATH"] = certificates


@contextmanager
def _connected(request: MilvusRequest, advance: Advance) -> Iterator["Milvus"]:
    if not importlib.util.find_spec("pymilvus"):
        raise StoreFailed(
            "Milvus needs the package pymilvus, which is not installed. Run `satori install --vector-store milvus`, "
            "or install `satori-codemap[milvus]`."
        )
    from satori.store.vector_stores.milvus.client import Milvus

    address = request.address
    if not is_lite(address):
        yield Milvus(address, address, request.credentials.milvus_token, advance)
        return
    if not importlib.util.find_spec("milvus_lite"):
        raise StoreFailed(
            f"{address} needs the package milvus-lite, which is not installed. Install it for {sys.executable}, or "
            "set MILVUS_ADDRESS to a server's URL."
        )
    if request.action == "ping" and not os.path.lexists(address):
        raise _Unmade
    if request.action == "write":
        os.makedirs(os.path.dirname(address), 0o700, exist_ok=True)
    elif not os.path.isdir(os.path.dirname(address)):
        raise StoreFailed(f"The folder of {address} is missing. Bring it back, or create it.")
    lite = importlib.import_module("milvus_lite.server_manager").server_manager_instance
    deadline = time.monotonic() + LOCK_SECONDS
    while not (url := lite.start_and_get_uri(address)):
        if time.monotonic() > deadline:
            raise StoreFailed(
                f"Milvus Lite cannot open {address}, which only one process can have at a time. Close the other, or "
                "check that it is a writable folder of Milvus Lite 3."
            )
        time.sleep(0.2)
    try:
        yield Milvus(address, url, "", advance)
    finally:
        lite.release_all()


def _explain_silence(address: str) -> str:
    from satori.store.vector_stores.milvus.client import why_unreachable

    place = f"Milvus at {address}"
    cause = why_unreachable(address) if address.startswith("https:") else ""
    if "CERTIFICATE_VERIFY_FAILED" in cause or "Verification Check failed" in cause:
        return (
            f"The certificate of {place} is not trusted. If it is your own or your network's, set SSL_CERT_FILE to a "
            "file that has its authority's certificate."
        )
    if "WRONG_VERSION_NUMBER" in cause:
        return f"{place} does not speak TLS. Check the scheme and the port in MILVUS_ADDRESS."
    if "HTTP proxy" in cause:
        return f"The proxy in https_proxy refuses to connect to {place}. Check the proxy, its user and its password."
    if os.environ.keys() & {"https_proxy", "http_proxy", "all_proxy"}:
        return f"{place} does not answer. Check MILVUS_ADDRESS, and https_proxy: Milvus can use only an http:// proxy."
    return f"{place} does not answer. Start it, or correct MILVUS_ADDRESS."


def _messages_and_codes(error: BaseException) -> str:
    """Join what the error and its causes say. gRPC's `code` is a method, and pymilvus's a number."""
    causes = [error]
    while (cause := causes[-1].__cause__) and cause not in causes:
        causes.append(cause)
    words = []
    for cause in causes:
        code = getattr(cause, "code", "")
        words.append(f"{cause} {code() if callable(code) else code}")
    return " ".join(words)


def _explain(error: BaseException, request: MilvusRequest) -> str:
    """Word a failure as its cause and remedy, without the token."""
    place = f"Milvus at {request.address}"
    said = _messages_and_codes(error)
    if "UNAUTHENTICATED" in said:
        if not request.credentials.milvus_token:
            return f"{place} wants a token. Set MILVUS_TOKEN to an API key or USER:PASSWORD."
        return f"{place} refused the token. Set MILVUS_TOKEN to a valid API key or USER:PASSWORD."
    if "PERMISSION_DENIED" in said:
        return f"{place} denied a request. Give the user of MILVUS_TOKEN the right to create, use and drop collections."
    if any(sign in said for sign in ("UNAVAILABLE", "DEADLINE_EXCEEDED", "Fail connecting")):
        return _explain_silence(request.address)
    if words := system_cause(error):
        return f"The work for {place} failed on this machine: {words}. Check the disk and its permissions."
    details = getattr(error, "details", None)  # Of gRPC's own errors.
    words = str(details() if callable(details) else getattr(error, "message", "")) or type(error).__name__
    token = request.credentials.milvus_token
    for secret in filter(None, (token, base64.b64encode(token.encode()).decode(), *token.split(":", 1))):
        words = words.replace(secret, "***")
    quoted = printable(" ".join(words.split()))[:_QUOTED_CHARS]
    if _NO_ROOM.search(words):
        return (
            f'{place} has no room for another collection: "{quoted}". Satori needs one for each state root and '
            "dimension, and a free Zilliz cluster has five. Drop one, or run `satori clear` in a repository that you "
            "no longer use."
        )
    return f'{place} refused a request: "{quoted}". Check the server\'s limits and its log.'


class _Handler:
    def __init__(self) -> None:
        self._search: tuple[Milvus, TableRecord] | None = None

    def __call__(self, request: MilvusRequest | Near, parent: Parent[StoreReply]) -> None:
        if isinstance(request, Near):
            # A failure ends this process. Explaining it would take longer than the host waits, so the next one does.
            assert self._search
            milvus, record = self._search
            rows = milvus.near(record, np.frombuffer(request.vector, np.float32), request.count)
            parent.reply(StoreReply(rows.tobytes()))
            return
        _settle_environment(request)
        if request.action != "search":
            parent.yield_priority()
        # The host takes anything that a searcher says for its being ready.
        advance: Advance = (lambda _: None) if request.action == "search" else parent.advance
        reply = StoreReply()
        try:
            with _connected(request, advance) as milvus:
                self._perform(request, milvus)
        except _Unmade:
            pass
        except StoreFailed as error:
            reply = StoreReply(problem=str(error), lost=isinstance(error, StoreLost))
        except Exception as error:
            reply = StoreReply(problem=_explain(error, request))
        parent.reply(reply)

    def _perform(self, request: MilvusRequest, milvus: "Milvus") -> None:
        folder = Path(request.folder)
        if request.action == "ping":
            milvus.ping()
        elif request.action == "write":
            milvus.write(folder, request.model, request.dimension, request.approximate)
        elif request.action == "drop":
            milvus.drop(request.names)
        elif record := read_record(folder):
            if request.action == "restore":
                milvus.restore(folder, record)
            else:
                milvus.count(record)
                self._search = milvus, record


def main() -> None:
    serve(MilvusRequest | Near, _Handler())


if __name__ == "__main__":
    main()
