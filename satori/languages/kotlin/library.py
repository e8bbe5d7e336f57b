"""Reads the declarations of the libraries, a name at a time, so that they are resolved as the repository's own are."""

import functools
import re
from collections import defaultdict
from pathlib import Path

from satori.extract.expressions import Defined
from satori.extract.facts import NO_SYMBOL, Layout
from satori.graph.files import Definition, ParsedFile
from satori.languages.java.platform import BOXES, UNBOXED, Method, WrittenType, platform_types
from satori.languages.java.terms import ARRAY
from satori.languages.kotlin.reading.reader import KotlinReader

# Java's name for each type that Kotlin calls otherwise.
JAVA_NAMES = (
    UNBOXED
    | {"Any": "Object", "Unit": "void", "Int": "int", "Char": "char", "Array": ARRAY, "MutableEntry": "Entry"}
    | {f"Mutable{name}": name for name in ("Iterable", "Iterator", "ListIterator", "Collection", "List", "Set", "Map")}
)
PRIMITIVE_ARRAYS = {f"{name.title()}Array": name for name in BOXES}

_MAPPED_TO = {"Iterable": "List", "Array": "List", "Sequence": "Sequence", "Flow": "Flow"}
_DECLARED = re.compile(r"(?<=^class )\w+|[\w|]+(?=\()|(?<=\.)[\w|]+(?=:)")


class LibraryFile(ParsedFile):
    """Stands for a file that holds some of the libraries' declarations. It belongs to no snapshot."""

    def __init__(self, lines: list[str]) -> None:
        reader = KotlinReader("\n".join(lines).encode(), Layout({}, [], []))
        reader.read_scopes()
        self.path = self.folder = self.top = ""
        self.language = self.realm = "kotlin"
        self._definitions = {}
        for number, scope in enumerate(reader.scopes):
            self._definitions[number] = Definition(self, number, scope, NO_SYMBOL)

    def declared(self, name: str, space: int) -> list[Definition]:
        bindings = self.module.scope.names.get(name, ())
        values = (each.value for each in bindings if each.spaces & space)
        return [self.definition(value.scope) for value in values if type(value) is Defined]


def declared(name: str, space: int) -> list[Definition]:
    """Return the libraries' functions, properties or types of a name. A type goes by Java's name."""
    return _file(name).declared(name, space) if name in _lines() else []


def is_library(of: Definition) -> bool:
    return type(of.source) is LibraryFile


@functools.cache
def invoke(count: int) -> Definition:
    """Return the `invoke` of a function type. Its type parameters are the result and then the parameters."""
    names = [f"P{position}" for position in range(count)]
    line = f"fun <{', '.join(['R', *names])}> invoke({', '.join(f'p: {name}' for name in names)}): R"
    return LibraryFile([line]).definition(1)


@functools.cache
def conversion() -> Definition:
    """Return the function that makes an interface of a lambda, as `Runnable {}` does."""
    return LibraryFile(["fun <T> convert(function: T): T"]).definition(1)


@functools.cache
def _file(name: str) -> LibraryFile:
    return LibraryFile(_lines()[name])


@functools.cache
def _lines() -> dict[str, list[str]]:
    by_name: dict[str, list[str]] = defaultdict(list)
    for line in Path(__file__).with_name("library.txt").read_text().splitlines():
        if line.startswith("//") or not (names := _DECLARED.search(line)):
            continue
        for name in names[0].split("|"):
            own = f"{line[: names.start()]}{name}{line[names.end() :]}"
            kinds = (own.replace("Many", many).replace("Same", same) for many, same in _MAPPED_TO.items())
            by_name[name] += dict.fromkeys(kinds)
    for name, listed in platform_types().items():
        owner = WrittenType(name, tuple(map(WrittenType, listed.variables)))
        bases = ", ".join(map(_spelled, listed.bases))
        by_name[name].append(f"class {_spelled(owner)} : {bases}".rstrip(": "))
        for method, overloads in listed.methods.items():
            by_name[method] += (_method(owner, method, overload) for overload in overloads)
    return dict(by_name)


def _method(owner: WrittenType, name: str, method: Method) -> str:
    """Spell a method of Java's platform. A variadic one may stand for any overloads, so it must hide no extension."""
    parameters = [f"p: {_spelled(each)}" for each in method.parameters]
    if method.variadic:
        parameters[-1] = f"vararg {parameters[-1]}"
    signature = f"{_spelled(owner)}.`{name}`({', '.join(parameters)}): {_spelled(method.result)}"
    variables = ", ".join(dict.fromkeys(re.findall(r"\b[A-Z]\b", signature)))
    return f"{'' if method.variadic else 'override '}fun <{variables}> {signature}"


def _spelled(written: WrittenType) -> str:
    name = "Array" if written.name == ARRAY else written.name
    return f"{name}<{', '.join(map(_spelled, written.arguments))}>" if written.arguments else name
