"""Reads the walker's records of one translation unit."""

from collections import defaultdict

from msgspec import Struct

from benchmarks.graph.truth import Place


class Use(Struct, frozen=True):
    how: str  # call, construct, copy or name
    name: str
    file: str
    line: int
    column: int
    target: str  # Clang's USR. Empty for a local variable, and for what depends on a template's argument.
    owner: str = ""  # The class of a constructor.


class Declared(Struct, frozen=True):
    kind: str  # function, type or value
    defines: bool
    name: str
    place: Place
    usr: str


class Macro(Struct, frozen=True):
    place: Place
    parameters: tuple[str, ...] | None
    body: tuple[tuple[int, str], ...]  # Tokens, each after its line.


class Unit:
    def __init__(self, records: list[list[str]]) -> None:
        self.files: set[str] = set()
        self.skipped: list[tuple[str, int, int]] = []
        self.templates: set[tuple[str, int, int]] = set()  # The lines of functions.
        self.declared: list[Declared] = []
        self.uses: set[Use] = set()
        self.stands: set[tuple[str, str]] = set()  # An override and its base, or a function and a pointer set to it.
        self.macros: dict[str, list[Macro]] = defaultdict(list)
        self.expansions: list[tuple[Use, Place]] = []
        for record in records:
            self._read(record)

    def _read(self, record: list[str]) -> None:
        match record:
            case ["file", file]:
                self.files.add(file)
            case ["skip", file, first, _, _, last, _]:
                self.skipped.append((file, int(first), int(last)))
            case ["template", file, first, _, _, last, _]:
                self.templates.add((file, int(first), int(last)))
            case ["declare", kind, defines, name, file, line, _, usr]:
                self.declared.append(Declared(kind, defines == "1", name, (file, int(line)), usr))
            case ["use", how, name, file, line, column, target, owner] if file:
                self.uses.add(Use(how, name, file, int(line), int(column), target, owner))
            case ["stands", first, second]:
                self.stands.add((first, second))
            case ["expand", name, file, line, column, home, home_line, _]:
                self.expansions.append((Use("call", name, file, int(line), int(column), ""), (home, int(home_line))))
            case ["macro", has_parameters, file, line, _, _, name, *rest]:
                words = rest[1::2]
                start = words.index(")") + 1 if has_parameters == "1" else 0
                body = tuple(zip(map(int, rest[::2]), words, strict=True))[start:]
                self.macros[name].append(Macro((file, int(line)), tuple(words[:start]) or None, body))
