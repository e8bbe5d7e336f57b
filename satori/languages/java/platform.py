"""Reads `platform.txt`: the signatures of the Java platform's best-known types."""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from satori.graph.resolving.values import Foreign, Values
from satori.languages.java.terms import ARRAY

OBJECT = Foreign("Object")
STRING = Foreign("String")
VOID = Foreign("void")

NUMBERS = ("byte", "short", "char", "int", "long", "float", "double")  # From the narrowest to the widest.
BOXES = {name: name.title() for name in (*NUMBERS, "boolean")} | {"char": "Character", "int": "Integer"}
UNBOXED = {box: name for name, box in BOXES.items()}

_WORD = re.compile(r"[\w|]+|\[\]|\.\.\.|->|[<>():]")


class WrittenType(NamedTuple):
    """A type as the list writes it. A name of one letter is a type variable."""

    name: str
    arguments: tuple[WrittenType, ...] = ()

    def value(self, variables: Mapping[str, Values]) -> Values:
        """Return a value of this type, given what the type variables stand for."""
        if len(self.name) == 1:
            return variables.get(self.name, ())
        return (Foreign(self.name, tuple(argument.value(variables) for argument in self.arguments)),)


class Method(NamedTuple):
    result: WrittenType
    parameters: tuple[WrittenType, ...]
    variadic: bool


class PlatformType(NamedTuple):
    variables: tuple[str, ...]
    bases: tuple[WrittenType, ...]
    methods: dict[str, list[Method]]
    functional: bool  # A lambda can implement its first method.

    def given(self, value: Foreign) -> dict[str, Values]:
        """Return what each type variable stands for in a value of this type. In a raw type that is nothing."""
        return dict.fromkeys(self.variables, ()) | dict(zip(self.variables, value.arguments, strict=False))


@functools.cache
def platform_types() -> dict[str, PlatformType]:
    """Return the listed types by their simple names."""
    types: dict[str, PlatformType] = {}
    methods: dict[str, list[Method]] = {}
    for line in Path(__file__).with_name("platform.txt").read_text().splitlines():
        words = _WORD.findall(line)[::-1]
        if line.startswith("#") or not words:
            continue
        first = _take_type(words)
        if line.startswith(" "):
            names = words.pop().split("|")
            variadic = "..." in words
            method = Method(first, _take_list(words), variadic)
            for name in names:
                methods.setdefault(name, []).append(method)
        else:
            methods = {}
            functional = "->" in words
            variables = tuple(variable.name for variable in first.arguments)
            types[first.name] = PlatformType(variables, _take_list(words) if words else (), methods, functional)
    return types


def listed_methods(owner: Foreign, name: str) -> Sequence[Method]:
    """Return the overloads of a name that are listed for a type itself, without those of its bases."""
    listed = platform_types().get(owner.name)
    return listed.methods.get(name, ()) if listed else ()


def _take_type(words: list[str]) -> WrittenType:
    """Take one type off the words. They are in reverse, so that each is taken off the end."""
    name = words.pop()
    written = WrittenType(name, _take_list(words) if words[-1:] == ["<"] else ())
    while words[-1:] == [ARRAY]:
        written = WrittenType(words.pop(), (written,))
    return written


def _take_list(words: list[str]) -> tuple[WrittenType, ...]:
    """Take a list of types off the words, with those that open and close it."""
    listed = []
    words.pop()
    while words and words[-1] not in (">", ")", "..."):
        listed.append(_take_type(words))
    del words[-1:]
    return tuple(listed)
