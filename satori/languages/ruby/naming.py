"""Guesses the class of a value from what it is called, where nothing else tells: an `order` is mostly an `Order`.

The guess leads to an edge only if that class has the method that is called.
"""

from satori.extract.uses import CLASS
from satori.graph.files import Definition
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import GUESSED, UNKNOWN, Instance, Type, Values, is_known
from satori.languages.ruby import ancestry, constants
from satori.languages.ruby.inflections import camelize
from satori.languages.ruby.terms import IS_MODULE

_MAX_WORDS = 3
# A project may reopen these, or have a class of such a name, and still mean the library's.
_OF_THE_LIBRARY = frozenset((
    "Object", "Class", "Module", "Method", "String", "Array", "Hash", "File", "Error", "Exception", "Time", "Date",
    "Proc", "Range", "Set", "Symbol", "Thread", "Data", "Base", "Name", "Value", "Type", "Key", "Text", "Path",
))  # fmt: skip


def or_by_name(engine: Engine, values: Values, name: str, where: Definition) -> Values:
    """Return the values of a variable or a call, with a guess from its name if none of them is known."""
    if is_known(values):
        return values
    return engine.once(_by_name, engine, name, constants.holder_of(where)) or values


def _by_name(engine: Engine, name: str, where: Definition) -> Values:
    words = name.lstrip("@").rstrip("0123456789").split("_")[-_MAX_WORDS:]
    for first in range(len(words)):  # A `new_line_item` is a `LineItem` sooner than an `Item`.
        wanted = camelize("_".join(words[first:]))
        if wanted not in _OF_THE_LIBRARY and (found := _class_called(engine, wanted, where)):
            # The `@output` of an `Output` is what it wraps.
            is_wrapped = name.startswith("@") and first == 0 and wanted == where.scope.name
            return () if is_wrapped else (GUESSED, Instance(found), UNKNOWN)
    return ()


def _class_called(engine: Engine, name: str, where: Definition) -> Definition | None:
    """Return the class that a name means at a place, or else the only one that has it."""
    declared = constants.named(engine, name).declarations
    if not declared:
        return None
    paths = [ancestry.find_constant(engine, name, where)]
    if paths[0] not in declared:
        paths = [str(path) for path, own in declared.items() if not own[0].vertex.is_test]
    found = constants.value_at(engine, paths[0])[:1] if len(paths) == 1 else ()
    classes = (each.of for each in found if isinstance(each, Type) and each.of.scope.kind == CLASS)
    return next((each for each in classes if not each.scope.flags & IS_MODULE), None)
