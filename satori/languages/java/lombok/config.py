"""Reads `lombok.config`. A file holds for its folder and those below it, and a nearer one wins."""

import re
from typing import NamedTuple

from satori.graph.files import ParsedFile
from satori.graph.resolving.project import ProjectModel, join, upwards

CONFIG = "lombok.config"

Settings = dict[str, list[str]]  # By key, in lower case.

_ASSIGNMENT = re.compile(r"([\w.]++)\s*+([-+]?=)\s*+(.*)")
_COMMAND = re.compile(r"(clear|import)\s++(\S.*)")


class Line(NamedTuple):
    operation: str  # `=`, `+=`, `-=` or `clear`.
    key: str
    value: str = ""


def settings_in(project: ProjectModel, folder: str) -> Settings:
    """Return the settings that hold in a folder."""
    lines: list[Line] = []
    for above in upwards(folder):
        source = project.files.at(join(above, CONFIG))
        own = project.kept(lines_of, project, source) if source else []
        lines = own + lines
        if any(line.key == "config.stopbubbling" and line.value.lower() == "true" for line in own):
            break
    settings: Settings = {}
    for operation, key, value in lines:
        kept = [each for each in settings.get(key, ()) if each != value] if operation in ("+=", "-=") else []
        settings[key] = [*kept, value] if operation in ("=", "+=") else kept
    return settings


def lines_of(project: ProjectModel, source: ParsedFile) -> list[Line]:
    """Return a file's lines, with those of the files that it imports. Like Lombok, it skips lines that are invalid."""
    return _with_imports(project, source, {source})


def _with_imports(project: ProjectModel, source: ParsedFile, seen: set[ParsedFile]) -> list[Line]:
    found = []
    for written in map(str.strip, source.text.decode("utf-8-sig", "replace").splitlines()):
        if assignment := _ASSIGNMENT.fullmatch(written):
            found.append(Line(assignment[2], assignment[1].lower(), assignment[3]))
        elif (command := _COMMAND.fullmatch(written)) and command[1] == "clear":
            found.append(Line("clear", command[2].lower()))
        elif command and (imported := project.files.at(join(source.folder, command[2]))) and imported not in seen:
            seen.add(imported)
            found += _with_imports(project, imported, seen)
    return found


def setting(settings: Settings, key: str, default: str = "") -> str:
    """Return the value of `lombok.KEY`."""
    return (settings.get(f"lombok.{key.lower()}") or [default])[-1]


def is_on(settings: Settings, key: str) -> bool:
    return setting(settings, key).lower() == "true"
