"""The host's side of LanceDB. A table lies in its base's folder, or in the folder that LANCEDB_PATH names.

The user's own tables may lie beside ours there, so ours are claimed, and handled as files.
"""

import importlib.util
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from msgspec import Struct

from satori.core.child import Advance, Child, ChildLost
from satori.models.vector_config import Credentials
from satori.store.disk import sync
from satori.store.manifest import SegmentInfo, measure
from satori.store.vector_stores import claims
from satori.store.vector_stores.claims import StoreAddress
from satori.store.vector_stores.protocol import SEARCH_SECONDS, Near, Progress, StoreFailed, StoreReply
from satori.store.vector_stores.records import TableRecord, describe, write_record

SILENCE_SECONDS = 180
_CHILD = "satori.store.vector_stores.lance.child"


class LanceRequest(Struct, tag=True):
    action: Literal["write", "cluster", "restore", "search"]
    folder: str
    dimension: int
    rows: int = 0  # For a search.


class LanceStore:
    title = "LanceDB"
    is_remote = False
    address_variable = "LANCEDB_PATH"
    extra = ""

    def __init__(self, place: StoreAddress) -> None:
        self.place = place
        self._prepared: list[Child[LanceRequest, StoreReply]] = []  # At most one. Any thread may pop it.

    @property
    def is_supported(self) -> bool:
        """Without LanceDB, the index's own vectors serve every search. A folder that the user names is refused."""
        return bool(self.place.address) or _has_lancedb()

    def check(self, credentials: Credentials) -> None:
        if self.place.address:
            self._try_folder(create=False)

    def prepare(self) -> None:
        if not self._prepared and _has_lancedb():
            child = _new_child()
            child.start()  # LanceDB needs seconds to load.
            self._prepared.append(child)

    def rest(self) -> None:
        with suppress(IndexError):
            self._prepared.pop().end()

    def write(
        self, folder: Path, info: SegmentInfo, is_large: bool, credentials: Credentials, progress: Progress
    ) -> bool:
        if not self.place.address:
            self._write_table(folder, info.dimension, is_large, progress)
            return is_large
        self._try_folder(create=True)
        record = describe(folder, self.place, claims.claim(self.place, folder), info.model, info.dimension)
        write_record(folder, record)  # It tells the child where the table goes.
        self._make_table_folder(record)
        try:
            self._write_table(folder, info.dimension, is_large, progress)
        except ChildLost as error:
            raise self._unwritable(str(error)) from None
        self._seal_table(record)
        write_record(folder, record)
        return is_large

    def restore(self, folder: Path, dimension: int, credentials: Credentials, advance: Advance) -> None:
        self._run(LanceRequest("restore", str(folder), dimension), advance)

    def has_sound_files(self, record: TableRecord) -> bool:
        table = self._table_folder(record.name)
        with suppress(OSError):
            return all(measure(table / name) == sealed for name, sealed in record.files.items())
        return False

    def verify(self, folder: Path, credentials: Credentials) -> None:
        """Do nothing: the digests of its files prove a table."""

    def start_searcher(
        self, folder: Path, rows: int, dimension: int, credentials: Credentials
    ) -> Child[LanceRequest | Near, StoreReply]:
        child: Child[LanceRequest | Near, StoreReply] = Child(_CHILD, StoreReply, SEARCH_SECONDS)
        child.send(LanceRequest("search", str(folder), dimension, rows))
        return child

    def drop(self, names: list[str], credentials: Credentials) -> None:
        with self._explaining():
            os.stat(self.place.address)  # On a disk that is away, the tables are not gone.
            for name in names:
                with suppress(FileNotFoundError):
                    shutil.rmtree(self._table_folder(name))
                claims.release(name)

    def _write_table(self, folder: Path, dimension: int, is_large: bool, progress: Progress) -> None:
        self._run(LanceRequest("write", str(folder), dimension), progress.advance)
        if is_large:
            progress.begin("clustering", 1)
            self._run(LanceRequest("cluster", str(folder), dimension), progress.advance)

    def _run(self, request: LanceRequest, advance: Advance) -> None:
        """Give the job a process of its own, whose memory goes with it."""
        try:
            child = self._prepared.pop()
        except IndexError:
            child = _new_child()
        with child:
            if not child.is_alive:
                child.end()  # One that died while it waited is replaced.
            child.ask(request, advance)

    def _try_folder(self, create: bool) -> None:
        """Raise StoreFailed unless tables can be made in the user's folder."""
        if not _has_lancedb():
            raise StoreFailed("LANCEDB_PATH is set, but LanceDB is not installed on this system. Unset it.")
        folder = Path(self.place.address)
        with self._explaining():
            if create:
                os.makedirs(folder, 0o700, exist_ok=True)
            nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
            tempfile.TemporaryFile(dir=nearest).close()

    def _table_folder(self, name: str) -> Path:
        return Path(self.place.address, f"{name}.lance")

    def _make_table_folder(self, record: TableRecord) -> None:
        table = self._table_folder(record.name)
        with self._explaining():
            table.mkdir(0o700)
            (table / ".gitignore").write_text("*\n")  # Within a repository, it must not be committed or indexed.

    def _seal_table(self, record: TableRecord) -> None:
        """Sync the table's files, which LanceDB never does, and give the record their digests."""
        table = self._table_folder(record.name)
        with self._explaining():
            for path in (*sorted(table.rglob("*")), table, table.parent):
                sync(path)
                if path.is_file():
                    record.files[str(path.relative_to(table))] = measure(path)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise self._unwritable(str(error.strerror)) from None

    def _unwritable(self, cause: str) -> StoreFailed:
        return StoreFailed(
            f"The LanceDB folder {self.place.address} cannot be written: {cause}. Check its disk and permissions, or "
            "set LANCEDB_PATH to another."
        )


def _new_child() -> Child[LanceRequest, StoreReply]:
    return Child(_CHILD, StoreReply, SILENCE_SECONDS)


def _has_lancedb() -> bool:
    """Say whether LanceDB is installed. It is not built for every system."""
    return importlib.util.find_spec("lancedb") is not None
