"""Loads what ranking has learned from labelled tasks. `python -m benchmarks.ranking WORK fit` writes `learned.json`."""

import functools
from collections.abc import Mapping
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct, field

from satori.search.weights import Scores

FILE = Path(__file__).with_name("learned.json")


class Odds(Struct):
    """Is a logistic regression over some named facts and some common words."""

    facts: dict[str, float] = {}
    words: dict[str, float] = {}


class Pass(Struct, dict=True):
    """Has each signal's weight for a topic, for a change and for a report, in that order."""

    weights: dict[str, list[float]] = {}

    def weighed(self, signals: Mapping[str, Scores], blend: Scores) -> Scores:
        """Return what each signal adds to each chunk's evidence, with a row for each of `weights`."""
        weighed: Scores = np.array([signals[name] for name in self.weights]) * (self._table @ blend)[:, None]
        return weighed

    @functools.cached_property
    def _table(self) -> Scores:
        return np.array(list(self.weights.values()))


class Learned(Struct):
    telling: Odds  # That the code which a query is about has one of its terms.
    change: Odds  # That a query describes a change or a fault, and does not ask about a topic.
    glance: Pass = field(default_factory=Pass)  # It picks the chunks to read.
    first: Pass = field(default_factory=Pass)  # It judges each of them alone.
    second: Pass = field(default_factory=Pass)  # It judges each with what the others lend it.


@functools.cache
def shipped() -> Learned:
    return msgspec.json.decode(FILE.read_bytes(), type=Learned)
