"""Spells what is newer than Go's grammar in a way that the grammar reads. Every offset is kept."""

import re

from tree_sitter import Node

# The type parameters of a method, from Go 1.27 on. They are hidden, and the reader takes them from the text.
_METHOD_GENERICS = re.compile(rb"^(func[ \t]*+\([^()\n]*+\)[ \t]*+\w++)(\[(?:[^][]++|\[[^][]*+\])*+\])(?=\()", re.M)
_GENERIC = re.compile(rb"(?:^|,)\s*+(\w++)")
_BRACKETED = re.compile(rb"\[[^][]*+\]|\([^()]*+\)|\{[^{}]*+\}")
# From Go 1.26 on `new` takes a value too. Under another name, the grammar reads that as any other call.
# Neither a type nor the parameters of a method that is called `new` must follow.
_NEW_OF_VALUE = re.compile(
    rb"""\b(?<![.])(?<!func\ )(?<!\)\ )(n)e(?=w\(
    (?!\s*+(?:(?:chan|func|struct|interface)\b|(?:[*\[]|map\[)[^(){}]*+\)|[^\W\d][\w.]*+(?:\[[^()]*\])?\s*+\)
    |\)|\w++(?:,|\ ++(?:[\w.\[]|\*\w)))))""",
    re.VERBOSE,
)


def respell(source: bytes, root: Node) -> bytes:
    if not root.has_error:
        return source
    source = _METHOD_GENERICS.sub(lambda head: head[1] + b" " * len(head[2]), source)
    return _NEW_OF_VALUE.sub(rb"\1E", source)


def hidden_generics(written: bytes) -> list[str]:
    """Return the names of the type parameters in what stands between a method's name and its parameters."""
    listed = _BRACKETED.sub(b"", written.strip()[1:-1])
    return [name.decode() for name in _GENERIC.findall(listed)]
