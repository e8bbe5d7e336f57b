"""Measures how well an embedding model finds code by its meaning, so that ranking knows how far to trust it.

The model must pair descriptions with pieces of code that share few words with them. BM25 already finds shared words,
so this is what its vectors can add.
"""

from collections.abc import Callable
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from satori import profiles
from satori.launcher.state import state_folder, state_root

VERSION = 1  # Of the probes and the formula. It is in a record's name, so no release touches another's record.

Embed = Callable[[list[str]], NDArray[np.float32]]


def measure_quality(embed_queries: Embed, embed_code: Embed) -> float:
    """Return the mean reciprocal rank of the right code, scaled from 0 for chance to 1 for always first."""
    probes = profiles.load("probes")
    descriptions = embed_queries(list(probes))
    code = embed_code(list(probes.values()))
    cosines = np.einsum("ik,jk->ij", descriptions, code)  # `@` would wake BLAS's threads, which costs ten times this.
    ranks = (cosines >= cosines.diagonal()[:, None]).sum(axis=1)  # A tie counts against the model.
    chance = np.mean(1 / np.arange(1, len(probes) + 1))
    return round(max(0.0, float((np.mean(1 / ranks) - chance) / (1 - chance))), 2)


def recorded_quality(fingerprint: str) -> float | None:
    """Return what was measured of this model before, or None if there is no sound record."""
    try:
        quality = msgspec.json.decode(_record(fingerprint).read_bytes(), type=float)
    except (OSError, msgspec.DecodeError):
        return None
    return quality if 0 <= quality <= 1 else None


def record_quality(fingerprint: str, quality: float) -> None:
    """Keep a measurement. The record is a few bytes in one write, and an empty one is measured again."""
    state_folder("models")
    _record(fingerprint).write_text(str(quality))


def _record(fingerprint: str) -> Path:
    return Path(state_root(), "models", f"{fingerprint}.{VERSION}.quality")
