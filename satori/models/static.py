"""Embeds with a Model2Vec model, which averages vectors from a table of tokens.

It calls `model2vec-rs` directly, because the `model2vec` package around that takes five times as long to load a model.
The host embeds, and not the parse workers: it needs the model for queries anyway, and workers start sooner without it.
"""

from pathlib import Path

import model2vec_rs
import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64

from satori.models.files import MODEL_FILES, ModelError
from satori.models.quality import measure_quality


class Embedder:
    def __init__(self, folder: Path, dimension: int) -> None:
        digest = xxh3_64(seed=dimension)
        for name in MODEL_FILES:
            with (folder / name).open("rb") as file:
                while block := file.read(1 << 20):
                    digest.update(block)
        self.fingerprint = digest.hexdigest()  # Vectors are compared only when their fingerprints are equal.
        self._model = model2vec_rs.StaticModel.from_pretrained(folder, max_length=None)
        if dimension > self._model.dim:
            raise ModelError(f"it has {self._model.dim} dimensions, fewer than SATORI_EMBEDDING_OUTPUT_DIMENSION")
        self.dimension = dimension or self._model.dim
        self.quality = measure_quality(self.embed, self.embed)  # This takes about 3 ms, so it needs no record.

    def embed(self, texts: list[str]) -> NDArray[np.float32]:
        """Return a unit vector for each text, or zeros for a text with no known token."""
        vectors = self._model.encode(texts, max_length=None, normalize=False)[:, : self.dimension]
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
        unit: NDArray[np.float32] = vectors / np.maximum(lengths, np.float32(1e-12))[:, None]
        return unit

    def embed_query(self, text: str) -> NDArray[np.float32]:
        vector: NDArray[np.float32] = self.embed([text])[0]
        return vector
