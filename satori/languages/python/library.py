"""What Python's built-ins, its special methods and `typing` do with the repository's own types."""

from satori.extract.expressions import FUNCTION_TYPE, TUPLE
from satori.extract.uses import VALUE
from satori.graph.files import Site
from satori.graph.resolving import calls, overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import taken_out
from satori.graph.resolving.library import (
    LibraryCall,
    builtin,
    element_of,
    external,
    first_argument,
    item_of,
    receiver,
    table,
)
from satori.graph.resolving.values import (
    EXTERNAL,
    GUESSED,
    NOT_KNOWN,
    UNKNOWN,
    Foreign,
    Function,
    Instance,
    Type,
    Value,
    Values,
    union,
)

_TRANSPARENT = frozenset(("Optional", "ClassVar", "Final", "Annotated", "Required", "NotRequired", "InitVar"))
_UNINFORMATIVE = frozenset(("Any", "object", "Self"))
_CONTAINERS = ("dict", "list", "set")
# They give back one of their arguments, or whatever they are told to.
_OPAQUE = frozenset(("getattr", "min", "max", "loads", "load", "import_module", "reduce", "choice", "eval",
                     "__new__", "replace", "run", "map", "filter", "chain", "vars", "globals", "locals",
                     "defaultdict", "TypeVar"))  # fmt: skip


def instance(of_type: Foreign) -> Values:
    """Return a value of a type from outside the repository."""
    if of_type.name in ("type", "Type"):
        return _types_of(of_type.arguments[0]) if of_type.arguments else NOT_KNOWN
    return NOT_KNOWN if of_type.name in _UNINFORMATIVE else (of_type,)


def apply(generic: Foreign, arguments: tuple[Values, ...]) -> Values:
    """Give a type from outside the repository one or more type arguments."""
    if generic.name in _TRANSPARENT:
        return arguments[0]
    if generic.name == "Union":
        return union(arguments)
    if generic.name == "Callable":
        return (Foreign(FUNCTION_TYPE, arguments[-1:]),)
    if generic.name in ("tuple", "Tuple"):
        is_uniform = len(arguments) == 2 and not any(isinstance(each, Instance | Foreign) for each in arguments[1])
        return (Foreign("list", arguments[:1]) if is_uniform else Foreign(TUPLE, arguments),)
    return (Foreign(generic.name, arguments, generic.owner),)


def special(engine: Engine, value: Value, *names: str) -> Values:
    """Return the result of the first of these methods that an instance has, and nothing if it has none."""
    for name in names if isinstance(value, Instance) else ():
        found = engine.policy.member(value, name, VALUE)
        if any(isinstance(method, Function) for method in found):
            return calls.returned_by_any(engine, found) or NOT_KNOWN
    return ()


def entered(engine: Engine, managers: Values) -> Values:
    """Return what `with` makes of these values."""

    def enter(manager: Value) -> Values:
        if isinstance(manager, Foreign):
            return engine.policy.element(manager) if "ContextManager" in manager.name else (manager,)
        return special(engine, manager, "__enter__", "__aenter__") or NOT_KNOWN

    return taken_out(managers, enter)


def result(engine: Engine, callee: Foreign, site: Site) -> Values:
    """Return what a function or a method from outside the repository gives."""
    name, owner = callee.name, callee.owner
    if owner and (owner.arguments or owner.name in _CONTAINERS):
        rule = _CONTAINER_METHODS.get(name)
        return rule(LibraryCall(engine, callee, site)) if rule else NOT_KNOWN
    if site.arguments and name in _FUNCTIONS:
        return _FUNCTIONS[name](LibraryCall(engine, callee, site))
    if name in _CONTAINERS:
        return (Foreign(name),)
    return NOT_KNOWN if name in _OPAQUE and not (owner and owner.name == "str") else EXTERNAL


def _types_of(values: Values) -> Values:
    return tuple(Type(each.of, each.arguments, True) if isinstance(each, Instance) else UNKNOWN for each in values)


def _type_variable(call: LibraryCall) -> Values:
    """Take a type variable for its bound, which the reader records as the only argument."""
    bounds = first_argument(call)
    return GUESSED, *(Type(each.of, each.arguments) if isinstance(each, Instance) else each for each in bounds)


def _zipped(call: LibraryCall) -> Values:
    arguments = overloads.arguments_of(call.engine, call.site)
    elements = tuple(union(map(call.engine.policy.element, argument.values)) for argument in arguments)
    return (Foreign("list", ((Foreign(TUPLE, elements),),)),)


_CONTAINER_METHODS = table(
    {
        "get pop setdefault popleft get_nowait result": item_of(receiver),
        "values": builtin("list", item_of(receiver)),
        "items": builtin("list", builtin(TUPLE, element_of(receiver), item_of(receiver))),
        "copy keys": receiver,
    }
)

# The reader records the arguments of these calls alone, and lists their names too.
_FUNCTIONS = table(
    {
        "cast copy deepcopy proxy partial wait_for run_until_complete": first_argument,
        "list sorted reversed tuple set iter": builtin("list", element_of(first_argument)),
        "next": element_of(first_argument),
        "enumerate": builtin("list", builtin(TUPLE, external, element_of(first_argument))),
        "zip": _zipped,
        "ref": builtin(FUNCTION_TYPE, first_argument),
        "closing": builtin("ContextManager", first_argument),
        "create_task ensure_future": builtin("Task", first_argument),
        "enter_context enter_async_context": lambda call: entered(call.engine, first_argument(call)),
        "type": lambda call: _types_of(first_argument(call)),
        "TypeVar": _type_variable,
    }
)
