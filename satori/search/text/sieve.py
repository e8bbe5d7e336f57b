"""Rules out texts by a run of four bytes that every match holds, which numpy finds several times faster than RE2."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from satori.search.text.pattern import bytes_of, offsets_of
from satori.search.text.syntax import Clause
from satori.store.tables import Mask

_RUN_BYTES = 4  # No text of a clause is shorter.
_LEAST_BYTES_APART = 400  # A commoner run leaves more work than RE2 would, which knows the whole pattern.


def run_for(clauses: Sequence[Clause]) -> bytes:
    """Choose the most varied run of the longest text that every match holds, or nothing if there is no such text."""
    text = max((clause[0] for clause in clauses if len(clause) == 1), key=len, default=b"")
    runs = (text[at : at + _RUN_BYTES] for at in range(len(text) - _RUN_BYTES + 1))
    return max(runs, key=lambda run: len(set(run.replace(b" ", b""))), default=b"")


def is_rare(run: bytes, texts: pa.Array) -> bool:
    """Judge by the places that are a multiple of four bytes from the start."""
    found = _aligned(run, texts, 0)
    return bool(np.count_nonzero(found) * _LEAST_BYTES_APART <= len(found))


def holding(run: bytes, texts: pa.Array) -> Mask:
    """Mark the texts in which the run starts."""
    found = np.zeros(len(texts), bool)
    for shift in range(_RUN_BYTES):
        places = np.flatnonzero(_aligned(run, texts, shift)) * _RUN_BYTES + shift
        found[offsets_of(texts).searchsorted(places, "right") - 1] = True
    return found


def _aligned(run: bytes, texts: pa.Array, shift: int) -> Mask:
    """Compare the run with each four bytes from `shift` on."""
    data = bytes_of(texts)[shift:]
    is_same: Mask = data[: len(data) - len(data) % _RUN_BYTES].view("<u4") == int.from_bytes(run, "little")
    return is_same
