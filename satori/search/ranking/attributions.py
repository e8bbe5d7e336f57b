"""Decides which symbol each candidate chunk stands for: its owner, unless the query points at a symbol inside it."""

import numpy as np

from satori.extract.facts import NO_SYMBOL
from satori.search.exact.evidence import ExactMatch
from satori.search.query.filters import Allowed
from satori.search.query.parsing import Query
from satori.search.weights import WEIGHTS, Scores
from satori.store.snapshot import Snapshot
from satori.store.tables import Mask, Rows, spans
from satori.store.terms import terms_of


class Attributions:
    """Pairs the candidate chunks with symbols. A chunk can be in several pairs, or in none.

    Each column has an element for each pair. `at` is the chunk's position among the candidates, `bonus` is for exact
    evidence, `lines` has the line that this points at, and `is_named` says that the query is the very name or path.
    """

    def __init__(
        self, snapshot: Snapshot, query: Query, allowed: Allowed, rows: Rows, matches: list[ExactMatch]
    ) -> None:
        named, bonus, lines = _bonuses(rows, matches)
        owners = snapshot.chunk_owners(rows)
        keeps_owner = np.ones(len(rows), bool)
        if allowed.symbols is not None:
            wants_files = "file" in query.kinds
            keeps_owner = np.append(allowed.symbols, wants_files)[owners]
            inside = _of_kind(snapshot, query, allowed, rows, np.flatnonzero(~keeps_owner))
            named = dict.fromkeys(inside, 0.0) | named
            named = {(at, symbol): value for (at, symbol), value in named.items() if symbol != NO_SYMBOL or wants_files}
        if not query.requires_text:  # With one, the owner may hold it on other lines.
            keeps_owner[[at for at, symbol in named if symbol != NO_SYMBOL]] = False

        # The pairs of `named` come first, and then each remaining chunk with its owner.
        named_pairs = np.array(list(named), np.int64).reshape(-1, 2)
        named_bonus = np.array(list(named.values()))
        self.at: Rows = np.concatenate((named_pairs[:, 0], np.flatnonzero(keeps_owner)))
        self.symbols: Rows = np.concatenate((named_pairs[:, 1], owners[keeps_owner]))
        self.lines: Rows = lines[self.at]
        self.bonus: Scores = bonus[self.at]
        self.bonus[: len(named)] = np.maximum(self.bonus[: len(named)], named_bonus)
        self.is_named: Mask = np.zeros(len(self.at), bool)
        self.is_named[: len(named)] = named_bonus >= WEIGHTS.literal


def _bonuses(rows: Rows, matches: list[ExactMatch]) -> tuple[dict[tuple[int, int], float], Scores, Rows]:
    """Sort the exact evidence into what names a symbol or a file, and what is about a chunk's text.

    Return the first kind's bonuses by position in `rows` and symbol, the second kind's sum for each row, and the line
    to show for each row. Of several matches for one reason, only the best counts.
    """
    named: dict[tuple[int, int], float] = {}
    by_reason: dict[tuple[int, str], float] = {}
    lines = np.zeros(len(rows), np.int64)
    positions = rows.searchsorted([match.chunk for match in matches]).tolist()
    for match, at in zip(matches, positions, strict=True):
        if match.line and not lines[at]:
            lines[at] = match.line
        if match.symbol != NO_SYMBOL or match.why == "path":
            named[at, match.symbol] = max(match.bonus, named.get((at, match.symbol), 0))
        else:
            by_reason[at, match.why] = max(match.bonus, by_reason.get((at, match.why), 0))
    bonus = np.zeros(len(rows))
    for (at, _), value in by_reason.items():
        bonus[at] += value
    # A name that a message only mentions does not take the message from the chunk's owner.
    named = {
        (at, symbol): value for (at, symbol), value in named.items() if not value < WEIGHTS.exact_tier <= bonus[at]
    }
    return named, bonus, lines


def _of_kind(snapshot: Snapshot, query: Query, allowed: Allowed, rows: Rows, positions: Rows) -> list[tuple[int, int]]:
    """Find the symbols inside these chunks that pass `kind:` and that the query speaks of.

    Each comes after its chunk's position. Fields and short constants own no chunk, so only thus can they be results.
    """
    assert allowed.symbols is not None
    if not len(positions):
        return []
    files = np.unique(snapshot.chunk_files(rows[positions]))
    symbols = spans(snapshot.first_symbol[files], snapshot.first_symbol[files + 1])
    symbols = symbols[allowed.symbols[symbols]]
    chunks = snapshot.symbol_chunks(symbols)
    here = np.isin(chunks, rows[positions])
    terms = set(query.terms if query.text else ())
    found = []
    for symbol, at in zip(symbols[here].tolist(), rows.searchsorted(chunks[here]).tolist(), strict=True):
        if terms and terms.isdisjoint(terms_of(snapshot.symbols.string("signature", symbol).encode()).split()):
            continue
        found.append((at, symbol))
    return found
