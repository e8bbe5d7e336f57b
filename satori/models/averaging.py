"""Averages the vectors of a text's tokens, and holds the model's table in memory only while a build needs it.

A query or an edit uses a few hundred of the table's rows, so those are read from the file. A build uses nearly all of
them, and `model2vec-rs` averages faster than numpy. Both add the same numbers in the same order, so a text gets the
same vector either way.
"""

import json
import threading
from itertools import pairwise
from pathlib import Path

import model2vec_rs
import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64

from satori.models.files import MODEL_FILES, ModelError
from satori.models.sliced_file import SlicedFile
from satori.models.token_table import TokenTable

BULK_CHARS = 300_000  # More text than this between two ticks is worth loading the table for.
_IDLE_CHARS = 30_000  # Less is not worth keeping it for.
_FEW_TOKENS = 32  # Finding the repeats among so few takes longer than reading them twice.
_BLOCK_BYTES = 1 << 20
_BLOCK_ROWS = 96


class Averager:
    def __init__(self, folder: Path) -> None:
        self._files = [SlicedFile(folder / name) for name in MODEL_FILES]
        config, self._tokenizer_file, table = self._files
        json.loads(config[:])  # No setting in it matters here, but a damaged one is a sign of a damaged model.
        self._tokenizer = model2vec_rs.Tokenizer.from_str(self._tokenizer_file[:].decode())
        self._table = TokenTable(table, self._tokenizer.vocab_size)
        self.dimension = self._table.dimension
        self._lock = threading.Lock()
        self._in_memory: model2vec_rs.StaticModel | None = None
        self._chars = 0  # Since the last tick.

    def digest(self, seed: int) -> str:
        digest = xxh3_64(seed=seed)
        for file in self._files:
            for start in range(0, len(file), _BLOCK_BYTES):
                digest.update(file[start : start + _BLOCK_BYTES])
        return digest.hexdigest()

    def means(self, texts: list[str]) -> NDArray[np.float32]:
        """Return each text's mean vector, or zeros if it has no known token. Raise ModelError if the files change."""
        self._chars += sum(map(len, texts))
        if self._in_memory is None and self._chars <= BULK_CHARS:
            return self.means_from_file(texts)
        return self._loaded().encode(texts, max_length=None, normalize=False)

    def means_from_file(self, texts: list[str]) -> NDArray[np.float32]:
        """Do as `means` does, without ever loading the table or waiting for it."""
        tokens, starts = self._tokenizer.tokenize(texts)
        are_few = len(tokens) <= _FEW_TOKENS
        distinct, rows = (tokens, np.arange(len(tokens))) if are_few else np.unique(tokens, return_inverse=True)
        try:
            vectors = self._table.vectors_of(distinct)
        finally:
            self._require_unchanged()
        means = np.zeros((len(texts), self.dimension), np.float32)
        for mean, (first, end) in zip(means, pairwise(starts.tolist()), strict=True):
            if end > first:
                mean[:] = _sum_of(vectors, rows[first:end]) / np.float32(end - first)
        return means

    def release_if_idle(self) -> bool:
        """Drop the table if it was hardly used since the last tick, and say whether memory was freed."""
        with self._lock:
            is_idle = self._in_memory is not None and self._chars < _IDLE_CHARS
            self._chars = 0
            if is_idle:
                self._in_memory = None
        return is_idle

    def _loaded(self) -> model2vec_rs.StaticModel:
        with self._lock:
            if self._in_memory is None:
                self._in_memory = self._load()
            return self._in_memory

    def _load(self) -> model2vec_rs.StaticModel:
        table = self._table
        try:
            tokenizer = self._tokenizer_file[:].decode()
            vectors = table.whole()
        finally:
            self._require_unchanged()
        return model2vec_rs.StaticModel.from_arrays(tokenizer, vectors, False, table.weights, table.mapping, None)

    def _require_unchanged(self) -> None:
        """Raise unless what was just read belongs to the model that the digest names."""
        if any(file.is_rewritten() for file in self._files):
            raise ModelError("the model's files have just changed. Repeat the call")


def _sum_of(vectors: NDArray[np.float32], rows: NDArray[np.intp]) -> NDArray[np.float32]:
    """Add these rows in their order, a block at a time. Copying all those of a pasted issue would take megabytes."""
    total: NDArray[np.float32] = vectors[rows[:_BLOCK_ROWS]].sum(axis=0)
    for start in range(_BLOCK_ROWS, len(rows), _BLOCK_ROWS):
        block = vectors[rows[start : start + _BLOCK_ROWS]]
        block[0] += total
        total = block.sum(axis=0)
    return total
