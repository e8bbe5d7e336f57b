"""Reads a Model2Vec model's table of token vectors from its safetensors file: all of it, or only some rows."""

from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from satori.models.sliced_file import SlicedFile

_LENGTH_BYTES = 8  # The file starts with the length of its header, which is JSON.
_TABLE_NAMES = ("embeddings", "0", "embedding.weight")  # Model2Vec's, then those of sentence-transformers.
_DTYPES = {"F16": "<f2", "F32": "<f4", "F64": "<f8", "I8": "i1", "I32": "<i4", "I64": "<i8"}


class _Entry(msgspec.Struct):
    dtype: str
    shape: list[int]
    data_offsets: tuple[int, int]


class TokenTable:
    def __init__(self, file: SlicedFile, token_count: int) -> None:
        """Read the header. Raise ValueError or KeyError unless the file has a vector for each of so many tokens."""
        self._file = file
        self._data_start = _LENGTH_BYTES + int.from_bytes(file[:_LENGTH_BYTES], "little")
        header = msgspec.json.decode(file[_LENGTH_BYTES : self._data_start], type=dict[str, object])
        entries = {name: msgspec.convert(entry, _Entry) for name, entry in header.items() if name != "__metadata__"}
        self._entry = entries[next((name for name in _TABLE_NAMES if name in entries), "embeddings")]
        row_count, self.dimension = self._entry.shape
        self._dtype = np.dtype(_DTYPES[self._entry.dtype])
        self._row_bytes = self.dimension * self._dtype.itemsize
        start, end = self._entry.data_offsets
        if not 0 <= start < end <= len(file) - self._data_start or end - start != row_count * self._row_bytes:
            raise ValueError("the table is not whole")

        # In a model with a quantized vocabulary, tokens share rows, and each has a weight of its own.
        self.weights = self._read(entries["weights"]).astype(np.float32) if "weights" in entries else None
        self.mapping = self._read(entries["mapping"]).astype(np.int64) if "mapping" in entries else None
        rows = np.arange(token_count) if self.mapping is None else self.mapping
        lacks_weights = self.weights is not None and len(self.weights) < token_count
        if lacks_weights or len(rows) < token_count or rows.min() < 0 or rows.max() >= row_count:
            raise ValueError("a token has no vector")

    def vectors_of(self, tokens: NDArray[np.int32]) -> NDArray[np.float32]:
        """Read these tokens' vectors, with their weights applied."""
        rows = tokens if self.mapping is None else self.mapping[tokens]
        size = self._row_bytes
        first = self._data_start + self._entry.data_offsets[0]
        data = self._file.gather([first + row * size for row in rows.tolist()], size)
        vectors = np.frombuffer(data, self._dtype).reshape(len(rows), self.dimension).astype(np.float32, copy=False)
        return vectors if self.weights is None else vectors * self.weights[tokens, None]

    def whole(self) -> NDArray[np.float32]:
        return self._read(self._entry).astype(np.float32, copy=False)

    def _read(self, entry: _Entry) -> NDArray[Any]:
        start, end = entry.data_offsets
        data = self._file[self._data_start + start : self._data_start + end]
        return np.frombuffer(data, _DTYPES[entry.dtype]).reshape(entry.shape)
