"""Fuses the evidence for each candidate, and groups the candidates by their owners."""

import functools

import numpy as np
from msgspec import Struct

from satori.models.static import Embedder
from satori.search.bm25 import Scores
from satori.search.candidates import distinct, gather
from satori.search.entries import Entries
from satori.search.filters import Allowed, allowed_by
from satori.search.paths import path_places, path_scores
from satori.search.query import Query
from satori.search.weights import WEIGHTS
from satori.source.filetypes import ROLES
from satori.store.snapshot import Snapshot
from satori.store.tables import Rows
from satori.store.terms import parts_of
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
    named: bool  # The query is its very name or path.
    exact: bool  # It is named, or holds the query's very text. Nothing inexact may come before it.
    line: int = 0  # The one that exact evidence points at.


class Ranking(Struct):
    allowed: Allowed
    results: list[Ranked] = []
    omitted: int = 0  # Candidate groups past the limit.
    literals: list[bytes] = []
    weakness: str = ""  # Why the results may not be what was asked for.
    explained: dict[str, Scores] = {}  # Each signal, for each result.
    dense_method: str = "none"

    def signals(self) -> list[dict[str, float]]:
        columns = [values.round(3).tolist() for values in self.explained.values()]
        return [dict(zip(self.explained, row, strict=True)) for row in zip(*columns, strict=True)]


def rank(snapshot: Snapshot, query: Query, options: Options, embedder: Embedder | None) -> Ranking:
    allowed = allowed_by(snapshot, query, options.scope, options.within)
    if not allowed.files.any():
        return Ranking(allowed)
    favour = options.scope == "runtime" and not _asks_for_tests(query)
    found = gather(snapshot, query, allowed, favour, embedder, options.limit)
    rows, exact, signals = found.rows, found.exact, {"lexical": found.lexical, "dense": found.dense}
    if not len(rows):
        return Ranking(allowed, weakness=exact.empty_file)
    files = snapshot.chunk_files(rows)
    signals["substance"] = _substance(snapshot, rows, files)
    relevance = (found.lexical + found.dense) * signals["substance"]
    signals |= _file_signals(snapshot, query, files, relevance)
    signals["name"] = _name_scores(snapshot, query, rows, relevance)
    relevance = relevance + signals["name"] + signals["agreement"] + signals["path"]
    signals["role"] = _role_factors(query, options)[snapshot.files["role"][files]]
    entries = Entries(snapshot, query, allowed, rows, exact.matches)
    relevance, role = relevance[entries.at] * signals["role"][entries.at], signals["role"][entries.at]
    # A role orders exact matches among themselves, and never sinks one below an inexact match.
    bonus = entries.bonus * (1 - WEIGHTS.exact_by_role * (1 - role))
    chunks = rows[entries.at]
    # Top-level text is one result for each file, but a `must:` has to show every place.
    top_level = -1 - (chunks if query.must else files[entries.at])
    groups = (
        files[entries.at] if options.by_file else np.where(entries.symbols == NO_SYMBOL, top_level, entries.symbols)
    )
    chosen, scores = _group(snapshot, chunks, groups, relevance, bonus)
    weakness = exact.weakness
    if not weakness and query.text and not exact.matches and not found.lexical.any() and not query.must:
        weakness = "None of the query's words is in the files searched. These are only similar in meaning."
    if weakness:
        chosen = chosen[: WEIGHTS.weak_results]
    top = chosen[: options.limit]
    at = entries.at[top]
    whole = [entry in entries.named for entry in top.tolist()]
    columns = files[at].tolist(), rows[at].tolist(), entries.symbols[top].tolist(), scores.tolist()
    results = list(
        map(Ranked, *columns, whole, (bonus[top] >= WEIGHTS.exact_tier).tolist(), entries.lines[top].tolist())
    )
    explained = {name: values[at] for name, values in signals.items()} | {"exact": bonus[top]}
    omitted, literals = len(chosen) - len(results), exact.literals + query.must
    return Ranking(allowed, results, omitted, literals, weakness, explained, found.dense_method)


def _file_signals(snapshot: Snapshot, query: Query, files: Rows, relevance: Scores) -> dict[str, Scores]:
    each = distinct(files)
    which = each.searchsorted(files)
    total = np.bincount(which, relevance * WEIGHTS.agreement_decay ** _places(which, relevance))
    paths = np.array(path_scores(query.terms, [snapshot.path(file) for file in each.tolist()]))
    return {
        "agreement": (total * (WEIGHTS.agreement / (total.max() or 1)))[which],
        "path": paths[which],
    }


def _name_scores(snapshot: Snapshot, query: Query, rows: Rows, relevance: Scores) -> Scores:
    """For an owner whose name is made of the query's words: "where is a cookie deleted" spells `delete_cookie`."""
    scores, terms = np.zeros(len(rows)), frozenset(query.terms)
    best = np.argsort(-relevance, kind="stable")[: WEIGHTS.name_depth]
    for at, owner in zip(best.tolist(), snapshot.chunk_owners(rows[best]).tolist(), strict=True):
        parts = frozenset() if owner == NO_SYMBOL else _name_parts(snapshot.symbols.string("name", owner))
        if shared := len(terms & parts):
            scores[at] = WEIGHTS.owner_name * shared / len(parts) * shared / len(terms)
    return scores


@functools.lru_cache(maxsize=20_000)
def _name_parts(name: str) -> frozenset[str]:
    return frozenset(parts_of(name))


def _substance(snapshot: Snapshot, rows: Rows, files: Rows) -> Scores:
    owners = snapshot.chunk_owners(rows)
    owned = np.flatnonzero(owners != NO_SYMBOL)
    factors: Scores = np.ones(len(owners))
    factors[owned[snapshot.symbols.take("prototype", owners[owned]) != 0]] *= WEIGHTS.prototype
    factors[(owners == NO_SYMBOL) & (snapshot.files["symbols"][files] > 0)] *= WEIGHTS.top_level
    return factors


def _asks_for_tests(query: Query) -> bool:
    return not _TEST_TERMS.isdisjoint(query.terms)


def _role_factors(query: Query, options: Options) -> Scores:
    factors = dict.fromkeys(ROLES, 1.0)
    if options.scope == "runtime":
        factors |= {role: getattr(WEIGHTS, role) for role in ROLES if role != "source"}
        if _asks_for_tests(query):
            factors["test"] = WEIGHTS.test_when_asked
    return np.array(list(factors.values()))


def _group(snapshot: Snapshot, chunks: Rows, groups: Rows, relevance: Scores, bonus: Scores) -> tuple[Rows, Scores]:
    """Each group's best entry and its score, best first."""
    files = snapshot.chunk_files(chunks)
    best = np.flatnonzero(_places(groups, relevance + bonus) == 0)
    places = _places(files[best], (relevance + bonus)[best])
    scores = (relevance[best] * WEIGHTS.repeat ** np.minimum(places, WEIGHTS.max_repeats) + bonus[best]).round(4)
    order = np.lexsort((chunks[best], path_places(snapshot, files[best]), -scores))
    return best[order], scores[order]


def _places(groups: Rows, scores: Scores) -> Rows:
    """Each item's place within its group, from 0 for the best."""
    order = np.lexsort((-scores, groups))
    places = np.empty(len(groups), np.int64)
    places[order] = np.arange(len(groups)) - groups[order].searchsorted(groups[order])
    return places
