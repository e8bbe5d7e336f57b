"""Reads and writes a segment's vectors, as codes of 8 bits to a dimension with one scale for each vector."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from satori.store.arrow.files import write_table
from satori.store.tables import from_arrays, map_file, numbers, read_table

try:
    import simsimd
except ModuleNotFoundError:  # It has no wheel for the newest Python.
    simsimd = None  # type: ignore[assignment]


def _dot_products(code: NDArray[np.int8], codes: NDArray[np.int8]) -> NDArray[np.float32]:
    """Multiply one code with each row. numpy gives the same numbers as SimSIMD, about six times more slowly."""
    if simsimd is None:
        products = np.einsum("ij,j->i", codes, code, dtype=np.float32)
    else:
        products = simsimd.dot(code, codes, out_dtype="float32")
    return np.asarray(products, np.float32).reshape(-1)


def quantize(vectors: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Return codes, and for each row the scale that turns them back. A cosine changes by about 0.001."""
    scales = np.abs(vectors).max(axis=1) / np.float32(127)
    return codes_of(vectors, scales), scales


def codes_of(vectors: NDArray[Any], scales: NDArray[np.float32]) -> NDArray[np.int8]:
    codes: NDArray[np.int8] = np.rint(vectors / np.maximum(scales, np.float32(1e-12))[:, None]).astype(np.int8)
    return codes


class QueryVector:
    """Holds a query's vector, also in the form that stored ones have.

    `quality` says how well the model finds code by meaning: 0 for no better than chance or unknown, and at most 1.
    """

    def __init__(self, model: str, vector: NDArray[np.float32], quality: float = 0.0) -> None:
        self.model, self.vector, self.quality = model, vector, quality
        (self.code,), (self.scale,) = quantize(vector[None])


class Vectors:
    """Holds one vector per chunk. `keys` are hashes of the embedded texts."""

    def __init__(self, folder: Path, dimension: int) -> None:
        table = read_table(folder / "vectors.arrow")
        self.keys: NDArray[np.int64] = numbers(table["key"])
        self.scales: NDArray[np.float32] = numbers(table["scale"])
        self.codes = np.frombuffer(map_file(folder / "codes.bin"), np.int8).reshape(-1, dimension)

    def cosines(self, query_vector: QueryVector, rows: slice | NDArray[np.int64]) -> NDArray[np.float32]:
        """Return the query's cosine with each of these rows. There must be at least one."""
        products = _dot_products(query_vector.code, self.codes[rows])
        products *= self.scales[rows]
        products *= query_vector.scale
        return products


class VectorWriter:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._keys = [np.empty(0, np.int64)]
        self._scales = [np.empty(0, np.float32)]
        (folder / "codes.bin").touch()

    def append(self, keys: NDArray[np.int64], codes: NDArray[np.int8], scales: NDArray[np.float32]) -> None:
        self._keys.append(keys)
        self._scales.append(scales)
        with (self._folder / "codes.bin").open("ab") as file:
            file.write(codes.data)

    def finish(self) -> None:
        table = from_arrays({"key": np.concatenate(self._keys), "scale": np.concatenate(self._scales)})
        write_table(self._folder / "vectors.arrow", table)
