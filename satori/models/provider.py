"""Defines what Satori needs of a server that embeds."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from satori.models.files import ModelError
from satori.models.service import NoVector, Service

Floats = NDArray[np.float32]
Row = list[float | None] | None  # A vector in JSON, where some servers write NaN as null.


class Identity(Struct, frozen=True):
    name: str  # All that decides a text's vector, but the dimension.
    dimension: int


class Replaced(ModelError):
    """The model's name now stands for other weights."""


class Provider(Protocol):
    max_texts: int  # In one request.
    max_tokens: int

    def identify(self) -> Identity:
        """Ask which model this is. Nothing of a repository is sent."""

    def embed(self, identity: Identity, texts: list[str], is_query: bool) -> Floats:
        """Return unit vectors from one request. A text for which the model has none gets zeros.

        Raise NoVector if the provider fails the whole request for such a text.
        """


def require_vectors(provider: Provider, identity: Identity) -> None:
    """Raise ModelError unless the model can embed a plain word. That tells a broken model from an odd text."""
    with suppress(NoVector):
        if provider.embed(identity, ["code"], True).any():
            return
    raise ModelError(
        "the model gives no usable vector, even for a plain word. Restart or update its server, or choose another in "
        "SATORI_EMBEDDING_MODEL"
    )


def unit_rows(service: Service, rows: Sequence[Row | Floats], count: int, dimension: int) -> Floats:
    """Cut each row to `dimension` and normalise it. A row that is absent, zero or not finite becomes zeros."""
    if len(rows) != count:
        raise service.garbled()
    vectors = np.zeros((count, dimension), np.float32)
    for at, row in enumerate(rows):
        if row is None or not len(row):
            continue
        if len(row) < dimension:
            raise service.garbled()
        with np.errstate(all="ignore"):
            numbers = np.array(row[:dimension], np.float64)
            length = np.linalg.norm(numbers)
        if 0 < length < np.inf:
            vectors[at] = numbers / length
    return vectors
