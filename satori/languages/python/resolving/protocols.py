"""What calling, iterating, indexing, `with` and `await` make of a value: its special methods decide."""

from satori.extract.uses import VALUE
from satori.graph.files import Site
from satori.graph.resolving.values import NOT_KNOWN, Foreign, Function, Generic, Instance, Mark, Value, Values, union
from satori.languages.python.resolving.fixtures import Fixtures


class Protocols(Fixtures):
    def call_instance(self, callee: Instance | Generic, site: Site) -> Values:
        return self._special(callee, "__call__") or NOT_KNOWN

    def element(self, value: Value) -> Values:
        if not isinstance(value, Instance):
            return super().element(value)
        iterators = self._special(value, "__iter__", "__aiter__") or self._as_container(value)
        found = union(
            self._special(each, "__next__", "__anext__") if isinstance(each, Instance) else Fixtures.element(self, each)
            for each in iterators
        )
        return found or NOT_KNOWN

    def item(self, value: Value) -> Values:
        if not isinstance(value, Instance):
            return super().item(value)
        return self._special(value, "__getitem__") or union(map(super().item, self._as_container(value))) or NOT_KNOWN

    def awaited(self, value: Value) -> Values:
        if generators := self._special(value, "__await__"):
            return union(map(super().item, generators))
        return super().awaited(value)

    def entered(self, value: Value) -> Values:
        if isinstance(value, Foreign):
            return self.element(value) if "ContextManager" in value.name else (value,)
        return (value,) if isinstance(value, Mark) else self._special(value, "__enter__", "__aenter__") or NOT_KNOWN

    def _special(self, value: Value, *names: str) -> Values:
        """The result of the first of these methods that it has; nothing if it has none."""
        for name in names if isinstance(value, Instance) else ():
            if methods := [method for method in self.member(value, name, VALUE) if isinstance(method, Function)]:
                return union(map(self.returned, methods)) or NOT_KNOWN
        return ()

    def _as_container(self, value: Instance) -> Values:
        """As the `list[Item]` or the like that it inherits from."""
        arguments = self.arguments_as(value, Foreign())
        return (Foreign("list", arguments),) if arguments else ()
