"""What a project, an assembly definition or a file-based program says of the assembly that it builds."""

from collections.abc import Container
from dataclasses import dataclass, field
from typing import NamedTuple

from satori.graph.files import ParsedFile

EVERYONE = "*"  # Among friends, one whose name is not known.


class Reference(NamedTuple):
    project: ParsedFile
    is_handed_on: bool = False  # Whoever refers to the referring project sees this one too.


class Using(NamedTuple):
    """A global using that a project file declares."""

    name: str
    alias: str = ""
    is_static: bool = False


@dataclass(eq=False)
class Assembly:
    source: ParsedFile  # The file that describes it.
    name: str
    files: Container[str]  # The paths that it compiles.
    references: list[Reference] = field(default_factory=list)
    usings: list[Using] = field(default_factory=list)
    friends: set[str] = field(default_factory=set)  # The assemblies that see its internal names, in lower case.
    is_transitive: bool = True  # It sees what its references hand on.
    is_open: bool = False  # Its files or references are not all known, so it may see anything.


def friend_named(written: str) -> str:
    """Return the assembly that `InternalsVisibleTo` names, without its key."""
    return written.partition(",")[0].strip().lower()
