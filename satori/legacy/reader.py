# mypy: ignore-errors
# ruff: noqa: ANN001, ANN201
"""The reader, for languages that still record untyped expressions."""

from collections.abc import Iterable

from satori.extract import reader
from satori.extract.reader import Anchor, Row  # noqa: F401
from satori.legacy import uses
from satori.legacy.uses import Expression, last_name


class Reader(reader.Reader):
    def definition(self, node, name=None):
        return uses.DEFINITION, self.scope_number(node, name)

    def note_aliases(self, name, binding, number):
        if binding.value is None or binding.value.__class__ is int:
            return
        for other in _plain_names(binding.value):
            if other != name:
                self.alias(other, name, binding.at, number)

    def refer(self, kind, name, expression, end=0, arguments=None, key=""):
        fields = (self.number, name.start_byte, expression, arguments)
        self.rows.append((key or last_name(expression), kind, end or name.end_byte, fields))


def _plain_names(value: Expression) -> Iterable[str]:
    """The last names of the things for which a binding with this value is just another name."""
    if value is None or value.__class__ is int:
        return ()
    if value.__class__ is not str and value[0] in (uses.EITHER, uses.FIRST, uses.GUESS):
        return {name for part in value[1:] for name in _plain_names(part)}
    return (name,) if (name := last_name(value)) else ()
