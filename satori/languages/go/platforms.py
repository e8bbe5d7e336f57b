"""Evaluates build constraints. Files of one package may define the same name, each for other platforms."""

import re

Constraint = list[str]  # The words of a `//go:build` line. With none, a file is built everywhere.
Tags = frozenset[str]  # The words that are true of one platform.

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
_SET_BY_GO = frozenset(("unix", "cgo", "gccgo", "race", "msan", "asan", "ignore"))
_WORD = re.compile(r"[\w.]+|&&|\|\||[!()]")
_MAX_WORDS = 200


def constraint(build_line: str, path: str) -> Constraint:
    """Combine a file's `//go:build` line with what the end of its name says, as in `_linux_arm64.go`."""
    written = _WORD.findall(build_line)[:_MAX_WORDS]
    words = ["(", *written, ")"] if written else []
    stem = path.rpartition("/")[2].removesuffix(".go").removesuffix("_test")
    suffixes = stem.split("_")[1:]
    for known in (_PROCESSORS, _SYSTEMS):
        if suffixes and suffixes[-1] in known:
            if words:
                words.append("&&")
            words.append(suffixes.pop())
    return words


def holds(words: Constraint, tags: Tags) -> bool:
    return not words or _expression(words[::-1], tags)


def tags_for(words: Constraint) -> Tags:
    """Return the usual platform, changed by as little as makes a constraint hold."""
    tags = USUAL
    for word in words:
        if holds(words, tags):
            break
        if word in _SYSTEMS:
            tags -= _SYSTEMS | {"unix"}
            tags |= {word, "unix"} if word in _UNIXES else {word}
        elif word in _PROCESSORS:
            tags = (tags - _PROCESSORS) | {word}
        else:
            tags ^= {word}
    return tags


def own_tags(words: Constraint) -> list[str]:
    """Return the tags that a build must be given for a constraint to hold, such as `integration`."""
    added = tags_for(words) - USUAL - _SYSTEMS - _PROCESSORS
    return sorted(tag for tag in added if tag.isidentifier() and tag not in _SET_BY_GO)


def _expression(stack: list[str], tags: Tags) -> bool:
    """Pop words up to a closing parenthesis, and evaluate them. `&&` binds more tightly than `||`."""
    alternatives = [_operand(stack, tags)]
    while stack and (operator := stack.pop()) != ")":
        operand = _operand(stack, tags)
        if operator == "||":
            alternatives.append(operand)
        else:
            alternatives[-1] &= operand
    return any(alternatives)


def _operand(stack: list[str], tags: Tags) -> bool:
    word = stack.pop() if stack else ""
    if word == "!":
        return not _operand(stack, tags)
    if word == "(":
        return _expression(stack, tags)
    return word in tags or word.startswith("go1.")
