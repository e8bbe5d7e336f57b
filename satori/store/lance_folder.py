"""A base's table in the folder that LANCEDB_PATH names, as files. The user's own tables may lie beside it."""

import importlib.util
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from satori.store import claims
from satori.store.claims import Place
from satori.store.disk import sync
from satori.store.manifest import measure
from satori.store.records import Record, StoreFailed


def has_lancedb() -> bool:
    """It is not built for every system, and is not installed on those."""
    return importlib.util.find_spec("lancedb") is not None


def _table(place: Place, name: str) -> Path:
    return Path(place.address, f"{name}.lance")


def unwritable(place: Place, cause: str) -> StoreFailed:
    return StoreFailed(
        f"The LanceDB folder {place.address} cannot be written: {cause}. Check its disk and permissions, or set "
        "LANCEDB_PATH to another."
    )


@contextmanager
def _explaining(place: Place) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise unwritable(place, str(error.strerror)) from None


def try_folder(place: Place, create: bool) -> None:
    """Raises StoreFailed unless tables can be made in it."""
    if not has_lancedb():
        raise StoreFailed("LANCEDB_PATH is set, but LanceDB is not installed on this system. Unset it.")
    with _explaining(place):
        if create:
            os.makedirs(place.address, 0o700, exist_ok=True)
        nearest = next(path for path in (Path(place.address), *Path(place.address).parents) if os.path.lexists(path))
        tempfile.TemporaryFile(dir=nearest).close()


def prepare_table(record: Record) -> None:
    with _explaining(record.place):
        (table := _table(record.place, record.name)).mkdir(0o700)
        (table / ".gitignore").write_text("*\n")  # Within a repository, it must not be committed or indexed.


def seal_table(record: Record) -> None:
    """Make its files last, and give the record their digests."""
    with _explaining(record.place):
        table = _table(record.place, record.name)
        for path in (*sorted(table.rglob("*")), table, table.parent):
            sync(path)
            if path.is_file():
                record.files[str(path.relative_to(table))] = measure(path)


def is_whole(record: Record) -> bool:
    table = _table(record.place, record.name)
    with suppress(OSError):
        return all(measure(table / name) == sealed for name, sealed in record.files.items())
    return False


def drop_tables(place: Place, names: list[str]) -> None:
    with _explaining(place):
        os.stat(place.address)  # On a disk that is away, the tables are not gone.
        for name in names:
            with suppress(FileNotFoundError):
                shutil.rmtree(_table(place, name))
            claims.release(name)
