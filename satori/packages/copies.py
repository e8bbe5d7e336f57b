"""Tells which of a package's files repeat another: a module in a second format, or what was built from its source.

Names only suggest that. A file is a copy if it also has no word that its original lacks, so a patched one is none.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping

# Both lists have the most readable first.
_FORMATS = ("esm", "_esm", "es", "dist-es", "mjs", "esm2015", "es6", "", "esm5", "cjs", "_cjs", "dist-cjs", "commonjs")
_SUFFIXES = (".ts", ".tsx", ".mts", ".cts", ".py", ".jsx", ".mjs", ".js", ".cjs", ".d.ts", ".d.mts", ".d.cts", ".pyi")
_OUTPUT_FOLDERS = frozenset(
    (*_FORMATS, "src", "source", "lib", "dist", "build", "out", "types", "_types", "dist-types")
)
_TYPED_SOURCE, _CODE, _DECLARATIONS = range(3)

_SUFFIX = re.compile(rf"(?:{'|'.join(map(re.escape, _SUFFIXES))})$")
_BUNDLE = re.compile(r"(?:/umd/|/bundles/|[./-](?:umd|iife|cdn|production|prod)\.).*js$")
_BUNDLE_RATIO = 10  # A module that is this much larger than itself in another format holds other modules too.

_ONLY_LETTERS = bytes(byte if chr(byte).isalpha() else 32 for byte in range(128)).ljust(256)
_LEAST_WORD_LETTERS = 4
_LEAST_MODULES_OF_A_COMPILERS_WORD = 4  # A patch seldom adds one word to so many.
_OF_ANY_COMPILER = frozenset(
    b"""
    strict Object defineProperty exports module Module value true require void enumerable function return default
    declare export import from type const string number boolean undefined readonly sourceMappingURL
    """.split()
)


def copies_among(paths: Iterable[str], read: Callable[[str], bytes | None]) -> dict[str, str]:
    """Map each copy to the file that stands for it."""
    suspects = {path: original for group in _modules(paths) for path, original in _with_originals(group)}
    new_words = {}
    words: dict[str, set[bytes]] = {}  # Of the last original, whose suspects come in a row.
    for path, original in suspects.items():
        words = words if original in words else {original: _words(read(original)) | _words(original.encode())}
        new_words[path] = {word for word in _words(read(path)) - words[original] if len(word) >= _LEAST_WORD_LETTERS}
    spread = Counter(word for word, _ in {(word, suspects[path]) for path in suspects for word in new_words[path]})
    usual = _OF_ANY_COMPILER.union(word for word in spread if spread[word] >= _LEAST_MODULES_OF_A_COMPILERS_WORD)
    return {path: original for path, original in suspects.items() if new_words[path] <= usual}


def derived_among(sizes: Mapping[str, int]) -> set[str]:
    """Return the files that rank below another: bundles, what is built from TypeScript, and declarations of code."""
    bundles = {path for path in sizes if _BUNDLE.search(path)}
    bundles |= {path for path in sizes if sizes[path] > _BUNDLE_RATIO * sizes.get(_plain_twin(path), sizes[path])}
    found = set(bundles)
    for first, *others in _modules(sizes.keys() - bundles):
        repeats = (path for path in others if _differ_in_format(path, first) and sizes[path] < 3 * sizes[first])
        found.update(repeats, (path for path in others if _step(path) > _step(first)))
    return found


def _modules(paths: Iterable[str]) -> Iterator[list[str]]:
    """Group the files that may be one module, each group with its most readable file first."""
    groups = defaultdict(list)
    for path in paths:
        if suffix := _suffix(path):
            *folders, name = path.removesuffix(suffix).split("/")
            is_python = suffix.startswith(".py")
            groups[is_python, *(each for each in folders if is_python or each not in _OUTPUT_FOLDERS), name].append(
                path
            )
    return (sorted(group, key=_readability) for group in groups.values() if len(group) > 1)


def _with_originals(group: list[str]) -> Iterator[tuple[str, str]]:
    """Pair each file with the one that it may repeat. Declarations say more than code that has no types."""
    firsts: dict[int, str] = {}
    for path in group:
        step = _step(path)
        first = firsts.setdefault(step, path)
        if step != _TYPED_SOURCE and _TYPED_SOURCE in firsts:
            yield path, firsts[_TYPED_SOURCE]
        elif _differ_in_format(path, first):
            yield path, first


def _words(text: bytes | None) -> set[bytes]:
    return set((text or b"").translate(_ONLY_LETTERS).split())


def _suffix(path: str) -> str:
    found = _SUFFIX.search(path[-7:])
    return found[0] if found else ""


def _step(path: str) -> int:
    suffix = _suffix(path)
    return _DECLARATIONS if suffix.startswith((".d.", ".pyi")) else _TYPED_SOURCE if "ts" in suffix else _CODE


def _format(path: str) -> tuple[int, int]:
    named = next((folder for folder in reversed(path.split("/")[:-1]) if folder in _FORMATS), "")
    return _FORMATS.index(named), _SUFFIXES.index(_suffix(path))


def _differ_in_format(path: str, other: str) -> bool:
    return _format(path) != _format(other)


def _readability(path: str) -> tuple[int, tuple[int, int], str]:
    return _step(path), _format(path), path


def _plain_twin(path: str) -> str:
    return f"{path.removesuffix('.mjs')}.js"
