"""A segment's vectors: a compact copy to scan, and exact ones that wait for the vector store."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import simsimd
from numpy.typing import NDArray

from satori.store.tables import map_file, read_table, write_table

COMPACT_FILES = ("vectors.arrow", "codes.bin")
PENDING = "pending.bin"
STORE = "lance/"


def pending_record(dimension: int) -> np.dtype[Any]:
    return np.dtype([("key", "<i8"), ("vector", "<f2", (dimension,))])


def quantize(vectors: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Codes, and for each row the scale that turns them back. A cosine changes by about 0.001."""
    scales = np.abs(vectors).max(axis=1) / np.float32(127)
    return np.rint(vectors / np.maximum(scales, np.float32(1e-12))[:, None]).astype(np.int8), scales


class Probe:
    """A query's vector, in the form that stored ones have."""

    def __init__(self, model: str, vector: NDArray[np.float32]) -> None:
        self.model = model
        (self.code,), (self.scale,) = quantize(vector[None])


class Vectors:
    """One row per chunk. `keys` are hashes of the embedded texts."""

    def __init__(self, folder: Path, dimension: int) -> None:
        table = read_table(folder / "vectors.arrow")
        self.keys: NDArray[np.int64] = table["key"].to_numpy()
        self.scales: NDArray[np.float32] = table["scale"].to_numpy()
        self.codes = np.frombuffer(map_file(folder / "codes.bin"), np.int8).reshape(-1, dimension)

    def cosines(self, probe: Probe, rows: slice | NDArray[np.int64]) -> NDArray[np.float32]:
        """Of at least one row."""
        products = np.asarray(simsimd.dot(probe.code, self.codes[rows], out_dtype="float32"), np.float32).reshape(-1)
        products *= self.scales[rows]
        products *= probe.scale
        return products


class VectorWriter:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._keys = [np.empty(0, np.int64)]
        self._scales = [np.empty(0, np.float32)]
        for name in ("codes.bin", PENDING):
            (folder / name).touch()

    def append(self, keys: NDArray[np.int64], codes: NDArray[np.int8], scales: NDArray[np.float32]) -> None:
        self._keys.append(keys)
        self._scales.append(scales)
        self._write("codes.bin", codes)

    def append_exact(self, keys: NDArray[np.int64], vectors: NDArray[np.float32]) -> None:
        records = np.empty(len(keys), pending_record(vectors.shape[1]))
        records["key"], records["vector"] = keys, vectors
        self._write(PENDING, records)

    def copy_exact(self, pending: Path, dimension: int) -> None:
        """Those of the rows appended so far."""
        records = np.frombuffer(map_file(pending), pending_record(dimension))
        self._write(PENDING, records[np.isin(records["key"], np.concatenate(self._keys))])

    def finish(self) -> None:
        table = pa.record_batch({"key": np.concatenate(self._keys), "scale": np.concatenate(self._scales)})
        write_table(self._folder / "vectors.arrow", table)

    def _write(self, name: str, data: Any) -> None:
        with (self._folder / name).open("ab") as file:
            file.write(data)
