"""A base's collection in Milvus. Only a child imports this. Milvus Lite forgives what a server refuses, so the limits
are kept here."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from grpc import RpcError
from numpy.typing import NDArray
from pymilvus import DataType, MilvusClient, MilvusException

from satori.store import claims
from satori.store.claims import Place
from satori.store.records import Record, StoreFailed, StoreLost, describe, digest_of_codes, write_record
from satori.store.tables import Rows, read_table
from satori.store.vectors import VectorWriter

MIN_DIMENSION, MAX_DIMENSION = 2, 32_768
WINDOW_ROWS = 16_384  # The most that one search or query may return.
_BATCH_ROWS, _BATCH_BYTES = 4096, 8 << 20  # A request may have 64 MB, but must also pass a slow line in time.
CONNECT_SECONDS, _REQUEST_SECONDS, _SEARCH_SECONDS = 5, 60, 5
_PULSE_SECONDS = 2
_PATIENCE_SECONDS, _PATIENCE_ROWS_A_SECOND = 300, 100  # For the server to index or load a collection.
_REFUSALS = MilvusException, RpcError  # pymilvus lets some of gRPC's own errors through.
_READING = {"consistency_level": "Strong", "timeout": _REQUEST_SECONDS}  # The default may miss the latest writes.


class Milvus:
    def __init__(self, address: str, url: str, token: str, advance: Callable[[int], None]) -> None:
        self._place, self._advance = Place("milvus", address), advance
        self._client = MilvusClient(url, token=token, timeout=CONNECT_SECONDS)

    def ping(self) -> None:
        self._has("satori")

    def write(self, folder: Path, model: str, dimension: int, approximate: bool) -> None:
        """A new collection, from the codes in that draft, which gains its record."""
        if dimension > MAX_DIMENSION:
            raise StoreFailed(
                f"Milvus takes vectors of at most {MAX_DIMENSION:,} dimensions, and these have {dimension:,}. Set "
                "SATORI_EMBEDDING_OUTPUT_DIMENSION to fewer."
            )
        client, name = self._client, claims.claim(self._place, folder)
        record = describe(folder, self._place, name, model, dimension)
        schema = client.create_schema(auto_id=False)
        schema.add_field("row", DataType.INT64, is_primary=True)
        schema.add_field("key", DataType.INT64).add_field("scale", DataType.FLOAT)
        schema.add_field("vector", DataType.FLOAT_VECTOR, dim=max(dimension, MIN_DIMENSION))
        client.create_collection(name, schema=schema, timeout=_REQUEST_SECONDS)
        for rows in _rows_to_send(folder, record):
            client.upsert(name, rows, timeout=_REQUEST_SECONDS)  # An insert that is sent again would double its rows.
            self._advance(len(rows))
        index = client.prepare_index_params()
        index.add_index("vector", index_type="AUTOINDEX", metric_type="IP")
        self._await(record, lambda: (client.flush(name), client.create_index(name, index)))
        with self._loaded(record, keep=approximate):
            write_record(folder, record)

    def count(self, record: Record, keep: bool) -> None:
        """Raises StoreLost unless it has its rows. With `keep`, it stays ready for searches."""
        with self._loaded(record, keep):
            pass

    def restore(self, folder: Path, record: Record, keep: bool) -> None:
        """The reverse of `write`."""
        writer, fields = VectorWriter(folder), ["row", "key", "scale", "vector"]
        with self._loaded(record, keep):
            for first, end in _batches(record):
                span = f"row >= {first} and row < {end}"  # An offset would end at the window.
                found = self._client.query(record.name, span, fields, limit=end - first, **_READING)
                if len(rows := sorted(found, key=lambda row: row["row"])) != end - first:
                    raise self._lost(record, "lacks some of its rows")
                scales = np.array([row["scale"] for row in rows], np.float32)
                vectors = np.array([row["vector"] for row in rows], np.float32)[:, : record.dimension]
                codes = np.rint(vectors / np.maximum(scales, np.float32(1e-12))[:, None]).astype(np.int8)
                writer.append(np.array([row["key"] for row in rows], np.int64), codes, scales)
                self._advance(len(rows))
        writer.finish()
        if digest_of_codes(folder) != record.digest:
            raise self._lost(record, "has been altered")

    def near(self, record: Record, vector: NDArray[np.float32], count: int) -> Rows:
        limit, query = min(count, WINDOW_ROWS), np.pad(vector, (0, max(0, MIN_DIMENSION - len(vector)))).tolist()
        settings = {"metric_type": "IP", "params": {"ef": limit}}
        # It was counted whole and never changes, so there is no write to wait for.
        options = {"search_params": settings, "consistency_level": "Eventually", "timeout": _SEARCH_SECONDS}
        (hits,) = self._client.search(record.name, [query], limit=limit, **options)
        rows = np.unique(np.array(hits.ids, np.int64))
        return rows[(rows >= 0) & (rows < record.rows)]

    def drop(self, names: list[str]) -> None:
        """One that the server will not drop, as when someone has given it an alias, does not keep the others."""
        refusal = None
        for name in names:
            if self._has(name):
                try:
                    self._client.drop_collection(name, timeout=_REQUEST_SECONDS)
                except _REFUSALS as error:
                    refusal = error
                    continue
            claims.release(name)
            self._advance(0)
        if refusal:
            raise refusal

    def _has(self, name: str) -> bool:
        return bool(self._client.has_collection(name, timeout=2 * CONNECT_SECONDS))

    @contextmanager
    def _loaded(self, record: Record, keep: bool) -> Iterator[None]:
        """And counted. A collection that no search uses would only take the server's memory afterwards."""
        if not self._has(record.name):
            raise self._lost(record, "is missing")
        self._await(record, lambda: self._client.load_collection(record.name))
        rows = self._client.query(record.name, "", ["count(*)"], **_READING)[0]["count(*)"]
        if rows != record.rows:
            raise self._lost(record, f"has {rows:,} rows instead of {record.rows:,}")
        yield
        if not keep:
            with suppress(*_REFUSALS):
                self._client.release_collection(record.name, timeout=_REQUEST_SECONDS)

    def _await(self, record: Record, work: Callable[[], object]) -> None:
        """What may rightly take long is waited for only while the server still answers."""
        outcome: Future[object] = Future()

        def attempt() -> None:
            try:
                outcome.set_result(work())
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=attempt, daemon=True).start()
        deadline = time.monotonic() + _PATIENCE_SECONDS + record.rows / _PATIENCE_ROWS_A_SECOND
        while not wait([outcome], _PULSE_SECONDS).done:
            self._has(record.name)
            self._advance(0)
            if time.monotonic() > deadline:
                raise StoreFailed(f"{self._place} does not finish loading {record.name}. Check the server's memory.")
        outcome.result()

    def _lost(self, record: Record, how: str) -> StoreLost:
        return StoreLost(f"The collection {record.name} in {self._place} {how}. Check who else changes it.")


def _batches(record: Record) -> Iterator[tuple[int, int]]:
    size = min(_BATCH_ROWS, _BATCH_BYTES // (4 * record.dimension))
    return ((first, min(first + size, record.rows)) for first in range(0, record.rows, size))


def _rows_to_send(folder: Path, record: Record) -> Iterator[list[dict[str, Any]]]:
    table, dimension = read_table(folder / "vectors.arrow"), record.dimension
    keys, scales = table["key"].to_numpy(), table["scale"].to_numpy()
    with (folder / "codes.bin").open("rb") as file:
        for first, end in _batches(record):
            codes = np.frombuffer(file.read((end - first) * dimension), np.int8).reshape(-1, dimension)
            vectors = np.pad(codes * scales[first:end, None], ((0, 0), (0, max(0, MIN_DIMENSION - dimension))))
            columns = (range(first, end), keys[first:end].tolist(), scales[first:end].tolist(), vectors.tolist())
            yield [dict(zip(("row", "key", "scale", "vector"), row, strict=True)) for row in zip(*columns, strict=True)]
