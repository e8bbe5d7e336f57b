"""Finds what a rename or a deletion has left behind of a name: in code, strings, comments, config and docs."""

import re
from typing import NamedTuple

from satori.extract.facts import NO_SYMBOL, unnumbered
from satori.graph.files import Vertex
from satori.graph.graph import Graph
from satori.graph.impact.changes import Change, Comparison, parent_of
from satori.graph.references.finder import Finder
from satori.graph.references.judging import Judge
from satori.graph.references.records import Certainty, Reference, Role
from satori.graph.references.subject import Subject, subject_of

_COMPOUND = re.compile(r"[^\W_]_+[^\W_]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]")


class Leftovers(NamedTuple):
    """The places that still have the name of one symbol. They are in the present graph, and the surest come first."""

    gone: Vertex
    name: str
    references: list[Reference]
    is_own_word: bool  # Any occurrence of the name probably means it, so those by name alone are listed.
    unlisted_count: int  # Else they are counted here.
    tops: frozenset[str]  # Of its repository, and of those that depend on that. Nothing is left behind in others.


def lost_names(changes: list[Change], comparison: Comparison) -> list[Change]:
    """Return the changes after which a name leads elsewhere or nowhere. A type stands for the members that it took."""
    lost = [change for change in changes if change.before and change.kind in ("deleted", "renamed")]
    parents = {change.before for change in lost}
    found = {}
    for change in lost:
        gone = change.before
        assert gone
        is_inner = gone.symbol != NO_SYMBOL and parent_of(gone).symbol != NO_SYMBOL and parent_of(gone) in parents
        keeps_name = change.now is None or change.now.name == gone.name
        if gone.kind in ("test", "route", "section") or (is_inner and keeps_name) or _has_twin(gone, comparison):
            continue
        found[gone.source, unnumbered(gone.qualified)] = change
    return sorted(found.values(), key=lambda change: (change.vertex.is_test, change.kind != "renamed"))


def leftovers_of(change: Change, before: Graph, now: Graph, comparison: Comparison) -> Leftovers:
    """An unchanged file is judged as the old graph saw it. A changed one has only what its words mean now."""
    gone = change.before
    assert gone
    subject = subject_of(before, gone)
    name = subject.name
    tops = before.files.repositories_using(gone.source)
    is_own_word = _is_own_word(now, name, tops)
    present = [each for each in Finder(now).find(Subject(name)).references if each.source.top in tops]
    if not present:
        return Leftovers(gone, name, [], is_own_word, 0, tops)
    old = [each for each in Finder(before).find(subject).references if each.name == name]
    verdicts = {_place(each): each for each in old if each.source.path not in comparison.paths}
    users = {comparison.successors.get(each.owner) for each in old if _is_sure_use(each, comparison)}
    kept = _still_leading_to(change.now, name, now)
    judge = Judge(before, subject)
    found = []
    for each in present:
        was = verdicts.get(_place(each))
        role, certainty = (was.role, was.certainty) if was else _in_changed_file(each, judge, users)
        if certainty is not Certainty.OTHER and _place(each) not in kept:
            found.append(Reference(each.source, name, role, certainty, each.occurrence))
    listed = [each for each in found if is_own_word or each.certainty >= Certainty.LIKELY]
    listed.sort(key=lambda each: -each.certainty)
    return Leftovers(gone, name, listed, is_own_word, 0 if kept else len(found) - len(listed), tops)


def _has_twin(gone: Vertex, comparison: Comparison) -> bool:
    """Tell whether its file still has its qualified name, as it does when one overload of several goes."""
    file = comparison.successors.get(Vertex(gone.source))
    if file is None or gone.symbol == NO_SYMBOL or file.source.path != gone.source.path:
        return False
    return file.source.find_symbol(unnumbered(gone.qualified)) is not None


def _is_sure_use(reference: Reference, comparison: Comparison) -> bool:
    return reference.certainty >= Certainty.LIKELY and reference.source.path in comparison.paths


def _still_leading_to(successor: Vertex | None, name: str, now: Graph) -> set[tuple[str, int]]:
    """Return the places that mean a symbol which has only moved."""
    if successor is None or (subject := subject_of(now, successor)).name != name:
        return set()
    return {_place(each) for each in Finder(now).find(subject).references if each.certainty >= Certainty.LIKELY}


def _in_changed_file(reference: Reference, judge: Judge, users: set[Vertex | None]) -> tuple[Role, Certainty]:
    """A word in code is left behind if it is bound to nothing, and likely so where the symbol was used before."""
    meaning = reference.occurrence.meaning
    if meaning is None or meaning.path:
        return judge.verdict(reference.source, reference.occurrence)
    if not meaning.is_open or meaning.symbols or meaning.scopes:
        return reference.role, Certainty.OTHER
    return reference.role, Certainty.LIKELY if reference.owner in users else Certainty.POSSIBLE


def _is_own_word(now: Graph, name: str, tops: frozenset[str]) -> bool:
    """Tell whether a name is made of several words, and is no other symbol's."""
    if not _COMPOUND.search(name):
        return False
    return all(each.kind == "section" for each in now.files.symbols_named(name) if each.source.top in tops)


def _place(reference: Reference) -> tuple[str, int]:
    return reference.source.path, reference.offset
