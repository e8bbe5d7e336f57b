"""Records smart casts: the stretches of code in which a test has shown a value to be of a type."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from satori.extract.expressions import SELF, Builtin, Expression, Member
from satori.extract.uses import VALUE, Binding
from satori.languages.kotlin.reading.cursor import Cast, Condition, Cursor
from satori.languages.kotlin.terms import THIS, SmartCast

_MAX_CASTS = 8  # That one condition implies, and that are open at once on properties.


def condition(cursor: Cursor, if_true: Sequence[Cast] = (), if_false: Sequence[Cast] = ()) -> Expression:
    """Return the value of a test that implies these casts."""
    value = Builtin("boolean")
    if if_true or if_false:
        cursor.conditions[id(value)] = Condition(value, if_true[-_MAX_CASTS:], if_false[-_MAX_CASTS:])
    return value


def implied(cursor: Cursor, value: Expression) -> Condition:
    return cursor.conditions.get(id(value)) or Condition(value)


def from_here(cursor: Cursor, casts: Sequence[Cast]) -> list[Binding]:
    """Let casts hold to the end of the block. A variable is bound anew, and a property is replaced where it is read."""
    bindings = []
    for subject, also, at in casts:
        binding = Binding(SmartCast(subject, also), at, max(cursor.end, at + 2), cursor.block_end, spaces=VALUE)
        if type(subject) is str:
            cursor.add_binding(subject, binding)
        elif subject == SELF:
            binding.value = also
            cursor.add_binding(THIS, binding)
        elif type(subject) is Member:
            still_open = [each for each in cursor.casts if each[2].end > cursor.at]
            cursor.casts = [*still_open[-_MAX_CASTS:], (subject, also, binding)]
        bindings.append(binding)
    cursor.ranged += bindings
    return bindings


@contextmanager
def holding(cursor: Cursor, casts: Sequence[Cast]) -> Iterator[None]:
    """Let casts hold in what is read next."""
    bindings = from_here(cursor, casts)
    yield
    for binding in bindings:
        binding.end = min(binding.end, cursor.end + 1)


def narrowed(cursor: Cursor, member: Member) -> Expression:
    """Return a property with the casts that hold for it here."""
    found: Expression = member
    for subject, also, binding in cursor.casts:
        if binding.end > cursor.end and subject == member:
            found = SmartCast(found, also)
    return found


def forget(cursor: Cursor, name: str) -> None:
    """End the casts of a variable that is assigned."""
    for binding in cursor.scope.names.get(name, ())[-_MAX_CASTS:]:
        if binding.start > binding.at + 1 and type(binding.value) is SmartCast:
            binding.end = min(binding.end, cursor.end)
