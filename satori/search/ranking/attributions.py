"""Who each candidate chunk stands for: its owner, unless the query points at a symbol inside it."""

import numpy as np

from satori.extract.facts import NO_SYMBOL
from satori.search.exact.evidence import ExactMatch
from satori.search.query.filters import Allowed
from satori.search.query.parsing import Query
from satori.search.weights import WEIGHTS, Scores
from satori.store.snapshot import Snapshot
from satori.store.tables import Rows, spans
from satori.store.terms import terms_of


class Attributions:
    """Each entry is a position `at` among the candidate rows, a symbol, a bonus for exact evidence, and its line."""

    def __init__(
        self, snapshot: Snapshot, query: Query, allowed: Allowed, rows: Rows, matches: list[ExactMatch]
    ) -> None:
        bonus, lines = np.zeros(len(rows)), np.zeros(len(rows), np.int64)
        named: dict[tuple[int, int], float] = {}  # By position in `rows`, and symbol.
        by_reason: dict[tuple[int, str], float] = {}
        for match, at in zip(matches, rows.searchsorted([match.chunk for match in matches]).tolist(), strict=True):
            if match.line and not lines[at]:
                lines[at] = match.line
            if match.symbol != NO_SYMBOL or match.why == "path":
                named[at, match.symbol] = max(match.bonus, named.get((at, match.symbol), 0))
            else:
                by_reason[at, match.why] = max(match.bonus, by_reason.get((at, match.why), 0))
        for (at, _), value in by_reason.items():
            bonus[at] += value
        # A name that a message only mentions does not take the message from the chunk's owner.
        named = {key: value for key, value in named.items() if not value < WEIGHTS.exact_tier <= bonus[key[0]]}
        owners = snapshot.chunk_owners(rows)
        keep = np.ones(len(rows), bool)
        if allowed.symbols is not None:
            keep = np.append(allowed.symbols, "file" in query.kinds)[owners]
            named = dict.fromkeys(_of_kind(snapshot, query, allowed, rows, np.flatnonzero(~keep)), 0.0) | named
            named = {key: value for key, value in named.items() if key[1] != NO_SYMBOL or "file" in query.kinds}
        if not query.must:  # With one, the owner may hold it on other lines.
            keep[[at for at, symbol in named if symbol != NO_SYMBOL]] = False
        inner = np.array(list(named), np.int64).reshape(-1, 2)
        self.at: Rows = np.concatenate((inner[:, 0], np.flatnonzero(keep)))
        self.symbols: Rows = np.concatenate((inner[:, 1], owners[keep]))
        self.bonus: Scores = bonus[self.at]
        self.bonus[: len(named)] = np.maximum(self.bonus[: len(named)], list(named.values()))
        self.lines: Rows = lines[self.at]
        self.named = {entry for entry, value in enumerate(named.values()) if value >= WEIGHTS.literal}


def _of_kind(snapshot: Snapshot, query: Query, allowed: Allowed, rows: Rows, positions: Rows) -> list[tuple[int, int]]:
    """Fields and short constants own no chunk. With `kind:`, those that the query speaks of stand for theirs."""
    assert allowed.symbols is not None
    if not len(positions):
        return []
    files = np.unique(snapshot.chunk_files(rows[positions]))
    symbols = spans(snapshot.first_symbol[files], snapshot.first_symbol[files + 1])
    chunks = snapshot.symbol_chunks(symbols := symbols[allowed.symbols[symbols]])
    here = np.isin(chunks, rows[positions])
    found, terms = [], set(query.terms if query.text else ())
    for symbol, at in zip(symbols[here].tolist(), rows.searchsorted(chunks[here]).tolist(), strict=True):
        if terms and terms.isdisjoint(terms_of(snapshot.symbols.string("signature", symbol).encode()).split()):
            continue
        found.append((at, symbol))
    return found
