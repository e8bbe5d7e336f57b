"""A base whose table is outside the index keeps a record of it: where it is, and how to prove it whole."""

from pathlib import Path

import msgspec
from msgspec import Struct
from xxhash import xxh3_64

from satori.store.manifest import FORMAT, RECORDS, Sealed, SegmentInfo, measure
from satori.store.tables import numbers, read_table
from satori.store.vector_stores.claims import StoreAddress


class TableRecord(Struct):
    place: StoreAddress
    name: str
    rows: int
    model: str
    dimension: int
    digest: str  # Of the codes that it was written from, to prove those that come back.
    files: dict[str, Sealed] = {}  # Of a LanceDB table.
    format: int = FORMAT
    collection: str = ""  # The shared one in Milvus. At format 1, the table is the whole collection `name`.


def record_name(info: SegmentInfo) -> str:
    """Return the name of the segment's table outside the index, as the manifest has it. Empty if it has none."""
    return next((name.removeprefix(RECORDS) for name in info.files if name.startswith(RECORDS)), "")


def read_record(folder: Path) -> TableRecord | None:
    path = next(folder.glob(f"{RECORDS}*"), None)
    return msgspec.json.decode(path.read_bytes(), type=TableRecord) if path else None


def write_record(folder: Path, record: TableRecord) -> None:
    (folder / RECORDS / record.name).write_bytes(msgspec.json.encode(record))


def describe(folder: Path, place: StoreAddress, name: str, model: str, dimension: int) -> TableRecord:
    return TableRecord(
        place, name, len(read_table(folder / "vectors.arrow")), model, dimension, digest_of_codes(folder)
    )


def digest_of_codes(folder: Path) -> str:
    digest = xxh3_64(measure(folder / "codes.bin").digest.encode())
    for column in read_table(folder / "vectors.arrow").columns:
        digest.update(numbers(column).tobytes())
    return digest.hexdigest()
