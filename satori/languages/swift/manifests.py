"""Reads the targets that a `Package.swift` or a podspec declares. Both are programs, and neither is run.

Only what is spelled out counts: literals, and constants that hold them.
"""

import re
from typing import NamedTuple

from satori.graph.resolving.project import is_within, join
from satori.languages.swift.tokens import FINISH, INTERPOLATION, STRING, Tokens

_FOLDERS = ("Sources", "Source", "src", "srcs")  # Where the package manager looks for a target that has no `path`.
_TARGETS = {
    "target": _FOLDERS,
    "executableTarget": _FOLDERS,
    "macro": _FOLDERS,
    "testTarget": ("Tests", *_FOLDERS),
    "plugin": ("Plugins",),
}
_STRING = re.compile(rb'"([^"\\\n]*+)"')
_MAX_CONSTANTS = 8  # That stand for one another.
_POD_SETTING = re.compile(r"^[ \t]*+[\w.]+\.(name|module_name|source_files)\s*+\+?=((?:[^\n]|(?<=[,\[])\r?\n)*+)", re.M)
_POD_STRING = re.compile(r"""["']([^"'\n]*+)["']""")


class Target(NamedTuple):
    """A module, as a manifest declares it."""

    name: str
    folders: tuple[str, ...]  # Its files are in one of these.
    sources: tuple[str, ...] = ()  # If there are any, its only files and folders. These are from its own folder.
    excluded: tuple[str, ...] = ()
    dependencies: tuple[tuple[str, str], ...] = ()  # The name of each, with that of its package if it is a product.


def target_of(path: str, targets: list[Target]) -> Target | None:
    """Return the target that has a file. Of two whose folders hold it, the inner one does."""
    covering = [
        (len(folder), target)
        for target in targets
        for folder in target.folders
        if is_within(path, folder) and _is_listed(path, target, folder)
    ]
    return max(covering)[1] if covering else None


def _is_listed(path: str, target: Target, folder: str) -> bool:
    is_source = any(is_within(path, join(folder, each)) for each in target.sources or (".",))
    return is_source and not any(is_within(path, join(folder, each)) for each in target.excluded)


def package_targets(text: bytes, home: str) -> list[Target]:
    """Read the manifest of the package in the folder `home`."""
    targets = _Package(text).targets()
    return [each._replace(folders=tuple(join(home, folder) for folder in each.folders)) for each in targets]


class _Package:
    def __init__(self, text: bytes) -> None:
        self._text = text
        self._tokens = tokens = Tokens(text)
        self._words = words = tokens.words
        if sum(word in ("(", "[", "{", INTERPOLATION) for word in words) != len(tokens.partners):
            raise ValueError("a bracket is not closed")
        declared = (at for at, word in enumerate(words) if word in ("let", "var"))
        self._constants = {words[at + 1]: at + 2 for at in declared}

    def targets(self) -> list[Target]:
        words = self._words
        found = []
        at = 0
        while words[at] != FINISH:
            if words[at] == "." and words[at + 1] in _TARGETS and words[at + 2] == "(":
                found += self._target(words[at + 1], self._arguments(at + 2))
                at = self._tokens.partners[at + 2]  # A `.target` inside it is a dependency.
            at += 1
        return found

    def _target(self, kind: str, arguments: dict[str, int]) -> list[Target]:
        names = self._strings(arguments.get("name"))
        if len(names) != 1 or "condition" in arguments or "targets" in arguments:
            return []
        folders = self._strings(arguments.get("path"))
        if len(folders) != 1:
            folders = tuple(f"{folder}/{names[0]}" for folder in _TARGETS[kind])
        sources = self._strings(arguments.get("sources"))
        excluded = self._strings(arguments.get("exclude"))
        return [Target(module_name(names[0]), folders, sources, excluded, self._dependencies(arguments))]

    def _dependencies(self, arguments: dict[str, int]) -> tuple[tuple[str, str], ...]:
        found = []
        for at in self._elements(arguments.get("dependencies")):
            if self._words[at] == "." and self._words[at + 2] == "(":
                inner = self._arguments(at + 2)
                package = "".join(self._strings(inner.get("package")))
                found += [(module_name(name), package) for name in self._strings(inner.get("name"))]
            else:
                found += [(module_name(name), "") for name in self._strings(at)]
        return tuple(found)

    def _items(self, opening: int) -> list[int]:
        """Return where each item of a list in brackets starts."""
        partners = self._tokens.partners
        starts = []
        at = opening + 1
        while at < partners[opening]:
            if at == opening + 1 or self._words[at - 1] == ",":
                starts.append(at)
            at = partners.get(at, at) + 1
        return starts

    def _arguments(self, opening: int) -> dict[str, int]:
        return {self._words[at]: at + 2 for at in self._items(opening) if self._words[at + 1] == ":"}

    def _elements(self, at: int | None, depth: int = 0) -> list[int]:
        """Return where each element of a value starts. Arrays may be added up, and anything else is one element."""
        if at is None or depth > _MAX_CONSTANTS:
            return []
        words = self._words
        if words[at] == "[":
            found = [each for item in self._items(at) for each in self._constant(item, depth)]
        else:
            found = self._constant(at, depth)
        after = self._tokens.partners.get(at, at) + 1
        return list(dict.fromkeys(found + self._elements(after + 1, depth + 1))) if words[after] == "+" else found

    def _constant(self, at: int, depth: int) -> list[int]:
        value = self._constants.get(self._words[at])
        if value is None:
            return [at]
        while self._words[value] not in ("=", "{", FINISH):
            value = self._tokens.partners.get(value, value) + 1
        return self._elements(value + 1, depth + 2) if self._words[value] == "=" else []

    def _strings(self, at: int | None) -> tuple[str, ...]:
        literals = (self._tokens.starts[each] for each in self._elements(at) if self._words[each] == STRING)
        found = (_STRING.match(self._text, start) for start in literals)
        return tuple(each[1].decode(errors="replace") for each in found if each)


def pod_target(text: bytes, stem: str, home: str) -> Target:
    """Read a podspec. Of a pattern for its files, only the folder before the first wildcard counts."""
    settings: dict[str, list[str]] = {}
    for setting, value in _POD_SETTING.findall(text.decode(errors="replace")):
        is_literal = value.lstrip().startswith(("'", '"', "["))
        settings.setdefault(setting, []).extend(_POD_STRING.findall(value) if is_literal else ())
    name = (settings.get("module_name") or settings.get("name") or [stem])[0]
    fixed = (re.split(r"[*?{\[#]", pattern)[0] for pattern in settings.get("source_files", ()))
    folders = tuple(each if each.endswith(".swift") else each.rpartition("/")[0] for each in fixed)
    return Target(module_name(stem if "#" in name else name), tuple(join(home, each) for each in folders or (".",)))


def module_name(target: str) -> str:
    return re.sub(r"\W", "_", target)
