"""The little of Go's standard library that decides where a call within a repository goes."""

from satori.graph.resolving.library import Rule, builtin, element_of, first_argument, item_of, receiver, table
from satori.graph.resolving.values import Foreign
from satori.languages.go.terms import CHANNEL, SLICE, Signature

_ALIASES = {"uint8": "byte", "[]uint8": "[]byte", "int32": "rune"}

# The methods of the types that are most often embedded.
METHODS: dict[str, tuple[str, ...]] = {
    "error": ("Error",),
    "any": (),
    "comparable": (),
    "Stringer": ("String",),
    "Reader": ("Read",),
    "Writer": ("Write",),
    "Closer": ("Close",),
    "Seeker": ("Seek",),
    "ReaderAt": ("ReadAt",),
    "WriterAt": ("WriteAt",),
    "ByteReader": ("ReadByte",),
    "ReadCloser": ("Read", "Close"),
    "WriteCloser": ("Write", "Close"),
    "ReadWriter": ("Read", "Write"),
    "ReadSeeker": ("Read", "Seek"),
    "ReadWriteCloser": ("Read", "Write", "Close"),
    "ReadSeekCloser": ("Read", "Seek", "Close"),
    "Buffer": ("Read", "Write", "String"),
    "Mutex": ("Lock", "Unlock"),
    "RWMutex": ("Lock", "Unlock"),
    "Locker": ("Lock", "Unlock"),
    "Handler": ("ServeHTTP",),
    "ResponseWriter": ("Header", "Write", "WriteHeader"),
    "Flusher": ("Flush",),
    "Hijacker": ("Hijack",),
    "RoundTripper": ("RoundTrip",),
}

# Of those methods, the ones whose names are also used with other signatures.
SIGNATURES = {
    "Read": Signature(["[]byte"], ["int", "error"]),
    "Write": Signature(["[]byte"], ["int", "error"]),
    "Close": Signature([], ["error"]),
    "Error": Signature([], ["string"]),
}

_COLLECTIONS = table(
    {
        "All Backward Clip Clone Compact CompactFunc Concat Delete DeleteFunc": first_argument,
        "Grow Insert Or Repeat Replace": first_argument,
        "Max MaxFunc Min MinFunc": item_of(first_argument),
        "Collect Sorted SortedFunc SortedStableFunc": builtin(SLICE, item_of(first_argument)),
        # A channel stands for their iterator, since it yields in the same way.
        "Keys": builtin(CHANNEL, element_of(first_argument)),
        "Values": builtin(CHANNEL, item_of(first_argument)),
    }
)

# By the name of the package or the type that has the function. A built-in has neither.
_RULES = {
    None: table({"append": first_argument}),
    "Pointer": table({"Load Swap": element_of(receiver)}),
    "slices": _COLLECTIONS,
    "maps": _COLLECTIONS,
    "cmp": _COLLECTIONS,
}


def rule_for(callee: Foreign) -> Rule | None:
    """Return the rule for a function that hands the repository's values on."""
    rules = _RULES.get(callee.owner.name if callee.owner else None)
    return rules.get(callee.name) if rules else None


def without_aliases(types: list[str]) -> list[str]:
    """Respell the built-in types that have two names."""
    return [_ALIASES.get(each, each) for each in types]
