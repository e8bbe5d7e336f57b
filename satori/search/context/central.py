"""Finds the symbols that the most files use.

Counting the files that use each name takes one pass over the references' keys. Resolving them all would take many
seconds, so for the commonest names a few are resolved, and the count is shared among what those turn out to mean.
"""

import math
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from msgspec import Struct

from satori.extract.expressions import last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import Use, use_key
from satori.graph.edges import Confidence
from satori.graph.files import Site, Vertex, among
from satori.graph.graph import Graph, OutOfTime
from satori.graph.relations import TYPE_KINDS
from satori.search.context.items import ContextItem, first_sentence, length_of, signature_item
from satori.search.context.subtree import SOURCE, Subtree
from satori.store.tables import Rows, spans

MOST_SYMBOLS = 60
_FEW_SYMBOLS = 12  # Past these, one that a single file uses is not called central.
_MOST_NAMES = 200  # That are looked into.
_SAMPLE = 8  # Files, for each name.
_MINOR_USER = 0.15  # What a test or an example counts for, against production code.
_MOST_USES = 3_000_000  # Past this, only every so many files are counted.
_MOST_HASHED = 150_000  # Past this many symbols, names are not first narrowed to those that the area defines.
_SAME_FILE = 0.6  # Each further symbol of one file is worth this much of the one before.
_FURTHER_MEMBER = 0.3  # What a type's other members count for, against its most used.
_DAMPING = 0.6  # A power: or one-line utilities, which every file calls, would fill the list.
_LINES_GRANTED = 2  # A symbol weighs the logarithm of its length and these.
_MEMBERS = 3
_KINDS = (Use.CALL, Use.NEW, Use.PASS, Use.BASE, Use.IMPORT)
_COMPOUND = re.compile(r"[a-z]_[a-z]|[a-z][A-Z]|^[A-Z]")


class _NameUsage:
    """Pairs each name's key with each file that uses it, and counts the `times`. The pairs are sorted by key."""

    def __init__(self, subtree: Subtree) -> None:
        snapshot = subtree.snapshot
        self.stride = 1 + int(snapshot.files["uses"][snapshot.live_files].sum()) // _MOST_USES
        counted = snapshot.live_files & (snapshot.files["key"] % self.stride == 0)
        parts = []
        for segment, first in zip(snapshot.segments, snapshot.files.starts, strict=False):
            own = np.flatnonzero(counted[first : first + len(segment.paths)])
            rows = spans(segment.first_use[own], segment.first_use[own + 1])
            files = own.repeat(segment.array("files", "uses")[own]) + first
            wanted = among(segment.array("uses", "kind")[rows], _KINDS)
            parts.append(segment.array("uses", "key")[rows[wanted]].astype(np.int64) << 31 | files[wanted])
        pairs = np.sort(np.concatenate(parts))
        is_first = np.diff(pairs, prepend=-1) != 0
        self.keys = pairs[is_first] >> 31
        self.files = pairs[is_first] & (2**31 - 1)
        self.times = np.diff(np.flatnonzero(is_first), append=len(pairs))


class _SymbolUsage(Struct):
    """An estimate, from some `samples`, of how much one symbol is used."""

    weight: float = 0
    files: float = 0
    samples: int = 0
    is_resolved: bool = True


def central_symbols(graph: Graph, subtree: Subtree) -> list[ContextItem]:
    """List the symbols that are much used and substantial, the most central first. A method counts for its type.

    Past the graph's deadline, the rarer names go uncounted.
    """
    usage = _NameUsage(subtree)
    uses: dict[Vertex, _SymbolUsage] = {}
    with suppress(OutOfTime):
        for vertex, use in _symbol_usages(graph, subtree, usage):
            uses.setdefault(vertex, use)  # Of a symbol with aliases, the commonest name counts.
    members: dict[Vertex, list[Vertex]] = defaultdict(list)  # With the type itself, the most used first.
    for vertex in sorted(uses, key=lambda vertex: (-round(uses[vertex].weight, 6), vertex.source.path, vertex.symbol)):
        members[_type_of(graph, vertex)].append(vertex)
    scores = {}
    for vertex, used in members.items():
        weights = [uses[each].weight for each in used]
        lines = max(length_of(vertex), sum(length_of(each) for each in used if each != vertex))
        substance = 1 if vertex.kind == "macro" else math.log2(_LINES_GRANTED + lines)
        scores[vertex] = (weights[0] + _FURTHER_MEMBER * sum(weights[1:])) ** _DAMPING * substance
    seen: Counter[str] = Counter()
    for vertex in sorted(scores, key=lambda vertex: -scores[vertex]):
        scores[vertex] *= _SAME_FILE ** seen[vertex.source.path]
        seen[vertex.source.path] += 1
    items: list[ContextItem] = []
    for vertex in sorted(scores, key=lambda vertex: -scores[vertex])[:MOST_SYMBOLS]:
        used = members[vertex]
        files = round(max(uses[each].files for each in used) * usage.stride)
        if files <= 1 and len(items) >= _FEW_SYMBOLS:
            continue
        why = f"{'used' if uses[used[0]].is_resolved else 'named'} in {_about(files)}"
        names = dict.fromkeys(each.name for each in used if each.name != vertex.name and each.name[:1] != "_")
        if names:
            why += f" ({', '.join(list(names)[:_MEMBERS])})"
        items.append(signature_item("central", vertex, why))
        items[-1].comment = first_sentence(vertex.facts.doc)
    return items


def _symbol_usages(graph: Graph, subtree: Subtree, usage: _NameUsage) -> Iterator[tuple[Vertex, _SymbolUsage]]:
    for key, files, each in _commonest(subtree, usage):
        if time.monotonic() > graph.deadline:
            raise OutOfTime
        found: dict[Vertex, _SymbolUsage] = defaultdict(_SymbolUsage)
        for file, weight, count in _sample(subtree, files, each):
            for vertex, was_resolved in _symbols_meant(graph, graph.files.open(file).sites_keyed(key, *_KINDS)):
                use = found[vertex]
                use.weight += weight
                use.files += count
                use.samples += 1
                use.is_resolved &= was_resolved
        for vertex, use in found.items():
            row = subtree.rows.get(vertex.source.path)
            is_chance = use.samples == 1 and use.files > 2  # One of a few samples of a name like `new`.
            is_namespace = vertex.kind == "module" and vertex.source.spec.is_resolved
            if row is not None and subtree.main[row] and not is_chance and not is_namespace:
                yield vertex, use


def _commonest(subtree: Subtree, usage: _NameUsage) -> Iterator[tuple[int, Rows, np.typing.NDArray[np.float64]]]:
    """Yield the key of each of the commonest names, the files that use it, and what each file counts for."""
    is_major = subtree.main | (subtree.snapshot.files["role"] == SOURCE)
    each = np.where(is_major, 1.0, _MINOR_USER)[usage.files] * (1 + np.log(usage.times) / 4)
    keys, starts = np.unique(usage.keys, return_index=True)
    if not len(keys):
        return
    totals = np.add.reduceat(each, starts).round(6)
    ends = np.append(starts[1:], len(each))
    snapshot = subtree.snapshot
    symbols = spans(snapshot.first_symbol[:-1][subtree.main], snapshot.first_symbol[1:][subtree.main])
    if len(symbols) <= _MOST_HASHED:
        totals[~np.isin(keys, [use_key(snapshot.symbols.string("name", row)) for row in symbols.tolist()])] = 0
    for at in np.argsort(-totals, kind="stable")[:_MOST_NAMES].tolist():
        if totals[at]:
            yield keys.item(at), usage.files[starts[at] : ends[at]], each[starts[at] : ends[at]]


def _sample(subtree: Subtree, files: Rows, each: np.typing.NDArray[np.float64]) -> Iterator[tuple[int, float, float]]:
    """Yield some of these files, with the weight and the number of files that each stands for."""
    order = np.argsort(subtree.snapshot.files["key"][files])  # As good as at random, and the same after any edits.
    files, each = files[order], each[order]
    for group, size in ((each >= 1, _SAMPLE), (each < 1, _SAMPLE // 2)):
        chosen = files[group][:size].tolist()
        yield from ((file, each[group].sum() / len(chosen), group.sum() / len(chosen)) for file in chosen)


def _symbols_meant(graph: Graph, sites: list[Site]) -> Iterator[tuple[Vertex, bool]]:
    """Yield the symbol, if any, that one file means by a name, and whether that was resolved."""
    for site in sorted(sites, key=lambda site: site.kind == Use.PASS)[:2]:
        resolver = graph.resolver(site.source)
        if site.kind == Use.IMPORT:
            found = [vertex for vertex in resolver.imported(site) if vertex.symbol != NO_SYMBOL]
        elif site.kind == Use.BASE:
            found = [base for _, base in resolver.inheritance(site)]
        else:
            targets = graph.resolve(site).targets
            found = [
                target.vertex for target in targets if target.confidence >= Confidence.LIKELY and not target.implied
            ]
        if found:
            yield found[0], True
            return
        # Where calls are not resolved across files, a distinctive name with one definition is good evidence.
        if not site.source.spec.is_resolved and _COMPOUND.search(name := last_name(site.expression)):
            named = graph.symbols_named(name, site.source)
            if len({vertex.qualified.partition("#")[0] for vertex in named}) == 1 and _names_holder(site, named[0]):
                yield named[0], False
                return


def _names_holder(site: Site, vertex: Vertex) -> bool:
    """Tell whether the calling file names a member's type, at least in a variable.

    If it does not, the call is more likely to a library's member of that name, such as `isEmpty`.
    """
    holder = Vertex(vertex.source, vertex.source.parent_of(vertex.symbol)).name.rpartition(".")[2]
    is_member = vertex.kind not in (*TYPE_KINDS, "module")
    return not is_member or holder.lower().encode() in site.source.text.lower().replace(b"_", b"")


def _type_of(graph: Graph, vertex: Vertex) -> Vertex:
    """Return the type that a method or a field belongs to, or any other symbol itself."""
    if vertex.kind not in ("method", "field"):
        return vertex
    holder = graph.resolver(vertex.source).holder(vertex)
    outer = holder.vertex if holder else Vertex(vertex.source, vertex.source.parent_of(vertex.symbol))
    return outer if outer.kind in (*TYPE_KINDS, "module") else vertex


def _about(files: int) -> str:
    """Word a number of files. It is an estimate, so it gets only two digits."""
    return "1 file" if files <= 1 else f"about {int(float(f'{files:.2g}')):,} files"
