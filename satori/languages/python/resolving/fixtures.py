"""pytest's fixtures, which give a test's parameters their values by name."""

from collections.abc import Iterator

from satori.extract.uses import CLASS, END, VALUE
from satori.graph.files import Definition
from satori.graph.resolving.values import GUESSED, NOT_KNOWN, Foreign, Function, Type, Value, Values, is_known, union
from satori.languages.python.definitions import FIXTURE
from satori.languages.python.resolving.library import Library

_YIELDING = frozenset(("Iterator", "Generator", "AsyncIterator", "AsyncGenerator"))


class Fixtures(Library):
    def fixture(self, name: str, user: Definition) -> Values:
        """From the nearest one of that name. A fixture may take the one that it overrides."""
        for values in self._candidates(name, user):
            for value in values:
                if isinstance(value, Function) and value.of.scope.flags & FIXTURE and value.of is not user:
                    found = union(map(self._yielded, self.returned(value)))
                    return union((found, (GUESSED,))) if is_known(found) else NOT_KNOWN
        return NOT_KNOWN

    def _candidates(self, name: str, user: Definition) -> Iterator[Values]:
        if user.parent and user.parent.scope.kind == CLASS:
            yield self.find_member(Type(user.parent), name, VALUE) or ()
        yield self.in_scope(user.source.module, name, END - 1, VALUE) or ()
        parts = user.source.path.split("/")
        for depth in reversed(range(len(parts))):
            if conftest := self.files.at("/".join([*parts[:depth], "conftest.py"])):
                yield self.in_scope(conftest.module, name, END - 1, VALUE) or ()

    def _yielded(self, value: Value) -> Values:
        return self.element(value) if isinstance(value, Foreign) and value.name in _YIELDING else (value,)
