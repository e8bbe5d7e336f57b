# mypy: ignore-errors
"""The little of Go's standard library that decides where a call within a repository goes."""

ALIASES = {"uint8": "byte", "[]uint8": "[]byte", "int32": "rune"}

# The methods of the types that are most often embedded.
INTERFACES: dict[str, tuple[str, ...]] = {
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
SIGNATURES: dict[str, list[list[str]]] = {
    "Read": [["[]byte"], ["int", "error"]],
    "Write": [["[]byte"], ["int", "error"]],
    "Close": [[], ["error"]],
    "Error": [[], ["string"]],
}

# Functions of `slices`, `maps` and `cmp`, by what they make of their first argument.
KEEPING_TYPE = frozenset(
    ("Clip", "Clone", "Compact", "CompactFunc", "Concat", "Delete", "DeleteFunc", "Grow", "Insert", "Or", "Repeat",
     "Replace", "All", "Backward")
)  # fmt: skip
TAKING_ELEMENT = frozenset(("Max", "MaxFunc", "Min", "MinFunc"))
COLLECTING = frozenset(("Collect", "Sorted", "SortedFunc", "SortedStableFunc"))
