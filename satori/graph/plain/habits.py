"""What the plain resolver must know of each language."""

from __future__ import annotations

import re
from collections.abc import Callable
from enum import Enum
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    from satori.graph.plain.imports import ImportFinder

_NEVER = re.compile(r"(?!)")


class Reach(Enum):
    """The members that a call with no receiver may mean."""

    NONE = 1
    NEAREST = 2  # Those of the type or module around it.
    ALL = 3  # Those of every type around it.
    OPEN = 4  # Those of every type in the file, but not of its instances: a type class's methods, and constructors.


class Habits(Struct, frozen=True):
    reach: Reach = Reach.ALL
    private: re.Pattern[str] = _NEVER  # In the signature of what no other file can name.
    builtins: frozenset[str] = frozenset()  # Receivers that are never the repository's.
    capitals_are_types: bool = True  # So a receiver that has one, and no definition, is from outside.
    values_are_called: bool = False  # Constants and fields count as functions.
    all_global: bool = False  # A function defined inside another is seen everywhere.
    import_finder: Callable[[], ImportFinder] | None = None  # Without one, an import is a path from the file's folder.
