"""Fuses exact evidence, BM25 and cosine, and groups the chunks by their owners."""

import numpy as np
from msgspec import Struct

from satori.models.static import Embedder
from satori.search.exact import Exact, Match
from satori.search.filters import Allowed, allowed_by, symbol_chunks
from satori.search.paths import PathOrder, path_scores
from satori.search.query import Query
from satori.search.retrieval import Retriever, Scores
from satori.search.weights import WEIGHTS
from satori.source.filetypes import ROLES
from satori.store.snapshot import Rows, Snapshot
from satori.store.terms import terms_of
from satori.syntax.facts import NO_SYMBOL

_TEST_TERMS = frozenset(("test", "spec", "fixtur"))


class Options(Struct):
    scope: str = "runtime"
    within: str = ""
    by_file: bool = False
    limit: int = 20


class Ranked(Struct, gc=False):
    file: int
    chunk: int  # The owner's best.
    symbol: int
    score: float
    whole_file: bool


class Ranking(Struct):
    results: list[Ranked] = []
    omitted: int = 0  # Candidate groups past the limit.
    literals: list[bytes] = []
    weak: bool = False  # Nothing but the model speaks for the results.
    explained: dict[str, Scores] = {}  # Each signal, for each result.

    def signals(self) -> list[dict[str, float]]:
        columns = [values.round(3).tolist() for values in self.explained.values()]
        return [dict(zip(self.explained, row, strict=True)) for row in zip(*columns, strict=True)]


def rank(snapshot: Snapshot, query: Query, options: Options, embedder: Embedder | None) -> Ranking:
    allowed = allowed_by(snapshot, query, options.scope, options.within)
    if not allowed.chunks.any():
        return Ranking()
    retriever = Retriever(snapshot, allowed, favour=options.scope == "runtime")
    exact = Exact(snapshot, allowed, retriever)
    if query.text:
        exact.gather(query)
    rows, signals = _candidates(snapshot, query, options, allowed, retriever, exact.matches, embedder)
    if not len(rows):
        return Ranking()
    files = snapshot.chunk_file[rows]
    relevance = signals["lexical"] + signals["dense"]
    signals |= _file_signals(snapshot, query, files, relevance)
    relevance = relevance + signals["agreement"] + signals["path"]
    signals["substance"] = snapshot.derived(_substance)[rows]
    relevance *= signals["substance"]
    signals["role"] = _role_factors(query, options)[snapshot.files["role"][files]]
    entries = _Entries(snapshot, query, allowed, rows, exact.matches)
    relevance, role = relevance[entries.at] * signals["role"][entries.at], signals["role"][entries.at]
    # A role orders exact matches among themselves, and never sinks one below an inexact match.
    bonus = entries.bonus * (1 - WEIGHTS.exact_by_role * (1 - role))
    chosen, scores = _group(snapshot, rows[entries.at], entries.symbols, relevance, bonus, options.by_file)
    top = chosen[: options.limit]
    at = entries.at[top]
    whole = [entry in entries.whole_files for entry in top.tolist()]
    results = list(
        map(Ranked, files[at].tolist(), rows[at].tolist(), entries.symbols[top].tolist(), scores.tolist(), whole)
    )
    explained = {name: values[at] for name, values in signals.items()} | {"exact": bonus[top]}
    weak = bool(query.text) and not exact.matches and not signals["lexical"].any() and not query.must
    return Ranking(results, len(chosen) - len(results), exact.literals + query.must, weak, explained)


def _candidates(
    snapshot: Snapshot,
    query: Query,
    options: Options,
    allowed: Allowed,
    retriever: Retriever,
    matches: list[Match],
    embedder: Embedder | None,
) -> tuple[Rows, dict[str, Scores]]:
    """Sorted rows, with their lexical and dense scores."""
    parts = [np.array([match.chunk for match in matches], np.int64)]
    if query.must or not query.text:  # Whatever passes the operators is a result.
        parts.append(np.flatnonzero(allowed.chunks))
    lexical_rows, bm25 = parts[0][:0], np.empty(0)
    if query.terms:
        lexical_rows, bm25 = retriever.lexical(query.terms, max(WEIGHTS.lexical_depth, 5 * options.limit))
    dense_rows = parts[0][:0]
    if embedder and query.terms and query.text:
        dense_rows, cosines = retriever.dense(query, embedder, WEIGHTS.dense_depth)
        parts.append(dense_rows[cosines[dense_rows] >= WEIGHTS.min_cosine])
    rows = np.unique(np.concatenate((*parts, lexical_rows)))
    lexical, dense = np.zeros(len(rows)), np.zeros(len(rows))
    if len(bm25):
        lexical[rows.searchsorted(lexical_rows)] = bm25 * (WEIGHTS.lexical / bm25.max())
    if len(dense_rows):
        dense = cosines[rows].clip(0) * np.float64(WEIGHTS.dense / cosines[dense_rows].max())
    return rows, {"lexical": lexical, "dense": dense}


def _file_signals(snapshot: Snapshot, query: Query, files: Rows, relevance: Scores) -> dict[str, Scores]:
    distinct, which = np.unique(files, return_inverse=True)
    total = np.bincount(which, relevance * WEIGHTS.agreement_decay ** _places(which, relevance))
    paths = np.array(path_scores(query.terms, [snapshot.paths[file] for file in distinct.tolist()]))
    return {
        "agreement": (total * (WEIGHTS.agreement / (total.max() or 1)))[which],
        "path": paths[which],
    }


def _substance(snapshot: Snapshot) -> Scores:
    owners, files = snapshot.chunk_owner, snapshot.chunk_file
    factors: Scores = np.interp(snapshot.chunks["size"], (0, WEIGHTS.brief_bytes), (WEIGHTS.brief, 1))
    factors[np.append(snapshot.symbols["prototype"], 0)[owners] != 0] *= WEIGHTS.prototype
    factors[(owners == NO_SYMBOL) & (snapshot.files["symbols"][files] > 0)] *= WEIGHTS.top_level
    return factors


def _role_factors(query: Query, options: Options) -> Scores:
    factors = dict.fromkeys(ROLES, 1.0)
    if options.scope == "runtime":
        factors |= {role: getattr(WEIGHTS, role) for role in ROLES if role != "source"}
        if not _TEST_TERMS.isdisjoint(query.terms):
            factors["test"] = WEIGHTS.test_when_asked
    return np.array(list(factors.values()))


class _Entries:
    """Who each candidate chunk stands for. That is its owner, unless the query points at a symbol inside it."""

    def __init__(self, snapshot: Snapshot, query: Query, allowed: Allowed, rows: Rows, matches: list[Match]) -> None:
        bonus = np.zeros(len(rows))
        named: dict[tuple[int, int], float] = {}  # By position in `rows`, and symbol.
        by_reason: dict[tuple[int, str], float] = {}
        for match, at in zip(matches, rows.searchsorted([match.chunk for match in matches]).tolist(), strict=True):
            if match.symbol != NO_SYMBOL or match.why == "path":
                named[at, match.symbol] = max(match.bonus, named.get((at, match.symbol), 0))
            else:
                by_reason[at, match.why] = max(match.bonus, by_reason.get((at, match.why), 0))
        for (at, _), value in by_reason.items():
            bonus[at] += value
        owners = snapshot.chunk_owner[rows]
        keep = np.ones(len(rows), bool)
        if allowed.symbols is not None:
            keep = np.append(allowed.symbols, "file" in query.kinds)[owners]
            named = dict.fromkeys(_of_kind(snapshot, query, allowed, rows, np.flatnonzero(~keep)), 0.0) | named
            named = {key: value for key, value in named.items() if key[1] != NO_SYMBOL or "file" in query.kinds}
        keep[[at for at, symbol in named if symbol != NO_SYMBOL]] = False
        inner = np.array(list(named), np.int64).reshape(-1, 2)
        self.at: Rows = np.concatenate((inner[:, 0], np.flatnonzero(keep)))
        self.symbols: Rows = np.concatenate((inner[:, 1], owners[keep]))
        self.bonus: Scores = bonus[self.at]
        self.bonus[: len(named)] = np.maximum(self.bonus[: len(named)], list(named.values()))
        self.whole_files = {entry for entry, (_, symbol) in enumerate(named) if symbol == NO_SYMBOL}


def _of_kind(snapshot: Snapshot, query: Query, allowed: Allowed, rows: Rows, positions: Rows) -> list[tuple[int, int]]:
    """Fields and short constants own no chunk. With `kind:`, those that the query speaks of stand for theirs."""
    assert allowed.symbols is not None
    if not len(positions):
        return []
    chunks = snapshot.derived(symbol_chunks)
    found, terms = [], set(query.terms)
    for symbol in np.flatnonzero(allowed.symbols & np.isin(chunks, rows[positions])).tolist():
        if query.terms or query.must:
            signature = snapshot.symbols.string("signature", symbol).encode()
            if not all(literal in signature for literal in query.must):
                continue
            if query.terms and terms.isdisjoint(terms_of(signature).split()):
                continue
        found.append((int(rows.searchsorted(chunks[symbol])), symbol))
    return found


def _group(
    snapshot: Snapshot, chunks: Rows, symbols: Rows, relevance: Scores, bonus: Scores, by_file: bool
) -> tuple[Rows, Scores]:
    """Each group's best entry and its score, best first."""
    files = snapshot.chunk_file[chunks]
    groups = files if by_file else np.where(symbols == NO_SYMBOL, -1 - files, symbols)
    best = np.flatnonzero(_places(groups, relevance + bonus) == 0)
    places = _places(files[best], (relevance + bonus)[best])
    scores = (relevance[best] * WEIGHTS.repeat ** np.minimum(places, WEIGHTS.max_repeats) + bonus[best]).round(4)
    # Rows depend on the order of past edits, so ties go by path.
    order = np.lexsort((chunks[best], snapshot.derived(PathOrder).places[files[best]], -scores))
    return best[order], scores[order]


def _places(groups: Rows, scores: Scores) -> Rows:
    """Each item's place within its group, from 0 for the best."""
    order = np.lexsort((-scores, groups))
    places = np.empty(len(groups), np.int64)
    places[order] = np.arange(len(groups)) - groups[order].searchsorted(groups[order])
    return places
