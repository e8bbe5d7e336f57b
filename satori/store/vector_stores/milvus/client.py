"""Writes, reads and searches a base's table in Milvus: the rows that bear its name in their dimension's collection.

Only a child imports this. Milvus Lite forgives what a server refuses, so the limits are kept here.
"""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import grpc
import numpy as np
from numpy.typing import NDArray
from pymilvus import DataType, MilvusClient, MilvusException

from satori.core.child import Advance
from satori.store.tables import Rows, numbers, read_table
from satori.store.vector_stores import claims
from satori.store.vector_stores.claims import StoreAddress
from satori.store.vector_stores.protocol import StoreFailed, StoreLost
from satori.store.vector_stores.records import TableRecord, describe, digest_of_codes, write_record
from satori.store.vectors import VectorWriter, codes_of

MIN_DIMENSION, MAX_DIMENSION = 2, 32_768
WINDOW_ROWS = 1024  # The most that Zilliz Cloud returns for one search or query.
_MAX_PAGES = 8  # Of one search. More would not be answered in the time that the host waits.
_BATCH_BYTES = 8 << 20  # A request may have 64 MB, but must also pass a slow line in time.
_KEY_BYTES = 64
CONNECT_SECONDS, _REQUEST_SECONDS, _SEARCH_SECONDS = 5, 60, 5
_PULSE_SECONDS = 2
_PATIENCE_SECONDS, _PATIENCE_ROWS_A_SECOND = 300, 100  # For the server to index or load a collection.
_REFUSALS = MilvusException, grpc.RpcError  # pymilvus lets some of gRPC's own errors through.
_READING = {"consistency_level": "Strong", "timeout": _REQUEST_SECONDS}  # The default may miss the latest writes.


class Milvus:
    def __init__(self, address: str, url: str, token: str, advance: Advance) -> None:
        self._place = StoreAddress("milvus", address)
        self._advance = advance
        self._client = MilvusClient(url, token=token, timeout=CONNECT_SECONDS)

    def ping(self) -> None:
        self._has("satori")

    def write(self, folder: Path, model: str, dimension: int, approximate: bool) -> None:
        """Write a new table from the codes in that draft, which gains its record."""
        if dimension > MAX_DIMENSION:
            raise StoreFailed(
                f"Milvus takes vectors of at most {MAX_DIMENSION:,} dimensions, and these have {dimension:,}. Set "
                "SATORI_EMBEDDING_OUTPUT_DIMENSION to fewer."
            )
        with claims.changing_collections():
            collection = claims.collection_for(self._place, dimension)
            name = claims.claim(self._place, folder, collection)
            if not self._has(collection):
                self._create(collection, dimension)
        record = describe(folder, self._place, name, model, dimension)
        record.format, record.collection = claims.SHARED_FORMAT, collection
        for rows in _rows_to_send(folder, record):
            # An insert that is sent again would double its rows.
            self._client.upsert(collection, rows, timeout=_REQUEST_SECONDS)
            self._advance(len(rows))
        if approximate:  # A server indexes only what is flushed, and allows few flushes.
            self._await(collection, record.rows, lambda: self._client.flush(collection))
        self.count(record)
        write_record(folder, record)

    def count(self, record: TableRecord) -> None:
        """Make the table ready to be read. Raises StoreLost unless it has its rows."""
        collection = _collection_of(record)
        if not self._has(collection):
            raise self._lost(record, "is missing")
        self._load(collection, record.rows)
        rows = self._client.query(collection, _rows_of(record), ["count(*)"], **_READING)[0]["count(*)"]
        if rows != record.rows:
            raise self._lost(record, f"has {rows:,} rows instead of {record.rows:,}")

    def restore(self, folder: Path, record: TableRecord) -> None:
        """Write the codes back into that draft from its table, and prove them by the record's digest."""
        self.count(record)
        writer = VectorWriter(folder)
        fields = ["row", "key", "scale", "vector"]
        for first, end in _batches(record):
            span = f"{_rows_of(record)} and row >= {first} and row < {end}"  # An offset would end at the window.
            found = self._client.query(_collection_of(record), span, fields, limit=end - first, **_READING)
            rows = sorted(found, key=lambda row: row["row"])
            if len(rows) != end - first:
                raise self._lost(record, "lacks some of its rows")
            scales = np.array([row["scale"] for row in rows], np.float32)
            vectors = np.array([row["vector"] for row in rows], np.float32)[:, : record.dimension]
            codes = codes_of(vectors, scales)
            writer.append(np.array([row["key"] for row in rows], np.int64), codes, scales)
            self._advance(len(rows))
        writer.finish()
        if digest_of_codes(folder) != record.digest:
            raise self._lost(record, "has been altered")

    def near(self, record: TableRecord, vector: NDArray[np.float32], count: int) -> Rows:
        """Find that many rows, a page at a time. If that takes too many pages, find none, so that the host scans."""
        if count > _MAX_PAGES * WINDOW_ROWS:
            return np.empty(0, np.int64)
        query = np.pad(vector, (0, max(0, MIN_DIMENSION - len(vector)))).tolist()
        found: list[int] = []
        while len(found) < count:
            limit = min(count - len(found), WINDOW_ROWS)
            unseen = f"{_rows_of(record)} and row not in {found}" if found else _rows_of(record)
            (hits,) = self._client.search(
                _collection_of(record),
                [query],
                filter=unseen,
                limit=limit,
                output_fields=["row"],
                search_params={"metric_type": "IP", "params": {"ef": limit}},
                consistency_level="Eventually",  # It was counted whole and never changes, so no write is due.
                timeout=_SEARCH_SECONDS,
            )
            found += [int(hit["entity"]["row"]) for hit in hits]
            if len(hits) < limit:
                break
        rows = np.unique(np.array(found, np.int64))
        return rows[(rows >= 0) & (rows < record.rows)]

    def drop(self, names: list[str]) -> None:
        """Drop these tables. A collection that the server will not drop, such as one with an alias, spares no other."""
        refusal = None
        collections = claims.collections()
        for collection in sorted({collections[name] for name in names if name in collections}):
            try:
                self._drop_from(collection, [name for name in names if collections.get(name) == collection])
            except _REFUSALS as error:
                refusal = error
            self._advance(0)
        if refusal:
            raise refusal

    def _drop_from(self, collection: str, names: list[str]) -> None:
        """Delete these tables' rows, or the whole collection if it has no other table."""
        with claims.changing_collections():
            tables = {name for name, there in claims.collections().items() if there == collection}
            if tables <= set(names) and self._has(collection):
                self._client.drop_collection(collection, timeout=_REQUEST_SECONDS)
            is_there = self._has(collection)
        if is_there:
            self._load(collection, 0)  # A server deletes by a filter only from what is loaded.
        for name in names:
            if is_there:
                self._client.delete(collection, filter=f'owner == "{name}"', **_READING)
            claims.release(name)
            self._advance(0)

    def _has(self, collection: str) -> bool:
        return bool(self._client.has_collection(collection, timeout=2 * CONNECT_SECONDS))

    def _create(self, collection: str, dimension: int) -> None:
        schema = self._client.create_schema(auto_id=False)
        schema.add_field("id", DataType.VARCHAR, max_length=_KEY_BYTES, is_primary=True)
        schema.add_field("owner", DataType.VARCHAR, max_length=_KEY_BYTES)
        schema.add_field("row", DataType.INT64).add_field("key", DataType.INT64).add_field("scale", DataType.FLOAT)
        schema.add_field("vector", DataType.FLOAT_VECTOR, dim=max(dimension, MIN_DIMENSION))
        self._client.create_collection(collection, schema=schema, timeout=_REQUEST_SECONDS)

    def _load(self, collection: str, rows: int) -> None:
        """Load the collection, and index it first if a killed write left it without.

        It is never released, since another table in it may be searched.
        """
        if not self._client.list_indexes(collection, timeout=_REQUEST_SECONDS):
            index = self._client.prepare_index_params()
            index.add_index("vector", index_type="AUTOINDEX", metric_type="IP")
            try:
                self._await(collection, rows, lambda: self._client.create_index(collection, index))
            except _REFUSALS:  # Another write to this collection may have made it meanwhile.
                if not self._client.list_indexes(collection, timeout=_REQUEST_SECONDS):
                    raise
        self._await(collection, rows, lambda: self._client.load_collection(collection))

    def _await(self, collection: str, rows: int, work: Callable[[], object]) -> None:
        """Wait for work that may rightly take long, but only while the server still answers."""
        outcome: Future[object] = Future()

        def attempt() -> None:
            try:
                outcome.set_result(work())
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=attempt, daemon=True).start()
        deadline = time.monotonic() + _PATIENCE_SECONDS + rows / _PATIENCE_ROWS_A_SECOND
        while not wait([outcome], _PULSE_SECONDS).done:
            self._has(collection)
            self._advance(0)
            if time.monotonic() > deadline:
                raise StoreFailed(f"{self._place} does not finish loading {collection}. Check the server's memory.")
        outcome.result()

    def _lost(self, record: TableRecord, how: str) -> StoreLost:
        return StoreLost(f"The table {record.name} in {self._place} {how}. Check who else changes it.")


def why_unreachable(url: str) -> str:
    """Return gRPC's reason for failing to connect over TLS, which pymilvus does not pass on. No token is sent."""
    with grpc.secure_channel(urlsplit(url).netloc, grpc.ssl_channel_credentials()) as channel:
        try:
            channel.unary_unary("/grpc.health.v1.Health/Check")(b"", timeout=CONNECT_SECONDS)
        except grpc.RpcError as error:
            return str(error)
    return ""


def _collection_of(record: TableRecord) -> str:
    return record.collection or record.name


def _rows_of(record: TableRecord) -> str:
    """Return the filter for a table's rows."""
    return f'owner == "{record.name}"' if record.collection else "row >= 0"


def _batches(record: TableRecord) -> Iterator[tuple[int, int]]:
    size = min(WINDOW_ROWS, _BATCH_BYTES // (4 * record.dimension))
    return ((first, min(first + size, record.rows)) for first in range(0, record.rows, size))


def _rows_to_send(folder: Path, record: TableRecord) -> Iterator[list[dict[str, Any]]]:
    table = read_table(folder / "vectors.arrow")
    dimension = record.dimension
    keys, scales = numbers(table["key"]), numbers(table["scale"])
    with (folder / "codes.bin").open("rb") as file:
        for first, end in _batches(record):
            codes = np.frombuffer(file.read((end - first) * dimension), np.int8).reshape(-1, dimension)
            vectors = np.pad(codes * scales[first:end, None], ((0, 0), (0, max(0, MIN_DIMENSION - dimension))))
            columns = (range(first, end), keys[first:end].tolist(), scales[first:end].tolist(), vectors.tolist())
            yield [
                {
                    "id": f"{record.name}_{row}",
                    "owner": record.name,
                    "row": row,
                    "key": key,
                    "scale": scale,
                    "vector": vector,
                }
                for row, key, scale, vector in zip(*columns, strict=True)
            ]
