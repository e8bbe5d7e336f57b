"""Says how the standard collections, promises, utility types and UI frameworks hand on the repository's own values."""

from satori.extract.expressions import FUNCTION_TYPE, TUPLE
from satori.graph.resolving import calls
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.library import (
    LibraryCall,
    Rule,
    builtin,
    element_of,
    external,
    first_argument,
    item_of,
    receiver,
    table,
    unknown,
)
from satori.graph.resolving.values import EXTERNAL, INDIRECT, NOT_KNOWN, Foreign, Function, Type, Value, Values, union

_MAPS = frozenset(("Map", "WeakMap", "ReadonlyMap"))
_SAME_MEMBERS = frozenset(
    ("Partial", "Required", "Readonly", "Omit", "Pick", "NonNullable", "Extract", "Exclude", "NoInfer")
)
_GIVES_AN_ITEM = frozenset(
    ("at", "pop", "shift", "find", "findLast", "get", "deref", "getOrInsert", "getOrInsertComputed")
)
_VISITS = frozenset(
    ("forEach", "map", "flatMap", "filter", "find", "findLast", "findIndex", "findLastIndex", "some", "every", "then")
)
_COMPARES = frozenset(("sort", "toSorted"))
_BOXES = frozenset(("Ref", "ShallowRef", "ComputedRef", "RefObject", "MutableRefObject"))
_GLOBAL_OBJECTS = frozenset(("globalThis", "window", "global", "self"))
_NO_OWNER = Foreign()


def utility_type(engine: Engine, name: str, argument: Values) -> Values | None:
    """Return what one of TypeScript's utility types makes of its first argument, and None for any other name."""
    if name in _SAME_MEMBERS:
        return argument
    if name in ("ReturnType", "InstanceType"):
        return _results(engine, argument)
    return union(map(engine.policy.awaited, argument)) if name == "Awaited" else None


def element(collection: Foreign) -> Values:
    if collection.name in _MAPS:
        return (Foreign(TUPLE, collection.arguments),)
    if collection.name == TUPLE:
        return union(collection.arguments)
    return collection.arguments[0] if collection.arguments else NOT_KNOWN


def member(engine: Engine, owner: Foreign, name: str) -> Values:
    if owner.name == "Record" or (owner.name in _BOXES and name in ("value", "current")):
        return INDIRECT, *engine.policy.item(owner)
    if owner.name in _GLOBAL_OBJECTS:
        return (Foreign(name),)
    return (Foreign(name, (), Foreign(owner.name, owner.arguments)),)


def callback_parameter(engine: Engine, method: Foreign, argument: int, position: int) -> Values:
    """Return a parameter of the callback that a collection's method is given."""
    name = method.name
    is_item = (name in _VISITS and position == 0) or name in _COMPARES or (name == "reduce" and position == 1)
    return engine.policy.item(method.owner) if method.owner and argument == 0 and is_item else NOT_KNOWN


def result(call: LibraryCall) -> Values:
    name = call.callee.name
    owner = call.callee.owner or _NO_OWNER
    if name in _GIVES_AN_ITEM and owner.name:
        return call.engine.policy.item(owner)
    if owner.arguments:
        return _CONTAINER_METHODS.get(name, unknown)(call)
    rule = _FUNCTIONS.get(name) or _FUNCTIONS.get(f"{owner.name}.{name}")
    if rule and (found := rule(call)):
        return found
    return NOT_KNOWN if call.callee.arguments or owner.name in ("Map", "Set", "Reflect") else EXTERNAL


def _results(engine: Engine, callables: Values) -> Values:
    return union(_result(engine, each) for each in callables)


def _result(engine: Engine, value: Value) -> Values:
    if isinstance(value, Foreign) and value.name == FUNCTION_TYPE:
        return value.arguments[0]
    if isinstance(value, Type):
        return engine.policy.instance(value)
    return calls.returned(engine, value) if isinstance(value, Function) else NOT_KNOWN


# The rules for the tables below.


def _given(call: LibraryCall) -> Values:
    """Give the first type argument if one is written, and else the first argument."""
    return call.callee.arguments[0] if call.callee.arguments else first_argument(call)


def _type_argument(call: LibraryCall) -> Values:
    return call.callee.arguments[0] if call.callee.arguments else NOT_KNOWN


def _callback_result(call: LibraryCall) -> Values:
    return _results(call.engine, first_argument(call))


def _computed(call: LibraryCall) -> Values:
    return call.callee.arguments[0] if call.callee.arguments else _callback_result(call)


def _copied_item(call: LibraryCall) -> Values:
    """Give an item of `Array.from(items)`. A second argument would map it to something else."""
    return element_of(_given)(call) if len(call.site.arguments or ()) == 1 else NOT_KNOWN


def _key(call: LibraryCall) -> Values:
    return call.callee.owner.arguments[0] if call.callee.owner else NOT_KNOWN


def _key_or_index(call: LibraryCall) -> Values:
    return _key(call) if call.callee.owner and call.callee.owner.name in _MAPS else EXTERNAL


def _mapped(call: LibraryCall) -> Values:
    is_array = call.callee.owner and call.callee.owner.name in ("Array", "ReadonlyArray")
    return _array(_callback_result)(call) if is_array else NOT_KNOWN


def _array(item: Rule) -> Rule:
    return builtin("Array", item)


def _promise(rule: Rule) -> Rule:
    return builtin("Promise", _awaited(rule))


def _awaited(rule: Rule) -> Rule:
    return lambda call: union(map(call.engine.policy.awaited, rule(call)))


_CONTAINER_METHODS = table(
    {
        "filter slice splice concat sort toSorted reverse toReversed toSpliced with catch finally": receiver,
        "union intersection difference symmetricDifference take drop toArray": receiver,
        "values": _array(item_of(receiver)),
        "keys": _array(_key),
        "entries": _array(builtin(TUPLE, _key_or_index, item_of(receiver))),
        "map": _mapped,
        "then": _promise(_callback_result),
    }
)
_FUNCTIONS = table(
    {
        "Array.from Iterator.from": _array(_copied_item),
        "Array.fromAsync": builtin("Promise", _array(_awaited(_copied_item))),
        "Object.groupBy": builtin("Record", external, _array(element_of(first_argument))),
        "Map.groupBy": builtin("Map", unknown, _array(element_of(first_argument))),
        "Promise.try": _promise(_callback_result),
        "DisposableStack.use AsyncDisposableStack.use DisposableStack.adopt AsyncDisposableStack.adopt": first_argument,
        "Object.values": _array(item_of(_given)),
        "Object.entries": _array(builtin(TUPLE, external, item_of(_given))),
        "Promise.resolve": _promise(_given),
        "Promise.all": builtin("Promise", _array(unknown)),
        "useState": builtin(TUPLE, _given, external),
        "useMemo inject $derived.by": _computed,
        "computed": builtin("Ref", _computed),
        "useTemplateRef defineModel": builtin("Ref", _type_argument),
        "defineProps": _type_argument,
        "ref shallowRef useRef": builtin("Ref", _given),
        "reactive structuredClone $state $state.raw $state.snapshot $derived $bindable withDefaults markRaw": _given,
    }
)
