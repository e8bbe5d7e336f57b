"""Encodes and decodes FlatBuffers, in which Arrow describes its data.

A table lists where its fields are in a *vtable*. A field is a number, or the distance forward to a string, a vector
or another table.
"""

import struct
from typing import NamedTuple

_SLOT = 8  # Every field gets this many bytes, at a multiple of it. Little-endian numbers then read right at any width.


class Structs(NamedTuple):
    """A vector of structs that are already packed."""

    length: int
    packed: bytes


Fields = dict[int, "int | Value"]  # By their number in the table's definition.
Value = Fields | list[Fields] | Structs | str


def padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % _SLOT)


def encode(root: Fields) -> bytes:
    data, start = _encode(root)
    return struct.pack("<I4x", _SLOT + start) + data


def _encode(value: Value) -> tuple[bytes, int]:
    """Return a value's bytes, which can stand at any multiple of 8, and the place in them that references point to."""
    if isinstance(value, str):
        value = Structs(len(value.encode()), value.encode() + b"\0")
    if isinstance(value, Structs):
        return padded(struct.pack("<4xI", value.length) + value.packed), 4
    if isinstance(value, list):
        data = bytearray(padded(struct.pack("<4xI", len(value)) + bytes(4 * len(value))))
        for at, table in enumerate(value):
            _append(data, _SLOT + 4 * at, table)
        return bytes(data), 4

    count = max(value, default=-1) + 1
    size = _SLOT * (1 + count)
    places = [_SLOT * (1 + number) if number in value else 0 for number in range(count)]
    vtable = padded(struct.pack(f"<{2 + count}H", 4 + 2 * count, size, *places))
    data = bytearray(vtable + struct.pack("<i", len(vtable)).ljust(size, b"\0"))
    for number, field in value.items():
        if isinstance(field, int):
            struct.pack_into("<q", data, len(vtable) + places[number], field)
        else:
            _append(data, len(vtable) + places[number], field)
    return bytes(data), len(vtable)


def _append(data: bytearray, reference_at: int, value: Value) -> None:
    encoded, start = _encode(value)
    struct.pack_into("<I", data, reference_at, len(data) + start - reference_at)
    data += encoded


class Table:
    """Reads the table that the reference at `at` points to. Data that is cut short raises `struct.error`."""

    def __init__(self, data: bytes, at: int = 0) -> None:
        self._data = data
        self._start = at + self._read("I", at)
        vtable = self._start - self._read("i", self._start)
        self._places = struct.unpack_from(f"<{self._read('H', vtable) // 2}H", data, vtable)[2:]

    def number(self, field: int, code: str) -> int:
        """Read a number that has this code in `struct`. One that is left out is 0."""
        place = self._places[field] if field < len(self._places) else 0
        return self._read(code, self._start + place) if place else 0

    def table(self, field: int) -> "Table":
        return Table(self._data, self._start + self._places[field])

    def tables(self, field: int) -> list["Table"]:
        first, length = self._vector(field)
        return [Table(self._data, first + 4 * at) for at in range(length)]

    def string(self, field: int) -> str:
        first, length = self._vector(field)
        return self._data[first : first + length].decode()

    def pairs(self, field: int) -> list[tuple[int, int]]:
        """Read a vector of structs that are two 64-bit numbers each."""
        first, length = self._vector(field)
        return list(struct.iter_unpack("<qq", self._data[first : first + 16 * length]))

    def _vector(self, field: int) -> tuple[int, int]:
        at = self._start + self._places[field]
        at += self._read("I", at)
        return at + 4, self._read("I", at)

    def _read(self, code: str, at: int) -> int:
        number: int = struct.unpack_from(f"<{code}", self._data, at)[0]
        return number
