"""Reads JVM class files: their methods, the calls in those, and the source lines of the calls."""

import re
import struct
from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

PRIVATE, STATIC, BRIDGE, SYNTHETIC = 0x2, 0x8, 0x40, 0x1000
INTERFACE = 0x200

_CONSTANTS = {3: "i", 4: "f", 5: "q", 6: "d", 15: "BH"}
_CONSTANTS |= dict.fromkeys((7, 8, 16, 19, 20), "H") | dict.fromkeys((9, 10, 11, 12, 17, 18), "HH")
_TEXT, _METHOD_HANDLE = 1, 15
_TAKE_TWO_SLOTS = (5, 6)

_INVOKES = range(182, 186)
_INCREMENT, _TABLE_SWITCH, _LOOKUP_SWITCH, _INVOKE_DYNAMIC, _WIDE = 132, 170, 171, 186, 196
_LENGTHS = (
    dict.fromkeys((16, 18, *range(21, 26), *range(54, 59), 169, 188), 2)
    | dict.fromkeys((17, 19, 20, 132, *range(153, 169), *range(178, 185), 187, 189, 192, 193, 198, 199), 3)
    | {197: 4}
    | dict.fromkeys((185, 186, 200, 201), 5)
)
_MAPPED_FILE = re.compile(r"^\+ (\d+) (.+)\n(.+)", re.MULTILINE)
_MAPPED_LINES = re.compile(r"^(\d+)#(\d+)(?:,(\d+))?:(\d+)(?:,(\d+))?$", re.MULTILINE)


class Call(NamedTuple):
    owner: str  # The binary name of a class, as in `a/b/C$D`.
    name: str
    descriptor: str
    line: int
    is_handle: bool = False  # The method is handed on, as a lambda's body or by a method reference.


class Method(NamedTuple):
    name: str
    descriptor: str
    flags: int
    lines: list[int]  # In the order of its code.
    calls: list[Call]


class Origin(NamedTuple):
    """Where a line of inlined code was written."""

    owner: str
    line: int


class Class(NamedTuple):
    name: str
    flags: int
    bases: list[str]
    source: str  # The file's name, without its folder.
    methods: list[Method]
    # By the name of a stratum in its source map (JSR 45), and then by a line of its code.
    strata: dict[str, dict[int, Origin]]


def read_classes(folder: Path) -> dict[str, Class]:
    """Read every class below a folder."""
    found = (_ClassFile(path.read_bytes()).read() for path in sorted(folder.rglob("*.class")))
    return {each.name: each for each in found}


def ancestors(classes: dict[str, Class], name: str) -> list[Class]:
    """Return a class and those of its supertypes that were read, the nearest first."""
    names = [name]
    for each in names:
        names += [base for base in classes[each].bases if base not in names] if each in classes else []
    return [classes[each] for each in names if each in classes]


class _Bytes:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.at = 0

    def take(self, layout: str) -> tuple[int, ...]:
        found = struct.unpack_from(f">{layout}", self.data, self.at)
        self.at += struct.calcsize(f">{layout}")
        return found

    def short(self) -> int:
        return self.take("H")[0]

    def shorts(self) -> tuple[int, ...]:
        return self.take(f"{self.short()}H")

    def counted(self, layout: str) -> bytes:
        (size,) = self.take(layout)
        self.at += size
        return self.data[self.at - size : self.at]


class _ClassFile:
    def __init__(self, data: bytes) -> None:
        self._bytes = stream = _Bytes(data)
        self._pool: list[Any] = [None]
        self._bootstrap_arguments: list[tuple[int, ...]] = []
        count = stream.take("IHHH")[-1]
        while len(self._pool) < count:
            (tag,) = stream.take("B")
            is_text = tag == _TEXT
            self._pool.append(
                stream.counted("H").decode(errors="replace") if is_text else (tag, *stream.take(_CONSTANTS[tag]))
            )
            self._pool += [None] * (tag in _TAKE_TWO_SLOTS)

    def read(self) -> Class:
        stream = self._bytes
        flags, own, superclass = stream.take("HHH")
        bases = [self._class(index) for index in (superclass, *stream.shorts()) if index]
        self._members()  # The fields.
        members = self._members()
        attributes = self._attributes(stream)
        bootstraps = _Bytes(attributes.get("BootstrapMethods", bytes(2)))
        for _ in range(bootstraps.short()):
            bootstraps.short()
            self._bootstrap_arguments.append(bootstraps.shorts())
        source = self._pool[_Bytes(attributes["SourceFile"]).short()] if "SourceFile" in attributes else ""
        methods = [self._method(*member) for member in members]
        return Class(self._class(own), flags, bases, source, methods, _strata(attributes.get("SourceDebugExtension")))

    def _class(self, index: int) -> str:
        return str(self._pool[self._pool[index][1]])

    def _members(self) -> list[tuple[tuple[int, ...], dict[str, bytes]]]:
        stream = self._bytes
        return [(stream.take("HHH"), self._attributes(stream)) for _ in range(stream.short())]

    def _attributes(self, stream: _Bytes) -> dict[str, bytes]:
        return {self._pool[stream.short()]: stream.counted("I") for _ in range(stream.short())}

    def _method(self, head: tuple[int, ...], attributes: dict[str, bytes]) -> Method:
        method = Method(self._pool[head[1]], self._pool[head[2]], head[0], [], [])
        if "Code" not in attributes:
            return method
        stream = _Bytes(attributes["Code"])
        stream.take("HH")
        code = stream.counted("I")
        stream.take(f"{stream.short()}Q")  # The exception handlers.
        table = _Bytes(self._attributes(stream).get("LineNumberTable", bytes(2)))
        starts = sorted((table.take("HH") for _ in range(table.short())), key=lambda entry: entry[0])
        method.lines.extend(line for _, line in starts)
        for at, opcode, index in _invocations(code):
            entry = bisect_right(starts, at, key=lambda entry: entry[0])
            line = starts[entry - 1][1] if entry else 0
            if opcode != _INVOKE_DYNAMIC:
                method.calls.append(self._call(index, line))
                continue
            arguments = (self._pool[each] for each in self._bootstrap_arguments[self._pool[index][1]])
            handles = (each[2] for each in arguments if each[0] == _METHOD_HANDLE)
            method.calls.extend(self._call(each, line)._replace(is_handle=True) for each in handles)
        return method

    def _call(self, index: int, line: int) -> Call:
        _, owner, signature = self._pool[index]
        _, name, descriptor = self._pool[signature]
        return Call(self._class(owner), self._pool[name], self._pool[descriptor], line)


def _invocations(code: bytes) -> Iterator[tuple[int, int, int]]:
    """Yield the offset, the opcode and the constant of each instruction that invokes something."""
    at = 0
    while at < len(code):
        opcode = code[at]
        if opcode in _INVOKES or opcode == _INVOKE_DYNAMIC:
            yield at, opcode, int.from_bytes(code[at + 1 : at + 3])
        if opcode in (_TABLE_SWITCH, _LOOKUP_SWITCH):
            at += 4 - at % 4
            _, first, second = struct.unpack_from(">iii", code + bytes(4), at)
            at += 12 + 4 * (second - first + 1) if opcode == _TABLE_SWITCH else 8 + 8 * first
        elif opcode == _WIDE:
            at += 6 if code[at + 1] == _INCREMENT else 4
        else:
            at += _LENGTHS.get(opcode, 1)


def _strata(source_map: bytes | None) -> dict[str, dict[int, Origin]]:
    strata: dict[str, dict[int, Origin]] = {}
    for section in (source_map or b"").decode().split("*S ")[1:]:
        owners = {number: owner for number, _, owner in _MAPPED_FILE.findall(section)}
        lines = strata[section.split()[0]] = {}
        for first, file, repeats, output, step in _MAPPED_LINES.findall(section):
            for offset in range(int(repeats or 1) * int(step or 1)):
                lines[int(output) + offset] = Origin(owners[file], int(first) + offset // int(step or 1))
    return strata
