"""Reads the maps of a `package.json`: `exports`, `imports` and `typesVersions`."""

from collections.abc import Iterator
from typing import NamedTuple

from satori.languages.javascript.specifiers.formats import MAX_NESTING, Json, starred, table
from satori.languages.javascript.specifiers.versions import Version, admits

_ESCAPES = frozenset(("..", ".", "node_modules"))


class Conditions(NamedTuple):
    names: frozenset[str] | None  # With None, every condition holds.
    compiler: Version

    def hold(self, name: str) -> bool:
        if self.names is None or name == "default" or name in self.names:
            return True
        return "types" in self.names and name.startswith("types@") and bool(admits(name[6:], self.compiler))


def exports_of(manifest: Json) -> Json:
    """Return a package's `exports` by subpath. A package with only one may leave out the `.`."""
    exports = manifest.get("exports")
    if any(key.startswith(".") for key in table(exports)):
        return table(exports)
    return {".": exports} if exports else {}


def targets(entries: Json, subpath: str, conditions: Conditions) -> Iterator[str]:
    """Yield in order what `exports` or `imports` offer for a subpath. Only the entry that fits best counts."""
    if subpath in entries and "*" not in subpath:
        key, middle = subpath, ""
    else:
        fitting = [(key, rest) for key in entries if (rest := _rest(key, subpath)) is not None]
        if not fitting:
            return
        key, middle = max(fitting, key=lambda pair: (pair[0].find("*") + 1 or len(pair[0]), len(pair[0])))
    for target in _chosen(entries[key], conditions):
        if target is None:
            return
        filled = target.replace("*", middle) if "*" in key else target + middle
        if not filled.startswith(("../", "/")) and _ESCAPES.isdisjoint(filled.split("/")[1:]):
            yield filled


def _rest(key: str, subpath: str) -> str | None:
    if key.endswith("/") and subpath.startswith(key):
        return subpath.removeprefix(key)
    return starred(key, subpath)


def _chosen(target: object, conditions: Conditions, depth: int = 0) -> Iterator[str | None]:
    """Yield the targets whose conditions hold. None is one that a package withholds."""
    if isinstance(target, str) or (target is None and conditions.names is not None):
        yield target
    elif isinstance(target, list) and depth < MAX_NESTING:
        for option in filter(None, target):
            yield from _chosen(option, conditions, depth + 1)
    elif isinstance(target, dict) and depth < MAX_NESTING:
        for name in filter(conditions.hold, target):
            yield from _chosen(target[name], conditions, depth + 1)


def versioned_paths(manifest: Json, compiler: Version) -> Json:
    """Return the `paths` that `typesVersions` has for a version of the compiler."""
    choices = table(manifest.get("typesVersions")).items()
    return next((table(paths) for versions, paths in choices if admits(versions, compiler)), {})
