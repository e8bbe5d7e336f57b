"""What the plain resolver must know of each language."""

import re
from enum import Enum

from msgspec import Struct

_NEVER = re.compile(r"(?!)")


class Reach(Enum):
    """The members that a call with no receiver may mean."""

    NONE = 1
    NEAREST = 2  # Those of the type or module around it.
    ALL = 3  # Those of every type around it.
    OPEN = 4  # Those of every type in the file, but not of its instances: a type class's methods, and constructors.


class Habits(Struct, frozen=True):
    reach: Reach = Reach.ALL
    constructor: str = ""
    private: re.Pattern[str] = _NEVER  # In the signature of what no other file can name.
    static: re.Pattern[str] = _NEVER  # In that of a member that is not called on an instance, if one can have both.
    builtins: frozenset[str] = frozenset()  # Receivers that are never the repository's.
    capitals_are_types: bool = True  # So a receiver that has one, and no definition, is from outside.
    members_are_methods: bool = False  # `a.f()` never means a free function.
    values_are_called: bool = False  # Constants and fields count as functions.
    all_global: bool = False  # A function defined inside another is seen everywhere.


_PRIVATE = re.compile(r"\b(?:file)?private ")
_LUA_LIBRARY = frozenset(("coroutine", "debug", "io", "math", "os", "package", "string", "table", "utf8"))

HABITS = {
    "bash": Habits(Reach.NONE, all_global=True),
    "dart": Habits(),
    "elixir": Habits(Reach.NEAREST, private=re.compile(r"^def(?:macro|guard|n)?p\b")),
    "haskell": Habits(Reach.OPEN, values_are_called=True),
    "kotlin": Habits(private=_PRIVATE),
    "lua": Habits(Reach.NONE, private=re.compile(r"^local "), builtins=_LUA_LIBRARY, capitals_are_types=False),
    "php": Habits(Reach.NONE, "__construct", members_are_methods=True),
    "ruby": Habits(Reach.NEAREST, "initialize", static=re.compile(r"^def \w+\."), members_are_methods=True),
    "scala": Habits(private=_PRIVATE),
    "swift": Habits(constructor="init", private=_PRIVATE, members_are_methods=True),
    "zig": Habits(builtins=frozenset(("std",)), capitals_are_types=False),
}


def habits_of(language: str) -> Habits:
    return HABITS.get(language) or Habits()
