"""What Python's built-ins and `typing` do with the repository's own types."""

from satori.extract.uses import FUNCTION_TYPE, TUPLE
from satori.graph.files import Site
from satori.graph.resolving.values import EXTERNAL, GUESSED, NOT_KNOWN, Foreign, Instance, Type, Value, Values, union
from satori.languages.python.resolving.modules import Modules

_TRANSPARENT = frozenset(("Optional", "ClassVar", "Final", "Annotated", "Required", "NotRequired", "InitVar"))
_UNINFORMATIVE = frozenset(("Any", "object"))
_COLLECTING = frozenset(("list", "sorted", "reversed", "tuple", "set", "iter"))
_TAKING = frozenset(("get", "pop", "setdefault", "popleft", "get_nowait", "result"))
_HANDING_BACK = frozenset(("cast", "copy", "deepcopy", "proxy", "partial", "wait_for", "run_until_complete"))
_WRAPPING = {"ref": FUNCTION_TYPE, "closing": "ContextManager", "create_task": "Task", "ensure_future": "Task"}
# They give back one of their arguments, or whatever they are told to.
_OPAQUE = frozenset(("getattr", "min", "max", "loads", "load", "import_module", "reduce", "choice", "eval",
                     "__new__", "replace", "run", "map", "filter", "chain", "vars", "globals", "locals", "dict",
                     "defaultdict", "TypeVar"))  # fmt: skip


class Library(Modules):
    awaitables = frozenset(("Awaitable", "Coroutine", "Future", "Task"))

    def entered(self, value: Value) -> Values:
        raise NotImplementedError

    def apply(self, generic: Value, arguments: tuple[Values, ...]) -> Values:
        if isinstance(generic, Foreign) and arguments:
            if generic.name in _TRANSPARENT:
                return arguments[0]
            if generic.name == "Union":
                return union(arguments)
            if generic.name == "Callable":
                return (Foreign(FUNCTION_TYPE, arguments[-1:]),)
            if generic.name in ("tuple", "Tuple"):
                uniform = len(arguments) == 2 and not any(isinstance(v, Instance | Foreign) for v in arguments[1])
                return (Foreign("list", arguments[:1]) if uniform else Foreign(TUPLE, arguments),)
        return super().apply(generic, arguments)

    def instance(self, of_type: Value) -> Values:
        if isinstance(of_type, Foreign):
            if of_type.name in _UNINFORMATIVE:
                return NOT_KNOWN
            if of_type.name in ("type", "Type"):
                return _types_of(of_type.arguments[0]) if of_type.arguments else NOT_KNOWN
        return super().instance(of_type)

    def foreign_result(self, callee: Foreign, site: Site) -> Values:
        name, owner = callee.name, callee.owner
        if owner and (owner.arguments or owner.name in ("dict", "list", "set")):
            return self._from_container(owner, name)
        if site.arguments:
            first = self.argument(site, 0)
            if name in _HANDING_BACK:
                return first
            if name in ("enter_context", "enter_async_context"):
                return union(map(self.entered, first))
            if name in _WRAPPING:
                return (Foreign(_WRAPPING[name], (first,)),)
            if name == "TypeVar":
                return GUESSED, *(Type(v.of, v.arguments) if isinstance(v, Instance) else v for v in first)
            if name == "type":
                return _types_of(first)
            if name == "next":
                return self._elements(first)
            if name in _COLLECTING:
                return (Foreign("list", (self._elements(first),)),)
            if name == "enumerate":
                return _list_of_tuples(EXTERNAL, self._elements(first))
            if name == "zip":
                return _list_of_tuples(*(self._elements(self.argument(site, at)) for at in range(len(site.arguments))))
        if name in ("dict", "list", "set"):
            return (Foreign(name),)
        return NOT_KNOWN if name in _OPAQUE and not (owner and owner.name == "str") else EXTERNAL

    def _from_container(self, container: Foreign, method: str) -> Values:
        if method in _TAKING:
            return self.item(container)
        if method == "values":
            return (Foreign("list", (self.item(container),)),)
        if method == "items":
            return _list_of_tuples(self.element(container), self.item(container))
        return (container,) if method in ("copy", "keys") else NOT_KNOWN

    def _elements(self, values: Values) -> Values:
        return union(map(self.element, values))


def _types_of(values: Values) -> Values:
    return tuple(Type(v.of, v.arguments, True) if isinstance(v, Instance) else NOT_KNOWN[0] for v in values)


def _list_of_tuples(*parts: Values) -> Values:
    return (Foreign("list", ((Foreign(TUPLE, parts),),)),)
