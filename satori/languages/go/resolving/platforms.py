# mypy: ignore-errors
"""Build constraints. Files of one package may define the same name, each for other platforms."""

import re

from satori.graph.files import ParsedFile

Tags = frozenset[str]

USUAL: Tags = frozenset(("linux", "unix", "amd64", "gc"))

_UNIXES = frozenset(
    ("aix", "android", "darwin", "dragonfly", "freebsd", "hurd", "illumos", "ios", "linux", "netbsd", "openbsd",
     "solaris")
)  # fmt: skip
_SYSTEMS = _UNIXES | {"js", "plan9", "wasip1", "windows", "zos"}
_PROCESSORS = frozenset(
    ("386", "amd64", "arm", "arm64", "loong64", "mips", "mips64", "mips64le", "mipsle", "ppc64", "ppc64le",
     "riscv64", "s390x", "wasm")
)  # fmt: skip
_WORD = re.compile(r"[\w.]+|&&|\|\||[!()]")
_MAX_WORDS = 200


def constraint(source: ParsedFile) -> list[str]:
    """The words of its `//go:build` line, and what the end of its name adds to that."""
    written = _WORD.findall(source.module.scope.extra[2])[:_MAX_WORDS]
    words = ["(", *written, ")"] if written else []
    ending = source.path.rpartition("/")[2].removesuffix(".go").removesuffix("_test").split("_")[1:]
    for known in (_PROCESSORS, _SYSTEMS):
        if ending and ending[-1] in known:
            words += ["&&", ending.pop()] if words else [ending.pop()]
    return words


def holds(words: list[str], tags: Tags) -> bool:
    return not words or _any(words[::-1], tags)


def tags_for(words: list[str]) -> Tags:
    """The usual platform, changed by as little as makes the constraint hold."""
    tags = USUAL
    for word in words:
        if holds(words, tags):
            break
        if word in _SYSTEMS:
            tags = tags - _SYSTEMS - {"unix"} | {word} | ({"unix"} if word in _UNIXES else set())
        elif word in _PROCESSORS:
            tags = tags - _PROCESSORS | {word}
        else:
            tags ^= {word}
    return tags


def _any(words: list[str], tags: Tags) -> bool:
    """Takes what it reads off the end of `words`."""
    earlier, current = False, _operand(words, tags)
    while words and (operator := words.pop()) != ")":
        operand = _operand(words, tags)
        earlier, current = (earlier or current, operand) if operator == "||" else (earlier, current and operand)
    return earlier or current


def _operand(words: list[str], tags: Tags) -> bool:
    word = words.pop() if words else ""
    if word == "!":
        return not _operand(words, tags)
    return _any(words, tags) if word == "(" else word in tags or word.startswith("go1.")
