"""What a project, an assembly definition or a file-based program says of the assembly that it builds."""

from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

EVERYONE = "*"  # Among friends, one whose name is not known.


class Compiled(Protocol):
    """The paths that an assembly compiles."""

    folders: set[str]  # Each of the paths lies in or below one of these. They are in lower case.

    def __contains__(self, path: str, /) -> bool: ...


class Reference(NamedTuple):
    project: str  # The path of its file.
    is_handed_on: bool = False  # Whoever refers to the referring project sees this one too.


class Using(NamedTuple):
    """A global using that a project file declares."""

    name: str
    alias: str = ""
    is_static: bool = False


@dataclass(eq=False)
class Assembly:
    path: str  # Of the file that describes it.
    name: str
    files: Compiled
    references: list[Reference] = field(default_factory=list)
    usings: list[Using] = field(default_factory=list)
    friends: set[str] = field(default_factory=set)  # The assemblies that see its internal names, in lower case.
    is_transitive: bool = True  # It sees what its references hand on.
    is_open: bool = False  # Its files or references are not all known, so it may see anything.

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]


def friend_named(written: str) -> str:
    """Return the assembly that `InternalsVisibleTo` names, without its key."""
    return written.partition(",")[0].strip().lower()
