"""Says how pointers and the containers of the standard library hand the repository's values on."""

from satori.graph.resolving.engine import Engine
from satori.graph.resolving.library import LibraryCall, builtin, element_of, first_argument, item_of, receiver, table
from satori.graph.resolving.values import NOT_KNOWN, Foreign, Values, union

POINTER = "*"  # The name of a pointer's type. Its one argument is what it points to. An iterator is a pointer too.
MAPS = frozenset(("map", "unordered_map", "multimap", "unordered_multimap", "flat_hash_map"))


def pointer_to(values: Values) -> Values:
    return (Foreign(POINTER, (values,)),)


def member(engine: Engine, owner: Foreign, name: str, space: int) -> Values:
    """Return a member of a pointer or of a library type."""
    if owner.name == POINTER:  # C has no `Dereference`, but gets pointers from a header that was read as C++.
        return union(engine.policy.member(value, name, space) for value in owner.arguments[0])
    if owner.name == "pair" and name in ("first", "second"):
        return union(owner.arguments[:1] if name == "first" else owner.arguments[1:2])
    if name.endswith("iterator") and owner.arguments:
        return pointer_to(engine.policy.element(owner))
    return (Foreign(name, (), owner),)


def result(call: LibraryCall) -> Values:
    """Return what a library function gives. An unlisted one may be a template that gives the repository's values."""
    name, owner = call.callee.name, call.callee.owner
    if owner and owner.name == "string" and name in ("c_str", "data"):
        return pointer_to((Foreign("char"),))
    rule = _FUNCTIONS.get(name)
    if rule is None and owner and owner.arguments:
        rule = _CONTAINER_METHODS.get(name)
    return rule(call) if rule else NOT_KNOWN


def _named_type(call: LibraryCall) -> Values:
    """Give a value that holds the callee's type arguments, as `make_unique<T>` does."""
    return (call.callee,)


def _pointer_to_element(call: LibraryCall) -> Values:
    elements = element_of(receiver)(call)
    is_atomic = call.callee.owner and call.callee.owner.name == "atomic"  # What it holds is the pointer itself.
    return elements if is_atomic else pointer_to(elements)


_FUNCTIONS = table(
    {
        "move forward ref cref": first_argument,
        "unique_ptr shared_ptr weak_ptr make_unique make_shared static_pointer_cast string vector": _named_type,
        "size length count strlen": builtin("int"),
    }
)
_CONTAINER_METHODS = table(
    {
        "front back top at value": item_of(receiver),
        "get release data lock load begin end rbegin cbegin find lower_bound upper_bound": _pointer_to_element,
    }
)
