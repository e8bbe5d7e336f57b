# mypy: ignore-errors
"""The little of .NET's class library that decides where a call within a repository goes."""

import re

from satori.graph.resolving.values import EXTERNAL, NOT_KNOWN, Foreign, Values
from satori.languages.csharp.expressions import ARRAY
from satori.legacy.uses import FUNCTION_TYPE, TUPLE


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


INTERFACE_NAME = re.compile(r"I[A-Z]")
VOID: Values = (Foreign("void"),)

KEYWORDS = dict(
    zip(
        _words("String Object Boolean Char Byte SByte Int16 UInt16 Int32 UInt32 Int64 UInt64 Single Double Decimal"),
        _words("string object bool char byte sbyte short ushort int uint long ulong float double decimal"),
        strict=True,
    )
) | {"IntPtr": "nint", "UIntPtr": "nuint"}

# What each converts to without a cast, the best first.
WIDENINGS = {
    "sbyte": _words("short int nint long float double decimal"),
    "byte": _words("short ushort int uint nint long ulong float double decimal"),
    "short": _words("int nint long float double decimal"),
    "ushort": _words("int uint nint long ulong float double decimal"),
    "char": _words("ushort int uint long ulong float double decimal"),
    "int": _words("nint long float double decimal"),
    "uint": _words("long ulong float double decimal"),
    "nint": _words("long float double decimal"),
    "long": _words("float double decimal"),
    "ulong": _words("float double decimal"),
    "float": ("double",),
    "DateTime": ("DateTimeOffset",),
}
VALUE_TYPES = frozenset((*KEYWORDS.values(), *_words("DateTime DateTimeOffset TimeSpan Guid"))) - {"string", "object"}
SEALED = VALUE_TYPES | {"string", ARRAY, TUPLE, FUNCTION_TYPE}
OBJECT_MEMBERS = frozenset(_words("ToString Equals GetHashCode GetType ReferenceEquals MemberwiseClone HasFlag"))
AWAITABLES = frozenset(("Task", "ValueTask"))

# What a collection may be passed as, the most specific first.
SEQUENCES = _words("IList IReadOnlyList ISet IDictionary IReadOnlyDictionary ICollection IReadOnlyCollection") + _words(
    "Span ReadOnlySpan Array IEnumerable"
)

_RESULTS = {
    "string": "ToString Name FullName Message Substring Trim ToLower ToUpper ToLowerInvariant ToUpperInvariant nameof",
    "int": "Length Count IndexOf LastIndexOf GetHashCode CompareTo ToInt32",
    "bool": "Equals Contains ContainsKey Any All StartsWith EndsWith HasValue TryGetValue TryParse ToBoolean",
    "long": "ToInt64 Ticks",
    "double": "ToDouble",
    "DateTime": "ToDateTime UtcDateTime ToUniversalTime ToLocalTime",
    "Type": "GetType",
}
RESULTS = {member: result for result, members in _RESULTS.items() for member in members.split()}

# No extension method of these names is called on a value of that type.
OWN_METHODS = {
    "List": _words("Add AddRange Contains Remove RemoveAll Insert ForEach Clear Find Sort ToArray"),
    "IList": _words("Add Contains Remove Insert Clear"),
    "ICollection": _words("Add Contains Remove Clear"),
    "string": _words("StartsWith EndsWith IndexOf LastIndexOf Contains Split"),
    "HashSet": _words("Add Contains Remove Clear"),
}

_FIRST_OR_LAST = "First FirstOrDefault Last LastOrDefault Single SingleOrDefault ElementAt ElementAtOrDefault"
TAKING_ELEMENT = frozenset(_words(f"{_FIRST_OR_LAST} Find FindLast Peek Pop Dequeue MinBy MaxBy"))
KEEPING_ELEMENTS = frozenset(
    _words("Where OrderBy OrderByDescending ThenBy ThenByDescending Skip SkipWhile Take TakeWhile Distinct DistinctBy")
    + _words("Concat Union Except Intersect Reverse Append Prepend AsEnumerable AsQueryable AsNoTracking Include")
    + _words("FindAll GetRange AsReadOnly AsSpan Slice ToHashSet ToImmutableArray ToImmutableList")
)


def named(name: str, *arguments: Values) -> Values:
    return (Foreign(name, arguments),)


def normal(value: Foreign) -> Values:
    """One spelling for each type: no namespace, keywords for their aliases, and delegates as function types."""
    name, arguments = value.name.partition("`")[0], value.arguments
    if name in ("Expression", "Nullable") and arguments:
        return arguments[0]
    if name == "Func" and arguments:
        return named(FUNCTION_TYPE, arguments[-1], *arguments[:-1])
    if name in ("Action", "Predicate"):
        return named(FUNCTION_TYPE, VOID if name == "Action" else named("bool"), *arguments)
    if name == "EventHandler":
        return named(FUNCTION_TYPE, VOID, named("object"), *(arguments or (EXTERNAL,)))
    return named(KEYWORDS.get(name, name), *arguments)


def element(collection: Foreign) -> Values:
    if collection.name == "string":
        return named("char")
    if collection.name.endswith(("Dictionary", "SortedList")) and len(collection.arguments) == 2:
        return named("KeyValuePair", *collection.arguments)
    return collection.arguments[-1] if collection.arguments else EXTERNAL


def property_of(owner: Foreign, name: str) -> Values | None:
    if name in RESULTS:
        return named(RESULTS[name])
    if name == "Value" and owner.name.endswith("?"):
        return named(owner.name[:-1])
    if not owner.arguments:
        return None
    if owner.name.startswith(TUPLE):
        labels = owner.name[len(TUPLE) :].split()
        for position, values in enumerate(owner.arguments):
            if name == f"Item{position + 1}" or labels[position : position + 1] == [name]:
                return values
    if name in ("Keys", "Values"):
        return named("ICollection", owner.arguments[0 if name == "Keys" else -1])
    if name in ("Value", "Result", "Current", "CurrentValue"):
        return owner.arguments[-1]
    return owner.arguments[0] if name in ("Key", "Item1") else owner.arguments[-1] if name == "Item2" else NOT_KNOWN
