"""Asks libclang about C and C++. Sites are calls as they are written, before the preprocessor.

The use of a macro is bound to the macro, and to what it plainly renames. A call in a macro's body is bound where clang
saw it expanded. A call through a field or a global pointer is bound to that pointer, and a function that the program
stores in it counts as its override. Operators and implicit conversions are not written as calls, and count for
precision alone.
"""

import functools
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise
from pathlib import Path

from benchmarks.graph.oracles.clang_walker.records import Declared, Macro, Unit, Use
from benchmarks.graph.oracles.clang_walker.units import walk_all
from benchmarks.graph.truth import Defined, Place, Site, Subject, Truth

SUBJECTS = [
    Subject("libuv", "c", "debsrc", "libuv1/trixie", "1.50.0-2"),
    Subject("lua", "c", "debsrc", "lua5.4/trixie", "5.4.7-1"),
    Subject("curl", "c", "debsrc", "curl/trixie", "8.14.1-2+deb13u7"),
    Subject("libevent", "c", "debsrc", "libevent/trixie", "2.1.13-stable-1~deb13u1", held_out=True),
    Subject("leveldb", "cpp", "debsrc", "leveldb/trixie", "1.23-5"),
    Subject("yaml-cpp", "cpp", "debsrc", "yaml-cpp/trixie", "0.8.0+dfsg-7"),
    Subject("ninja", "cpp", "debsrc", "ninja-build/trixie", "1.12.1-1"),
    Subject("jsoncpp", "cpp", "debsrc", "libjsoncpp/trixie", "1.9.6-3", held_out=True),
]

MAX_RENAMES = 8
MAX_ARGUMENT_LINES = 20

_CALL_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*"|(\w+)(?=\s*\()|\w+|\S')


def truth(root: Path, tools: Path) -> Truth:
    root = root.resolve()
    units = [Unit(records) for records in walk_all(root, tools)]
    program = _Program(root, units)
    for unit in units:
        program.add_sites(unit)
    for file, first, last in {lines for unit in units for lines in unit.templates}:
        program.add_dependent(file, first, last)
    return Truth(
        "clang 19",
        sorted({file for unit in units for file in unit.files}),
        [site for _, site in sorted(program.sites.items())],
        _defined([one for group in program.declared.values() for one in group if one.defines]),
        sorted(set(program.overrides(units))),
        list(_unseen(units)),
    )


class _Program:
    def __init__(self, root: Path, units: list[Unit]) -> None:
        self.lines: Callable[[str], list[str]] = functools.cache(
            lambda file: (root / file).read_bytes().decode("latin-1").split("\n")
        )
        self.declared: dict[str, set[Declared]] = defaultdict(set)
        self.sites: dict[tuple[str, int, str], Site] = {}
        self._searched: set[Use] = set()
        for unit in units:
            for one in unit.declared:
                self.declared[one.usr].add(one)

    def add_sites(self, unit: Unit) -> None:
        own = {one.usr: one.place for one in unit.declared if one.defines}
        named: dict[tuple[str, int, str], set[Place]] = defaultdict(set)
        for use in unit.uses:
            # Several programs of a project may define one name. A unit that has its own definition means that one.
            found = self.declared.get(use.target, set())
            places = {one.place for one in found if not one.defines or own.get(one.usr, one.place) == one.place}
            places |= {one.place for one in self.declared.get(use.owner, ()) if one.defines}
            name = _plain(use.name)
            named[use.file, use.line, name] |= places
            self._add(use.file, use.line, name, places, bool(use.target), self._is_written_call(use, name))
        pending: list[Macro] = []
        for use, home in unit.expansions:
            macros = [macro for macro in unit.macros.get(use.name, ()) if macro.place == home]
            pending += macros
            places = {place for macro in macros for place in _stands_for(macro, unit, named)}
            if (call := self._after(use).startswith("(")) or len(places) > 1:
                self._add(use.file, use.line, use.name, places, True, call)
        self._add_inner_macros(pending, unit, named)
        for file, line, name in self._maybe_dropped(unit):
            self._add(file, line, name, set(), False, False)

    def add_dependent(self, file: str, first: int, last: int) -> None:
        """Add unbound sites for these lines of a template, where clang binds no name that depends on its arguments."""
        for line, text in enumerate(self.lines(file)[first - 1 : last], first):
            for name in re.findall(r"(\w+)(?=<|\(|\{|\s+\w+[({;])", text):
                self._add(file, line, name, set(), False, False)

    def _maybe_dropped(self, unit: Unit) -> Iterator[tuple[str, int, str]]:
        """Yield the calls in macros' bodies and arguments.

        Clang binds none that is never expanded, as in a disabled `assert`.
        """
        for macro in (macro for macros in unit.macros.values() for macro in macros):
            pairs = pairwise(macro.body)
            yield from (
                (macro.place[0], line, word)
                for (line, word), (_, after) in pairs
                if after == "(" and word.isidentifier()
            )
        for use in {use for use, _ in unit.expansions} - self._searched:
            self._searched.add(use)
            text = "\n".join(self.lines(use.file)[use.line - 1 : use.line + MAX_ARGUMENT_LINES])
            depth = 0
            for token in _CALL_OR_BRACKET.finditer(text, use.column - 1 + len(use.name)):
                if token[1] and depth:
                    yield use.file, use.line + text.count("\n", 0, token.start()), token[1]
                if not (depth := depth + (token[0] == "(") - (token[0] == ")")):
                    break

    def _add_inner_macros(self, used: list[Macro], unit: Unit, named: dict[tuple[str, int, str], set[Place]]) -> None:
        """Add the macros that other macros expand, since clang records only the outermost expansion."""
        pending = list(set(used))
        seen = set(used)
        while pending:
            outer = pending.pop()
            for (line, word), (_, following) in pairwise((*outer.body, (0, ""))):
                inner = [] if word in (outer.parameters or ()) else unit.macros.get(word, [])
                inner = [one for one in inner if one != outer and (following == "(" or one.parameters is None)]
                places = {place for macro in inner for place in _stands_for(macro, unit, named)}
                if inner and (following == "(" or len(places) > 1):
                    self._add(outer.place[0], line, word, places, True, following == "(")
                pending += set(inner) - seen
                seen.update(inner)

    def _add(self, file: str, line: int, name: str, places: set[Place], bound: bool, call: bool) -> None:
        site = self.sites.setdefault((file, line, name), Site(file, line, name, [], bound, call))
        site.targets = sorted(places.union(site.targets))
        site.bound = site.bound or bound
        site.call = site.call or call

    def _after(self, use: Use) -> str:
        line, *following = self.lines(use.file)[use.line - 1 : use.line + 1]
        return (line[use.column - 1 + len(use.name) :] + "".join(following)).lstrip()

    def _is_written_call(self, use: Use, name: str) -> bool:
        if use.how == "call":
            return not name.startswith("operator") and re.match(r"\)?\s*\(|<", self._after(use)) is not None
        if use.how != "construct":
            return False
        # Clang puts a construction at the class's name, or at that of the variable after it.
        line = self.lines(use.file)[use.line - 1]
        before = line[: use.column - 1]
        after = line[use.column - 1 :]
        word = re.escape(name)
        at_class = re.match(rf"(\w+::)*{word}(<.*>)?\s*([({{;)]|$)", after)
        return bool(at_class or (re.search(rf"\b{word}(<.*>)?\s+$", before) and re.match(r"\w+\s*[({;,]", after)))

    def overrides(self, units: list[Unit]) -> Iterator[tuple[Place, Place]]:
        bases: dict[str, set[str]] = defaultdict(set)
        for first, second in {pair for unit in units for pair in unit.stands}:
            bases[first].add(second)
        for first, direct in bases.items():
            reached = set(direct)
            while more := {base for one in reached for base in bases.get(one, ())} - reached:
                reached |= more
            for base in reached:
                for one in self.declared.get(first, ()):
                    yield from ((one.place, other.place) for other in self.declared.get(base, ()))


def _defined(definitions: list[Declared]) -> list[Defined]:
    """List the definitions.

    `typedef struct tag { ... } tag;` is one type, and so is a typedef of a struct that has no tag.
    """
    found: dict[tuple[str, str, int], Defined] = {}
    for one in sorted(definitions, key=lambda one: ("@T@" in one.usr, one.place)):
        (file, line) = one.place
        name = _plain(one.name)
        if one.kind == "function":
            found[file, name, line] = Defined(file, line, name, "function")
        elif one.kind == "type" and not re.search(r"@[SUE]A@\w+$", one.usr):
            if "@T@" not in one.usr:
                found[file, name, line] = found[file, name, 0] = Defined(file, line, name, "type")
            elif (file, name, 0) not in found:
                found[file, name, line] = Defined(file, line, name, "type")
    return [one for (_, _, line), one in sorted(found.items()) if line]


def _plain(name: str) -> str:
    return name if name.startswith("operator") else name.partition("<")[0]


def _stands_for(macro: Macro, unit: Unit, named: dict[tuple[str, int, str], set[Place]], depth: int = 0) -> set[Place]:
    """Return the macro's place, and that of the function or macro whose name or single call is all of its body."""
    places = {macro.place}
    if not macro.body or depth > MAX_RENAMES:
        return places
    (line, first) = macro.body[0]
    words = [word for _, word in macro.body[1:]]
    depths = list(accumulate((word == "(") - (word == ")") for word in words))
    if not words or (words[0] == "(" and 0 not in depths[:-1]):
        places |= named.get((macro.place[0], line, first), set())
        for inner in unit.macros.get(first, ()):
            places |= _stands_for(inner, unit, named, depth + 1)
    return places


def _unseen(units: list[Unit]) -> Iterator[tuple[str, int, int]]:
    """Yield the lines that every unit skipped. A header's second inclusion skips what the first one read."""
    skipped: dict[str, set[int]] = {}
    for unit in units:
        read: dict[str, set[int]] = defaultdict(set)
        for file, line in (
            *(one.place for one in unit.declared),
            *(m.place for ms in unit.macros.values() for m in ms),
        ):
            read[file].add(line)
        here: dict[str, set[int]] = {file: set() for file in unit.files}
        for file, first, last in unit.skipped:
            if read[file].isdisjoint(lines := range(first + 1, last)):
                here[file].update(lines)
        for file, numbers in here.items():
            skipped[file] = skipped.get(file, numbers) & numbers
    for file, numbers in sorted(skipped.items()):
        starts = sorted(line for line in numbers if line - 1 not in numbers)
        ends = sorted(line for line in numbers if line + 1 not in numbers)
        yield from ((file, first, last) for first, last in zip(starts, ends, strict=True))
