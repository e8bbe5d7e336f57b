"""Recognises a symbol in another version of its file, or in another file, although it was edited or renamed."""

import re
from collections import Counter
from typing import NamedTuple

from satori.core.ids import Lines
from satori.extract.facts import Symbol, unnumbered
from satori.history.versions import Shape, Version
from satori.store.terms import parts_of

# How alike two texts must be, from 0 to 1. The less else speaks for a pair, the more.
_SAME_NAME = 0.5
_RENAMED = 0.6
_MOVED_AND_RENAMED = 0.8
_RELATED_NAMES = 0.2  # They lower the need by this much.
_MIN_TELLING_LINES = 3
_MAX_COMPARED = 200  # The nearest in length.

_WORD = re.compile(rb"[\w$\x80-\xff]+")
_CALLABLE = ("function", "method")


class Definition(NamedTuple):
    version: Version
    symbol: Symbol

    @property
    def lines(self) -> Lines:
        return Lines(self.symbol.start_line, self.symbol.end_line)

    @property
    def is_short(self) -> bool:
        """Say whether unrelated code could well have the same text."""
        return self.symbol.end_line - self.symbol.start_line + 1 < _MIN_TELLING_LINES


def counterpart(known: Definition, other: Version) -> Definition | None:
    """Find a symbol in another version of its file: under its name, or else renamed."""
    name = unnumbered(known.symbol.qualified)
    ours = _named(known.version, name)
    theirs = _named(other, name)
    if len(ours) == len(theirs) == 1:
        return theirs[0]
    if theirs:
        return _among_overloads(known, ours, theirs)
    found = _most_alike(known, only_in(other, known.version), _RENAMED)
    back = found and _most_alike(found, only_in(known.version, other), _RENAMED, first=known)
    return found if back == known else None


def moved(known: Definition, candidates: list[Definition]) -> Definition | None:
    """Find a symbol among those that have left or entered other files."""
    if known.is_short:
        candidates = [each for each in candidates if each.symbol.name == known.symbol.name]
    return _most_alike(known, candidates, _MOVED_AND_RENAMED)


def is_same(known: Definition, namesake: Definition) -> bool:
    """Say whether a symbol of another file is this one, when nothing but their name and text speaks for that."""
    if unnumbered(known.symbol.qualified) == unnumbered(namesake.symbol.qualified):
        return _likeness(_shape(known), _shape(namesake)) >= _SAME_NAME
    return not known.is_short and _likeness(_shape(known), _shape(namesake)) >= _MOVED_AND_RENAMED


def only_in(version: Version, other: Version | None) -> list[Definition]:
    """List the symbols whose names the other version lacks."""
    names = other.by_name if other else {}
    return [Definition(version, symbol) for symbol in version.symbols if unnumbered(symbol.qualified) not in names]


def are_alike(lines: list[bytes], others: list[bytes]) -> bool:
    """Say whether two files have at least half of their text in common, as git asks of a rename."""
    return _overlap(_weighted(lines), _weighted(others)) >= _SAME_NAME


def _named(version: Version, name: str) -> list[Definition]:
    return [Definition(version, symbol) for symbol in version.by_name.get(name, [])]


def _among_overloads(known: Definition, ours: list[Definition], theirs: list[Definition]) -> Definition | None:
    """Pair namesakes off, the most alike first, since their numbers change when one is added."""
    ours = sorted(ours, key=lambda each: abs(each.symbol.start_line - known.symbol.start_line))[:_MAX_COMPARED]
    ours.sort(key=lambda each: each.symbol.start_line)
    our_shapes = list(map(_shape, ours))
    scored = [
        (-_likeness(our_shapes[mine], shape), abs(mine - at), mine, at)
        for at, shape in enumerate(map(_shape, theirs[:_MAX_COMPARED]))
        for mine in range(len(ours))
    ]
    partners: dict[int, int] = {}
    for _, _, mine, at in sorted(scored):
        if mine not in partners and at not in partners.values():
            partners[mine] = at
    partner = partners.get(ours.index(known))
    return None if partner is None else theirs[partner]


def _most_alike(
    known: Definition, candidates: list[Definition], needed: float, first: Definition | None = None
) -> Definition | None:
    """Return the best candidate that is alike enough. `first` wins a tie."""
    symbol = known.symbol
    length = symbol.end_line - symbol.start_line
    fitting = [each for each in candidates if _is_same_kind(each.symbol, symbol)]
    fitting.sort(
        key=lambda each: (
            each.symbol.name != symbol.name,
            each != first,
            abs(each.symbol.end_line - each.symbol.start_line - length),
            abs(each.symbol.start_line - symbol.start_line),
        )
    )
    shape = _shape(known)
    best, best_margin = None, -1.0
    for candidate in fitting[:_MAX_COMPARED]:
        margin = _likeness(shape, _shape(candidate)) - _needed(symbol.name, candidate.symbol.name, needed)
        if margin >= 0 and margin > best_margin:
            best, best_margin = candidate, margin
    return best


def _needed(name: str, other: str, usually: float) -> float:
    """Less is needed where one name has all the words of the other, as `total` and `grand_total` do."""
    if name == other:
        return min(_SAME_NAME, usually - _RELATED_NAMES)
    fewer, more = sorted((set(parts_of(name)), set(parts_of(other))), key=len)
    return usually - _RELATED_NAMES if fewer and fewer <= more else usually


def _is_same_kind(symbol: Symbol, other: Symbol) -> bool:
    return symbol.kind == other.kind or (symbol.kind in _CALLABLE and other.kind in _CALLABLE)


def _shape(definition: Definition) -> Shape:
    """One symbol is compared with many, and many with the same ones, so its version keeps the result."""
    shapes = definition.version.shapes
    key = definition.lines, definition.symbol.name
    if key not in shapes:
        shapes[key] = _shape_of(b"\n".join(definition.version.part(definition.lines)), definition.symbol.name.encode())
    return shapes[key]


def _shape_of(text: bytes, name: bytes) -> Shape:
    if _WORD.fullmatch(name):
        text = _WORD.sub(lambda word: b"" if word[0] == name else word[0], text)
    else:
        text = text.replace(name, b"")
    return Shape(_weighted(text.split(b"\n")), Counter(_WORD.findall(text)))


def _weighted(lines: list[bytes]) -> Counter[bytes]:
    return Counter({line: count * len(line) for line, count in Counter(map(bytes.strip, lines)).items()})


def _likeness(shape: Shape, other: Shape) -> float:
    """Lines alone would miss code that was reformatted, and words alone would pair any two short functions."""
    return (_overlap(shape.lines, other.lines) + _overlap(shape.words, other.words)) / 2


def _overlap(some: Counter[bytes], others: Counter[bytes]) -> float:
    total = some.total() + others.total()
    return 2 * (some & others).total() / total if total else 0.0


def is_own_work(lines: list[bytes], parents: list[list[bytes]]) -> bool:
    """Say whether a commit changed some lines. A merge did if it has a line that no parent has, or lost one of all."""
    if len(parents) < 2:
        return [lines] != parents
    had = list(map(set, parents))
    return bool(set(lines) - set.union(*had) or set.intersection(*had) - set(lines))
