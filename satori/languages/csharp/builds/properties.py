"""Expands MSBuild's `$(Properties)`, with the functions on paths and strings that projects commonly call."""

import posixpath
import re
from collections.abc import Callable

from satori.graph.resolving.project import upwards
from satori.languages.csharp.builds.paths import UNKNOWN, absolute, full_path, in_repository

_MAX_VALUE = 100_000  # Characters. A property may double itself on every line.
_QUOTES = "'\"`"
# The SDK or the build sets these. Any other property that no file sets is empty, as it is for MSBuild.
_SET_BY_BUILD = re.compile(r"msbuild|target(?:framework|platform)|solution|os$|netcore|nuget|pkg|vstools|visualstudio")
_HEAD = re.compile(r"\s*+(?:\[([\w.]++)\]::)?([\w-]++)")
_METHOD = re.compile(r"\.(\w++)")

_OF_STRING: dict[str, Callable[..., object]] = {
    "contains": str.__contains__,
    "startswith": lambda text, start, *_: text.startswith(start),
    "endswith": lambda text, end, *_: text.endswith(end),
    "equals": lambda text, other, *_: text == other,
    "replace": lambda text, old, new: (
        text.replace(old, new) if len(text) * len(new) < _MAX_VALUE * len(old) else UNKNOWN
    ),
    "tolower": str.lower,
    "tolowerinvariant": str.lower,
    "toupper": str.upper,
    "toupperinvariant": str.upper,
    "trim": str.strip,
    "trimend": str.rstrip,
    "trimstart": str.lstrip,
}


class Properties:
    def __init__(self, folder: str, exists: Callable[[str], bool]) -> None:
        self.folder = folder  # The project's, absolute. Relative paths start there.
        self.exists = exists  # It takes a path of the repository.
        self._values: dict[str, str] = {}

    def __getitem__(self, name: str) -> str:
        name = name.lower()
        return self._values.get(name, UNKNOWN if _SET_BY_BUILD.match(name) else "")

    def __setitem__(self, name: str, value: str) -> None:
        self._values[name.lower()] = value

    def enter(self, kind: str, path: str) -> None:
        """Set the properties that describe the `Project` or `ThisFile`."""
        folder, _, name = absolute(path).rpartition("/")
        stem, extension = posixpath.splitext(name)
        is_project = kind == "Project"
        self[f"MSBuild{kind}Directory"] = folder if is_project else f"{folder}/"
        self[f"MSBuild{kind}File" if is_project else f"MSBuild{kind}"] = name
        self[f"MSBuild{kind}Name"] = stem
        self[f"MSBuild{kind}Extension"] = extension
        self[f"MSBuild{kind}FullPath"] = absolute(path)

    def expand(self, text: str) -> str:
        parts: list[str] = []
        done = size = 0
        while (start := text.find("$(", done)) >= 0:
            end = closing(text, start + 1)
            parts += text[done:start], self._value(text[start + 2 : end])
            done = end + 1
            size += len(parts[-1])
            if size > _MAX_VALUE:
                return UNKNOWN
        return "".join(parts) + text[done:]

    def _value(self, written: str) -> str:
        """Evaluate `Name`, `[Type]::Function(...)`, and any methods of strings that follow."""
        head = _HEAD.match(written)
        if head is None:
            return UNKNOWN
        arguments, at = self._arguments(written, head.end())
        value = _called(self._functions().get(head[2].lower()), arguments) if head[1] else self[head[2]]
        while method := _METHOD.match(written, at):
            arguments, at = self._arguments(written, method.end())
            value = _called(_OF_STRING.get(method[1].lower()), [value, *arguments])
        return UNKNOWN if written[at:].strip() else value

    def _arguments(self, written: str, start: int) -> tuple[list[str], int]:
        """Return the arguments in the parentheses that may open here, and where those end."""
        if written[start : start + 1] != "(":
            return [], start
        end = closing(written, start)
        found = []
        first = at = start + 1
        while at <= end:
            if at == end or written[at] == ",":
                found.append(written[first:at].strip())
                first = at + 1
            elif written[at] in f"({_QUOTES}":
                at = min(closing(written, at), end - 1)
            at += 1
        return [self.expand(each.strip(_QUOTES)) for each in found if each], end + 1

    def _functions(self) -> dict[str, Callable[..., object]]:
        def normalized(*parts: str) -> str:
            return full_path(self.folder, _combined(*parts))

        def path_above(name: str, start: str = "") -> str:
            folder = self.folder_above(start or self["MSBuildThisFileDirectory"], name)
            return folder and f"{folder}/{name}"

        return {
            "getdirectorynameoffileabove": self.folder_above,
            "getpathoffileabove": path_above,
            "normalizepath": normalized,
            "getfullpath": lambda path: normalized(path) + ("/" if path.endswith(("/", "\\")) else ""),
            "normalizedirectory": lambda *parts: f"{normalized(*parts)}/",
            "ensuretrailingslash": lambda path: path and path.rstrip("/\\") + "/",
            "combine": _combined,
            "getdirectoryname": lambda path: posixpath.dirname(_combined(path)),
            "getfilename": lambda path: posixpath.basename(_combined(path)),
            "getfilenamewithoutextension": lambda path: posixpath.splitext(posixpath.basename(_combined(path)))[0],
            "valueordefault": lambda value, default: value or default,
            "isnullorempty": lambda value: not value,
            "isnullorwhitespace": lambda value: not value.strip(),
            "copy": str,
        }

    def folder_above(self, start: str, name: str) -> str:
        """Return the nearest folder from `start` upwards that has a file, or the empty string."""
        folder = in_repository(full_path(self.folder, start))
        above = () if folder is None else upwards(folder)
        return next((absolute(each) for each in above if self.exists(posixpath.join(each, name))), "")


def closing(text: str, start: int) -> int:
    """Return where the parenthesis or the quote at a position closes, or the text's length."""
    waiting = [text[start]]
    for at in range(start + 1, len(text)):
        letter = text[at]
        if letter == (")" if waiting[-1] == "(" else waiting[-1]):
            waiting.pop()
            if not waiting:
                return at
        elif (waiting[-1] == "(" and letter in f"({_QUOTES}") or (letter == "(" and text[at - 1] in "$@"):
            waiting.append(letter)
    return len(text)


def _called(function: Callable[..., object] | None, arguments: list[str]) -> str:
    if function is None or any(UNKNOWN in each for each in arguments):
        return UNKNOWN
    try:
        return str(function(*arguments))
    except TypeError:  # It is an overload with other parameters.
        return UNKNOWN


def _combined(first: str, *rest: str) -> str:
    return posixpath.join(*(part.replace("\\", "/") for part in (first, *rest)))
