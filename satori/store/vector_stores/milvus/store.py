"""The host's side of Milvus. A child does each request, and gets the token over its socket."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

from msgspec import Struct, structs

from satori.core.child import Advance, Child, ChildLost
from satori.launcher.state import state_root
from satori.launcher.variables import CREDENTIALS
from satori.models.vector_config import Credentials, exposed_token
from satori.store.manifest import SegmentInfo
from satori.store.vector_stores.claims import StoreAddress
from satori.store.vector_stores.protocol import SEARCH_SECONDS, Near, Progress, StoreFailed, StoreReply
from satori.store.vector_stores.records import TableRecord

SILENCE_SECONDS = 120  # Longer than any one request to the server may take.


class MilvusRequest(Struct, tag=True):
    action: Literal["ping", "write", "count", "restore", "search", "drop"]
    address: str
    credentials: Credentials
    folder: str = ""  # The segment's or the draft's.
    model: str = ""  # For a write, as are the next two.
    dimension: int = 0
    approximate: bool = False
    names: list[str] = []  # The tables to drop.


def is_lite(address: str) -> bool:
    """Say whether the address is a local folder, which Milvus Lite opens in one process at a time."""
    return "://" not in address


class MilvusStore:
    title = "Milvus"
    is_remote = True
    is_supported = True
    address_variable = "MILVUS_ADDRESS"
    extra = "milvus"

    def __init__(self, place: StoreAddress, python: str = "") -> None:
        self.place = place
        self._python = python

    def check(self, credentials: Credentials) -> None:
        self._run(MilvusRequest("ping", self.place.address, credentials))

    def prepare(self) -> None:
        """Do nothing: no child is started before there is something to send."""

    def rest(self) -> None:
        pass

    def write(
        self, folder: Path, info: SegmentInfo, is_large: bool, credentials: Credentials, progress: Progress
    ) -> bool:
        approximate = is_large and not is_lite(self.place.address)  # A searcher would lock every writer out.
        request = MilvusRequest(
            "write", self.place.address, credentials, str(folder), info.model, info.dimension, approximate
        )
        self._run(request, progress.advance)
        return approximate

    def restore(self, folder: Path, dimension: int, credentials: Credentials, advance: Advance) -> None:
        self._run(MilvusRequest("restore", self.place.address, credentials, str(folder)), advance)

    def has_sound_files(self, record: TableRecord) -> bool:
        return True

    def verify(self, folder: Path, credentials: Credentials) -> None:
        self._run(MilvusRequest("count", self.place.address, credentials, str(folder)))

    def start_searcher(
        self, folder: Path, rows: int, dimension: int, credentials: Credentials
    ) -> Child[MilvusRequest | Near, StoreReply]:
        return self._start(MilvusRequest("search", self.place.address, credentials, str(folder)), SEARCH_SECONDS)

    def drop(self, names: list[str], credentials: Credentials) -> None:
        self._run(MilvusRequest("drop", self.place.address, credentials, names=names))

    def _run(self, request: MilvusRequest, advance: Advance | None = None) -> None:
        if advance:
            advance(0)  # It raises if the work has been stopped, before anything is sent.
        # The other interpreter may have a release of Satori that lacks this child. Then this one is tried.
        for python in (self._python, "") if self._python else ("",):
            with suppress(OSError, ChildLost), self._start(request, SILENCE_SECONDS, python) as child:
                child.receive(advance).raise_for_problem()
                return
        raise StoreFailed(
            f"The process that speaks with {self.place} ended or stalled. Check the free memory and disk, "
            "then run `satori doctor`."
        )

    def _start(
        self, request: MilvusRequest, silence_seconds: float, python: str = ""
    ) -> Child[MilvusRequest | Near, StoreReply]:
        """Start a child on that request. Of the session's credentials, it gets only the token."""
        token = request.credentials.milvus_token
        if token and (problem := exposed_token(request.address)):
            raise StoreFailed(problem)
        env = os.environ | dict.fromkeys(CREDENTIALS, "") | {"SATORI_HOME": state_root()}
        child: Child[MilvusRequest | Near, StoreReply]
        child = Child("satori.store.vector_stores.milvus.child", StoreReply, silence_seconds, env, python)
        child.send(
            structs.replace(request, credentials=Credentials(milvus_token=token, network=request.credentials.network))
        )
        return child
