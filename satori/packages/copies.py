"""Tells which of a package's files repeat another: a module in a second format, or what was built from its source.

Names only suggest that. A file is a copy if it also has no word that its original lacks, and no other operator or
number in the place of one of the original's. So a patched file is none.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

# Both lists have the most readable first.
_FORMATS = ("esm", "_esm", "es", "dist-es", "mjs", "esm2015", "es6", "", "esm5", "cjs", "_cjs", "dist-cjs", "commonjs")
_SUFFIXES = (".ts", ".tsx", ".mts", ".cts", ".py", ".jsx", ".mjs", ".js", ".cjs", ".d.ts", ".d.mts", ".d.cts", ".pyi")
_OUTPUT_FOLDERS = frozenset(
    (*_FORMATS, "src", "source", "lib", "dist", "build", "out", "types", "_types", "dist-types")
)
_TYPED_SOURCE, _CODE, _DECLARATIONS = range(3)

_SUFFIX = re.compile(rf"(?:{'|'.join(map(re.escape, _SUFFIXES))})$")
_BUNDLE = re.compile(r"(?:/umd/|/bundles/|[./-](?:umd|iife|cdn|production|prod)\.).*js$")
_FOR_OLD_COMPILERS = re.compile(r"^@types/[^/]+/ts\d+\.\d+/")
_SOURCE_FOLDER = re.compile(r"/(?:src|source|lib)/")
_SCRIPTS = (".js", ".cjs", ".mjs", ".jsx", ".ts", ".tsx")
_BUNDLE_RATIO = 10  # A module that is this much larger than itself in another format holds other modules too.

_ONLY_LETTERS = bytes(byte if chr(byte).isalpha() else 32 for byte in range(128)).ljust(256)
_LEAST_WORD_LETTERS = 4
_LEAST_MODULES_OF_A_COMPILERS_WORD = 4  # A patch seldom adds one word to so many.
_OF_ANY_COMPILER = frozenset(
    b"""
    strict Object defineProperty exports module Module value true require void enumerable function return default
    declare export import from type const string number boolean undefined readonly sourceMappingURL
    constructor super this arguments configurable writable esModule
    """.split()
)

# An operator, a number or a truth value, with the three bytes before it.
_LOGIC = re.compile(rb" (?<=(..\S) )((?:[=!]==?|[<>]=?|&&|\|\||[-+*/%]=?)(?=\s)|(?:\d+|true|false)\b)")
_COMMENT = re.compile(rb"/\*.*?(?:\*/|\Z)|//[^\n]*", re.DOTALL)
_NULL_CHECK = re.compile(rb"== null (?:\|\||&&) \w+ [=!]== void 0")  # What `?.` and `??` become.
_ONE_QUOTE = bytes.maketrans(b"'", b'"')


class Copies(NamedTuple):
    originals: dict[str, str]  # The file that stands for each copy.
    altered: set[str]  # Those that would be copies, but for an operator or a value.


_Logic = Counter[tuple[bytes, bytes]]


def copies_among(paths: Iterable[str], read: Callable[[str], bytes | None]) -> Copies:
    suspects = {path: original for group in _modules(paths) for path, original in _with_originals(group)}
    new_words = {}
    altered = set()
    for original, its_suspects in groupby(suspects, suspects.__getitem__):
        source = read(original) or b""
        words, logic = _words(source) | _words(original.encode()), _logic(source)
        for path in its_suspects:
            text = read(path) or b""
            new_words[path] = {word for word in _words(text) - words if len(word) >= _LEAST_WORD_LETTERS}
            if _step(path) == _CODE and _has_replacement(logic, _logic(text)):
                altered.add(path)
    spread = Counter(word for word, _ in {(word, suspects[path]) for path in suspects for word in new_words[path]})
    usual = _OF_ANY_COMPILER.union(word for word in spread if spread[word] >= _LEAST_MODULES_OF_A_COMPILERS_WORD)
    alike = {path for path in suspects if new_words[path] <= usual}
    return Copies({path: suspects[path] for path in alike - altered}, alike & altered)


def derived_among(sizes: Mapping[str, int]) -> set[str]:
    """Return the files that rank below another: bundles, what is built from TypeScript, and declarations of code."""
    bundles = {path for path in sizes if _BUNDLE.search(path)}
    bundles |= {path for path in sizes if sizes[path] > _BUNDLE_RATIO * sizes.get(_plain_twin(path), sizes[path])}
    bundles |= _bundles_of_source(sizes)
    found = bundles.union(filter(_FOR_OLD_COMPILERS.search, sizes))
    for first, *others in _modules(sizes.keys() - bundles):
        repeats = (path for path in others if _differ_in_format(path, first) and sizes[path] < 3 * sizes[first])
        found.update(repeats, (path for path in others if _step(path) > _step(first)))
    return found


def _bundles_of_source(sizes: Mapping[str, int]) -> set[str]:
    """Return the files in `dist/` that are about as large as all the source that is shipped beside it."""
    code = [path for path in sizes if path.endswith(_SCRIPTS) and _step(path) != _DECLARATIONS]
    source = sum(sizes[path] for path in code if "/dist/" not in path and _SOURCE_FOLDER.search(path))
    return {path for path in code if "/dist/" in path and source / 2 < sizes[path] < source * 2}


def _modules(paths: Iterable[str]) -> Iterator[list[str]]:
    """Group the files that may be one module, each group with its most readable file first."""
    groups = defaultdict(list)
    for path in paths:
        if suffix := _suffix(path):
            *folders, name = path.removesuffix(suffix).split("/")
            is_python = suffix.startswith(".py")
            own_folders = (each for each in folders if is_python or each not in _OUTPUT_FOLDERS)
            groups[is_python, *own_folders, name].append(path)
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


def _words(text: bytes) -> set[bytes]:
    return set(text.translate(_ONLY_LETTERS).split())


def _logic(text: bytes) -> _Logic:
    code = _NULL_CHECK.sub(b"", _COMMENT.sub(b"", text))
    return Counter(_LOGIC.findall(code.translate(_ONE_QUOTE, b"()")))


def _has_replacement(original: _Logic, built: _Logic) -> bool:
    """Tell whether one token has taken another's place. A compiler adds its helpers and drops types, but swaps none."""
    lost = {(before, token.isalnum()) for before, token in original - built}
    return any((before, token.isalnum()) in lost for before, token in built - original)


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
