"""What every vector store does. It keeps one table for each base, with one row for each chunk, and never changes it."""

from pathlib import Path
from typing import Any, Protocol

from msgspec import Struct

from satori.core.child import Advance, Child
from satori.core.errors import SatoriError
from satori.models.vector_config import Credentials
from satori.store.manifest import SegmentInfo
from satori.store.vector_stores.claims import StoreAddress
from satori.store.vector_stores.records import TableRecord

SEARCH_SECONDS = 2  # How long the host waits for an approximate search before it scans.


class StoreFailed(SatoriError):
    """A store outside the index cannot be used. The message is whole sentences: the cause, then the remedy."""


class StoreLost(StoreFailed):
    """The store answers, but no longer has the table that a record describes."""


class Near(Struct, tag=True):
    """Asks a searcher for the rows that are nearest to a vector of 32-bit floats."""

    vector: bytes
    count: int


class StoreReply(Struct):
    """A store's child answers each request with one of these."""

    rows: bytes = b""  # The answer to `Near`, as 64-bit integers.
    problem: str = ""
    lost: bool = False

    def raise_for_problem(self) -> None:
        if self.problem:
            raise (StoreLost if self.lost else StoreFailed)(self.problem)


class Progress(Protocol):
    def begin(self, operation: str, total: int) -> None: ...

    def advance(self, count: int) -> None: ...


class VectorStore(Protocol):
    """The store at one place. Its library is only ever loaded in a child.

    A store outside the index raises StoreFailed when it cannot be used. One within the index fails as any other write
    to the index does. `folder` is always a base's, or its draft's.
    """

    place: StoreAddress
    title: str  # The product's name.
    is_remote: bool  # Sending it anything needs the user's consent, and no sync waits for it.
    address_variable: str  # The setting that says where it is.
    extra: str  # The extra of Satori's distribution that has its library. Empty if it needs none.

    @property
    def is_supported(self) -> bool:
        """Say whether an index that is set to use it should write tables to it."""

    def check(self, credentials: Credentials) -> None:
        """Raise StoreFailed unless it can be used. Nothing is created, and nothing of any repository is sent."""

    def prepare(self) -> None:
        """Start loading whatever `write` needs, since a base is being built."""

    def rest(self) -> None:
        """Let go of what `prepare` has loaded."""

    def write(
        self, folder: Path, info: SegmentInfo, is_large: bool, credentials: Credentials, progress: Progress
    ) -> bool:
        """Write a table from the codes in that draft. Return whether it can be searched, as only a large one may."""

    def restore(self, folder: Path, dimension: int, credentials: Credentials, advance: Advance) -> None:
        """Write the codes back into that draft, from its table."""

    def has_sound_files(self, record: TableRecord) -> bool:
        """Say whether the table's files on this machine, if it has any, still match their digests."""

    def verify(self, folder: Path, credentials: Credentials) -> None:
        """Raise StoreLost if a table that has no files on this machine is missing or short."""

    def start_searcher(
        self, folder: Path, rows: int, dimension: int, credentials: Credentials
    ) -> Child[Any, StoreReply]:
        """Start a child that replies once it has loaded the table, and then answers each `Near`."""

    def drop(self, names: list[str], credentials: Credentials) -> None:
        """Drop these claimed tables, and release their claims. After a failure, those that are left keep theirs."""
