"""The little of .NET's class library that decides where a call within a repository goes."""

import re

from satori.extract.expressions import FUNCTION_TYPE, TUPLE
from satori.graph.resolving.library import builtin, element_of, first_argument, item_of, receiver, result_of, table
from satori.graph.resolving.values import EXTERNAL, GUESSED, NOT_KNOWN, Foreign, Value, Values, is_known
from satori.languages.csharp.terms import ARRAY, COMMON_VALUE_TYPES


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


INTERFACE_NAME = re.compile(r"I[A-Z]")
VOID = Foreign("void")
OBJECT = Foreign("object")
VALUE_TYPES = COMMON_VALUE_TYPES | {"nint", "nuint"}
SEALED = VALUE_TYPES | {"string", ARRAY, TUPLE, FUNCTION_TYPE}
OBJECT_MEMBERS = frozenset(_words("ToString Equals GetHashCode GetType ReferenceEquals MemberwiseClone HasFlag"))

_KEYWORDS = {
    "String": "string", "Object": "object", "Boolean": "bool", "Char": "char", "Byte": "byte", "SByte": "sbyte",
    "Int16": "short", "UInt16": "ushort", "Int32": "int", "UInt32": "uint", "Int64": "long", "UInt64": "ulong",
    "IntPtr": "nint", "UIntPtr": "nuint", "Single": "float", "Double": "double", "Decimal": "decimal",
}  # fmt: skip

# What each type converts to without a cast, the best first.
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

# What a collection may be passed as, the most specific first.
SEQUENCES = _words(
    "IList IReadOnlyList ISet IDictionary IReadOnlyDictionary ICollection IReadOnlyCollection "
    "Span ReadOnlySpan Array IEnumerable"
)

# The methods and properties that give the same type whatever they are members of.
_MEMBERS_GIVING = {
    "string": "ToString Name FullName Message Substring Trim ToLower ToUpper ToLowerInvariant ToUpperInvariant nameof",
    "int": "Length Count IndexOf LastIndexOf GetHashCode CompareTo ToInt32",
    "bool": "Equals Contains ContainsKey Any All StartsWith EndsWith HasValue TryGetValue TryParse ToBoolean",
    "long": "ToInt64 Ticks",
    "double": "ToDouble",
    "DateTime": "ToDateTime UtcDateTime ToUniversalTime ToLocalTime",
    "Type": "GetType",
}
_RESULT_TYPES = {member: result for result, members in _MEMBERS_GIVING.items() for member in members.split()}

_OWN_METHODS = {
    "List": _words("Add AddRange Contains Remove RemoveAll Insert ForEach Clear Find Sort ToArray"),
    "IList": _words("Add Contains Remove Insert Clear"),
    "ICollection": _words("Add Contains Remove Clear"),
    "string": _words("StartsWith EndsWith IndexOf LastIndexOf Contains Split"),
    "HashSet": _words("Add Contains Remove Clear"),
}

_ELEMENT = element_of(receiver)
_SAME_ELEMENTS = builtin("IEnumerable", _ELEMENT)
CONTAINER_METHODS = table(
    {
        "First FirstOrDefault Last LastOrDefault Single SingleOrDefault ElementAt ElementAtOrDefault": _ELEMENT,
        "Find FindLast Peek Pop Dequeue MinBy MaxBy": _ELEMENT,
        "Where OrderBy OrderByDescending ThenBy ThenByDescending Skip SkipWhile Take TakeWhile": _SAME_ELEMENTS,
        "Distinct DistinctBy Concat Union Except Intersect Reverse Append Prepend": _SAME_ELEMENTS,
        "GetEnumerator AsEnumerable AsQueryable AsNoTracking Include AsReadOnly AsSpan": _SAME_ELEMENTS,
        "FindAll GetRange Slice ToHashSet ToImmutableArray ToImmutableList": _SAME_ELEMENTS,
        "ToList": builtin("List", _ELEMENT),
        "ToArray": builtin(ARRAY, _ELEMENT),
        "Select": builtin("IEnumerable", result_of(first_argument)),
        "SelectMany": builtin("IEnumerable", element_of(result_of(first_argument))),
        "GetValueOrDefault GetOrAdd GetResult": item_of(receiver),
        "ConfigureAwait GetAwaiter AsTask": receiver,
    }
)


def _named(name: str, *arguments: Values) -> Values:
    return (Foreign(name, arguments),)


def instance(of_type: Foreign) -> Values:
    """Return a value of a type in its one spelling: no namespace, a keyword if it has one, a delegate as a function."""
    name = of_type.name.partition("`")[0]
    arguments = of_type.arguments
    if name in ("Expression", "Nullable") and arguments:
        return arguments[0]
    if name == "Func" and arguments:
        return _named(FUNCTION_TYPE, arguments[-1], *arguments[:-1])
    if name == "Action":
        return _named(FUNCTION_TYPE, (VOID,), *arguments)
    if name == "Predicate":
        return _named(FUNCTION_TYPE, _named("bool"), *arguments)
    if name == "EventHandler":
        return _named(FUNCTION_TYPE, (VOID,), (OBJECT,), *(arguments or (EXTERNAL,)))
    return (Foreign(_KEYWORDS.get(name, name), arguments),)


def has_method(value: Value, name: str) -> bool:
    """Tell whether a value is of a library type that is known to have a method, which hides any extension method."""
    return isinstance(value, Foreign) and name in _OWN_METHODS.get(value.name, ())


def has_property(value: Foreign, name: str) -> bool:
    """Tell whether a library type is known to have a property, which hides any extension property."""
    return name in _RESULT_TYPES or (name in ("Key", "Keys", "Value", "Values", "Result") and bool(value.arguments))


def element(collection: Foreign) -> Values:
    if collection.name == "string":
        return _named("char")
    if collection.name.endswith(("Dictionary", "SortedList")) and len(collection.arguments) == 2:
        return _named("KeyValuePair", *collection.arguments)
    return collection.arguments[-1] if collection.arguments else EXTERNAL


def property_of(owner: Foreign, name: str) -> Values | None:
    """Return the value of a property, or None if it is just something else from outside the repository."""
    if name in _RESULT_TYPES:
        return _named(_RESULT_TYPES[name])
    if name == "Value" and owner.name.endswith("?"):
        return _named(owner.name[:-1])
    if not owner.arguments:
        return None
    if owner.name.startswith(TUPLE):
        labels = owner.name[len(TUPLE) :].split()
        for position, values in enumerate(owner.arguments):
            if name == f"Item{position + 1}" or labels[position : position + 1] == [name]:
                return values
    if name in ("Keys", "Values"):
        return _named("ICollection", owner.arguments[0 if name == "Keys" else -1])
    if name in ("Value", "Result", "Current", "CurrentValue", "Item2"):
        return owner.arguments[-1]
    return owner.arguments[0] if name in ("Key", "Item1") else NOT_KNOWN


def plain_result(method: Foreign) -> Values | None:
    """Return a method's result if that does not depend on what its owner holds, and else None."""
    name = method.name
    if name in _RESULT_TYPES:
        return _named(_RESULT_TYPES[name])
    if method.arguments:  # As `GetService<T>()` does, it most often gives what it is told to.
        is_plural = name in ("Cast", "OfType", "Empty") or name.endswith("s")
        return _named("IEnumerable", method.arguments[0]) if is_plural else (GUESSED, *method.arguments[0])
    owner = method.owner.name if method.owner else ""
    if owner in ("string", "String") and name in ("Format", "Join", "Concat", "Replace"):
        return _named("string")
    if name == "GetValueOrDefault" and owner.endswith("?"):
        return _named(owner[:-1])
    return None


def arithmetic_result(left: Values, right: Values) -> Values:
    """Return a value of the type of a sum: a string, the wider of two numbers, or else the left operand's type."""
    own, other = _type_name(left), _type_name(right)
    if "string" in (own, other):
        return _named("string")
    if own in WIDENINGS and other in WIDENINGS and own != "DateTime":
        wider = other if other in WIDENINGS[own] else own
        return _named("int" if "int" in WIDENINGS[wider] else wider)
    return left if is_known(left) else NOT_KNOWN


def _type_name(values: Values) -> str:
    return next((value.name for value in values if isinstance(value, Foreign) and not value.owner), "")
