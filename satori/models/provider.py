"""What Satori needs of a server that embeds."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from satori.models.files import ModelError
from satori.models.service import Service

Floats = NDArray[np.float32]


class Identity(Struct, frozen=True):
    name: str  # All that decides a text's vector, but the dimension.
    dimension: int


class Replaced(ModelError):
    """The model's name now stands for other weights."""


class Provider(Protocol):
    max_texts: int  # In one request.
    max_tokens: int

    def identify(self) -> Identity:
        """It sends nothing of a repository."""

    def embed(self, identity: Identity, texts: list[str], is_query: bool) -> Floats:
        """One request, for unit vectors."""


def unit_rows(service: Service, rows: Sequence[Sequence[float] | Floats], count: int, dimension: int) -> Floats:
    """Of the first `dimension` numbers of each. A server that sends anything else must not spoil an index."""
    if len(rows) != count or any(len(row) < dimension for row in rows):
        raise service.garbled()
    vectors = np.array([row[:dimension] for row in rows], np.float32)
    if not np.isfinite(vectors).all():
        raise service.garbled()
    unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.float32(1e-12))
    return unit
