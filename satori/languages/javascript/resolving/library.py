# mypy: ignore-errors
"""How the standard collections, promises and utility types hand on the repository's own values."""

from satori.graph.files import Site
from satori.graph.resolving.values import EXTERNAL, NOT_KNOWN, Foreign, Function, Mark, Type, Value, Values, union
from satori.languages.javascript.resolving.modules import Modules
from satori.legacy.uses import FUNCTION_TYPE, TUPLE

_MAPS = frozenset(("Map", "WeakMap", "ReadonlyMap"))
_SAME_MEMBERS = frozenset(
    ("Partial", "Required", "Readonly", "Omit", "Pick", "NonNullable", "Extract", "Exclude", "NoInfer")
)
_GIVES_AN_ITEM = frozenset(("at", "pop", "shift", "find", "findLast", "get", "deref"))
_GIVES_ITS_LIKE = frozenset(
    ("filter", "slice", "splice", "concat", "sort", "toSorted", "reverse", "toReversed", "catch", "finally")
)
_VISITS = frozenset(("forEach", "map", "flatMap", "filter", "find", "findLast", "findIndex", "some", "every", "then"))
_COMPARES = frozenset(("sort", "toSorted"))
_BOXES = frozenset(("Ref", "ShallowRef", "ComputedRef", "RefObject", "MutableRefObject"))
_MAKES_A_BOX = frozenset(("ref", "shallowRef", "useRef"))
_GIVES_ITS_ARGUMENT = frozenset(("reactive", "structuredClone", "$state", "markRaw"))


def array(items: Values) -> Values:
    return (Foreign("Array", (items,)),)


class Library(Modules):
    awaitables = frozenset(("Promise", "PromiseLike"))

    def apply(self, generic: Value, arguments: tuple[Values, ...]) -> Values:
        if isinstance(generic, Foreign) and generic.owner is None and arguments:
            if generic.name in _SAME_MEMBERS:
                return arguments[0]
            if generic.name in ("ReturnType", "InstanceType"):
                return self.results_of(arguments[0])
            if generic.name == "Awaited":
                return union(map(self.awaited, arguments[0]))
        return super().apply(generic, arguments)

    def results_of(self, callables: Values) -> Values:
        return union(map(self._result_of, callables))

    def _result_of(self, value: Value) -> Values:
        if isinstance(value, Foreign) and value.name == FUNCTION_TYPE:
            return value.arguments[0]
        if isinstance(value, Type):
            return self.instance(value)
        return self.returned(value) if isinstance(value, Function) else NOT_KNOWN

    def element(self, value: Value) -> Values:
        if isinstance(value, Foreign) and value.name in _MAPS:
            return (Foreign(TUPLE, value.arguments),)
        if isinstance(value, Foreign) and value.name == TUPLE:
            return union(value.arguments)
        return super().element(value)

    def foreign_member(self, owner: Foreign, name: str, space: int) -> Values:
        if owner.name == "Record" or (owner.name in _BOXES and name in ("value", "current")):
            return Mark.INDIRECT, *self.item(owner)
        if owner.name in ("globalThis", "window", "global", "self"):
            return (Foreign(name),)
        return (Foreign(name, (), Foreign(owner.name, owner.arguments)),)

    def foreign_result(self, callee: Foreign, site: Site) -> Values:
        owner, name = callee.owner or Foreign(), callee.name
        if not owner.arguments and (known := self._static_result(owner.name, callee, site)):
            return known
        if name in _GIVES_AN_ITEM and owner.name:
            return self.item(owner)
        if not owner.arguments:
            return NOT_KNOWN if callee.arguments or owner.name in ("Map", "Set", "Reflect") else EXTERNAL
        match name:
            case "values":
                return array(self.item(owner))
            case "keys":
                return array(owner.arguments[0])
            case "entries":
                return array(
                    (Foreign(TUPLE, (owner.arguments[0] if owner.name in _MAPS else EXTERNAL, self.item(owner))),)
                )
            case "map" if owner.name in ("Array", "ReadonlyArray"):
                return array(self.results_of(self.argument(site, 0)))
            case "then":
                return (Foreign("Promise", (union(map(self.awaited, self.results_of(self.argument(site, 0)))),)),)
        return (owner,) if name in _GIVES_ITS_LIKE else NOT_KNOWN

    def _static_result(self, owner: str, callee: Foreign, site: Site) -> Values:
        def first() -> Values:
            return callee.arguments[0] if callee.arguments else self.argument(site, 0)

        match owner, callee.name:
            case "Array", "from":
                return array(union(map(self.element, first())) if len(site.arguments or ()) == 1 else NOT_KNOWN)
            case "Object", "values":
                return array(union(map(self.item, first())))
            case "Object", "entries":
                return array((Foreign(TUPLE, (EXTERNAL, union(map(self.item, first())))),))
            case "Promise", "resolve":
                return (Foreign("Promise", (union(map(self.awaited, first())),)),)
            case "Promise", "all":
                return (Foreign("Promise", (array(NOT_KNOWN),)),)
            case _, "useState":
                return (Foreign(TUPLE, (first(), EXTERNAL)),)
            case _, "useMemo" | "inject":
                return callee.arguments[0] if callee.arguments else self.results_of(first())
            case _, name if name in _MAKES_A_BOX:
                return (Foreign("Ref", (first(),)),)
        return first() if callee.name in _GIVES_ITS_ARGUMENT else ()

    def foreign_callback_parameter(self, callee: Foreign, site: Site, argument: int, position: int) -> Values:
        name = callee.name
        is_item = (name in _VISITS and position == 0) or name in _COMPARES or (name == "reduce" and position == 1)
        return self.item(callee.owner) if callee.owner and argument == 0 and is_item else NOT_KNOWN
