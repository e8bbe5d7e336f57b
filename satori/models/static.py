"""Embeds with a Model2Vec model, which averages vectors from a table of tokens.

It calls `model2vec-rs` directly, because the `model2vec` package around that takes five times as long to load a model.
The host embeds, and not the parse workers: it needs the model for queries anyway, and workers start sooner without it.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from satori.models.averaging import Averager
from satori.models.files import ModelError
from satori.models.quality import measure_quality


class Embedder:
    def __init__(self, folder: Path, dimension: int) -> None:
        self._averager = Averager(folder)
        self.fingerprint = self._averager.digest(dimension)  # Vectors are compared only when these are equal.
        available = self._averager.dimension
        if dimension > available:
            raise ModelError(f"it has {available} dimensions, fewer than SATORI_EMBEDDING_OUTPUT_DIMENSION")
        self.dimension = dimension or available
        # This takes about 5 ms, so it needs no record.
        self.quality = measure_quality(self._embed_few, self._embed_few)

    def embed(self, texts: list[str]) -> NDArray[np.float32]:
        """Return a unit vector for each text, or zeros for a text with no known token."""
        return self._to_unit(self._averager.means(texts))

    def embed_query(self, text: str) -> NDArray[np.float32]:
        vector: NDArray[np.float32] = self._embed_few([text])[0]
        return vector

    def release_if_idle(self) -> bool:
        """Free the model's table once a build is done with it, and say so. Call it about once a second."""
        return self._averager.release_if_idle()

    def _embed_few(self, texts: list[str]) -> NDArray[np.float32]:
        return self._to_unit(self._averager.means_from_file(texts))

    def _to_unit(self, means: NDArray[np.float32]) -> NDArray[np.float32]:
        vectors = means[:, : self.dimension]
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
        unit: NDArray[np.float32] = vectors / np.maximum(lengths, np.float32(1e-12))[:, None]
        return unit
