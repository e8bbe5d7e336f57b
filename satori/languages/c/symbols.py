"""Says what identifies a C or C++ symbol across files: its dotted name, its owner and its signature."""

import re

from msgspec.structs import astuple

from satori.extract.expressions import InstanceOf, Node, last_name
from satori.extract.facts import unnumbered
from satori.graph.files import Definition, Vertex
from satori.languages.c.terms import CONST

# Projects define these for a platform that lacks them, or to watch them. Undeclared, they are the C library's.
LIBRARY_NAME = re.compile(
    r"str(?:[nl]?(?:cpy|cat|dup|len|(?:case)?cmp)|r?chr|str|tok|sep|c?spn|error|to[dlu]+|[fp]time)(?:_r)?|"
    r"mem(?:cpy|move|set|cmp|r?chr|mem)|(?:pthread|inet|epoll|va)_\w+|v?(?:f|sn?|as)?(?:printf|scanf)|[mc]alloc|realloc|free|"
    r"(?:f|fd|p)?(?:open|close|read|write)v?|[fl]?stat|[fl]seek|f?(?:get|put)[cs]|(?:get|set)(?:env|sockopt|locale)|"
    r"get(?:opt|opt_long|line|pid|cwd|timeofday|hostname|(?:addr|name)info)|socket(?:pair)?|send|recv|accept4?|connect|"
    r"bind|listen|select|poll|time|u?sleep|exit|abort|assert|access|unlink|rename|mkdir|mmap|ioctl|fcntl|pipe2?|main|"
    r"is(?:alpha|alnum|x?digit|space|upper|lower|print|atty|nan|inf)|to(?:low|upp)er|offsetof|[hn]to[hn][ls]|"
    r"freeaddrinfo|basename|qsort|S_IS\w+|FD_\w+"
)


def dotted_name(symbol: Vertex) -> str:
    """Return `a.b.c` for `a::b::c`."""
    return unnumbered(symbol.qualified)


def owner_of(symbol: Vertex) -> str:
    """Return the dotted name of a symbol's namespace or class. A macro has none, wherever it is written."""
    kind = symbol.kind
    source = symbol.source
    if kind == "macro" or (kind == "function" and source.language == "c" and source.parent_of(symbol.symbol) < 0):
        return ""
    return dotted_name(symbol)[: -len(symbol.name) - 1]


def is_declared_static(symbol: Vertex) -> bool:
    return "static" in symbol.facts.signature.split()


def signature(function: Definition) -> tuple[object, ...]:
    """Return what tells overloads apart, and is the same however a declaration qualifies its types."""
    scope = function.scope
    return scope.flags & CONST, *map(_unqualified, scope.parameters)


def _unqualified(written: object) -> object:
    if type(written) is InstanceOf:
        return _unqualified(written.type)
    if isinstance(written, Node):
        return last_name(written) or (type(written), *map(_unqualified, astuple(written)))
    return tuple(map(_unqualified, written)) if isinstance(written, tuple) else written
