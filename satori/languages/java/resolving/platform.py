# mypy: ignore-errors
"""Reads `platform.txt`: the signatures of the Java platform's best-known types."""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from satori.graph.resolving.values import Foreign, Values
from satori.languages.java.terms import ARRAY

OBJECT, STRING, VOID = Foreign("Object"), Foreign("String"), Foreign("void")

# Each widens to those after it.
NUMBERS = ("byte", "short", "char", "int", "long", "float", "double")
BOXES = {name: name.title() for name in (*NUMBERS, "boolean")} | {"char": "Character", "int": "Integer"}
UNBOXED = {box: name for name, box in BOXES.items()}

_WORD = re.compile(r"[\w|]+|\[\]|\.\.\.|->|[<>():]")


class Written(NamedTuple):
    name: str
    arguments: tuple[Written, ...] = ()

    def value(self, variables: Mapping[str, Values]) -> Values:
        if len(self.name) == 1:
            return variables.get(self.name, ())
        return (Foreign(self.name, tuple(argument.value(variables) for argument in self.arguments)),)


class Method(NamedTuple):
    result: Written
    parameters: tuple[Written, ...]
    variadic: bool


class PlatformType(NamedTuple):
    variables: tuple[str, ...]
    bases: tuple[Written, ...]
    methods: dict[str, list[Method]]
    functional: bool

    def given(self, value: Foreign) -> dict[str, Values]:
        """What a value of it makes of its variables. Those of a raw type stand for nothing."""
        return dict.fromkeys(self.variables, ()) | dict(zip(self.variables, value.arguments, strict=False))


@functools.cache
def platform_types() -> dict[str, PlatformType]:
    types: dict[str, PlatformType] = {}
    methods: dict[str, list[Method]] = {}
    for line in Path(__file__).with_name("platform.txt").read_text().splitlines():
        if line.startswith("#") or not (words := _WORD.findall(line)[::-1]):
            continue
        first = _take_type(words)
        if line.startswith(" "):
            names, variadic = words.pop().split("|"), "..." in words
            method = Method(first, _take_list(words), variadic)
            for name in names:
                methods.setdefault(name, []).append(method)
        else:
            methods, functional = {}, "->" in words
            variables = tuple(variable.name for variable in first.arguments)
            types[first.name] = PlatformType(variables, _take_list(words) if words else (), methods, functional)
    return types


def _take_type(words: list[str]) -> Written:
    """The words are in reverse, so that each is taken off the end."""
    name = words.pop()
    written = Written(name, _take_list(words) if words[-1:] == ["<"] else ())
    while words[-1:] == [ARRAY]:
        written = Written(words.pop(), (written,))
    return written


def _take_list(words: list[str]) -> tuple[Written, ...]:
    """With the words that open and close it."""
    listed = []
    words.pop()
    while words and words[-1] not in (">", ")", "..."):
        listed.append(_take_type(words))
    del words[-1:]
    return tuple(listed)
