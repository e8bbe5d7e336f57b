"""Tells which of a package's files repeat another: the same module in a second format, or built from its source."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

# Both lists have the most readable first.
_FORMATS = ("esm", "_esm", "es", "dist-es", "mjs", "esm2015", "es6", "", "lib", "esm5", "cjs", "_cjs", "dist-cjs")
_SUFFIXES = (".mjs", ".js", ".cjs", ".d.ts", ".d.mts", ".d.cts")
_RANKS = {name: rank for rank, name in enumerate((*_FORMATS, "commonjs"))}
_OUTPUT_FOLDERS = frozenset((*_RANKS, "src", "source", "dist", "build", "out", "types", "_types", "dist-types"))

_SUFFIX = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$|\.pyi?$")
_BUNDLE = re.compile(r"(?:/umd/|/bundles/|[.-](?:umd|iife|production|prod)\.).*js$")
_SIZE_RATIO = 3  # Past this, one of two files only wraps the other, or bundles it with more.


def second_formats(sizes: Mapping[str, int]) -> dict[str, str]:
    """Map each file that is another in a second module format, as CommonJS is, to the one that stands for both."""
    copies: dict[str, str] = {}
    for is_beside_lib in (False, True):
        groups = defaultdict(list)
        for path in sizes:
            if path not in copies and _suffix(path) in _SUFFIXES:
                groups[_without_format(path, is_beside_lib), _is_declaration(path)].append(path)
        for group in groups.values():
            first, *others = sorted(group, key=_readability)
            copies |= {other: first for other in others if _are_alike(sizes[first], sizes[other])}
    return {path: copies.get(first, first) for path, first in copies.items()}


def derived(paths: Iterable[str]) -> set[str]:
    """Return the files that rank below another: bundles, what is built from TypeScript, and declarations of code."""
    groups = defaultdict(list)
    found = set()
    for path in paths:
        if _BUNDLE.search(path):
            found.add(path)
        elif suffix := _suffix(path):
            *folders, name = path.removesuffix(suffix).split("/")
            is_python = suffix.startswith(".py")
            groups[*(each for each in folders if is_python or each not in _OUTPUT_FOLDERS), name].append(path)
    for group in groups.values():
        first = min(map(_step, group))
        found.update(path for path in group if _step(path) > first)
    return found


def _suffix(path: str) -> str:
    found = _SUFFIX.search(path[-7:])
    return found[0] if found else ""


def _is_declaration(path: str) -> bool:
    return _suffix(path).startswith((".d.", ".pyi"))


def _step(path: str) -> int:
    """Number TypeScript's source, other code, and declarations."""
    return 2 if _is_declaration(path) else 0 if "t" in _suffix(path) else 1


def _without_format(path: str, is_beside_lib: bool) -> tuple[str, ...]:
    """`esm/a.js` may repeat `a.js`, or `lib/a.js`. Those two are not each other's copies."""
    *folders, name = path.removesuffix(_suffix(path)).split("/")
    if is_beside_lib:
        return *("lib" if folder in _RANKS else folder for folder in folders), name
    return *(folder for folder in folders if folder == "lib" or folder not in _RANKS), name


def _readability(path: str) -> tuple[int, int, str]:
    folders = (_RANKS[folder] for folder in reversed(path.split("/")[:-1]) if folder in _RANKS)
    return next(folders, _RANKS[""]), _SUFFIXES.index(_suffix(path)), path


def _are_alike(size: int, other: int) -> bool:
    return max(size, other) <= _SIZE_RATIO * min(size, other)
