"""Makes the keys under which references are stored, so that a symbol's users can be found without resolving all."""

import re
from collections.abc import Iterator

from satori.extract.expressions import Await, Either, Expression, First, Guess, Import, Member, last_name

_SUFFIX = re.compile(r"(?:\.d)?\.(?:[cm]?[jt]sx?|vue|svelte|astro)$")


def module_key(path: str) -> str:
    """Return the key of a file's imports: the last part of its path or of a specifier, without the suffix."""
    last = _SUFFIX.sub("", path.partition("?")[0].rstrip("/").rpartition("/")[2])
    return last if last.strip(".") else "."


def default_key(key: str) -> str:
    """Return the key of a module's default export, given the module's. Each importer names that export as it likes."""
    return f"={key}"


def key_of(expression: Expression) -> str:
    """Return the key of a reference to an expression."""
    if type(expression) is str:
        return expression
    if type(expression) is Member:
        if expression.name != "default" or imported_by(expression.owner) is None:
            return expression.name
        expression = expression.owner
    module = imported_by(expression)
    return last_name(expression) if module is None else default_key(module_key(module))


def keys_behind(value: Expression) -> Iterator[str]:
    """Yield the key of each thing that a value may be."""
    if type(value) is Either or type(value) is First:
        for option in value.options:
            yield from keys_behind(option)
    elif type(value) is Guess:
        yield from keys_behind(value.value)
    elif key := key_of(value):
        yield key


def imported_by(expression: Expression) -> str | None:
    """Return the specifier of an import, awaited or not, and None for any other expression."""
    while type(expression) is Await:
        expression = expression.of
    return expression.module if type(expression) is Import else None
