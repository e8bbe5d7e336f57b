"""Edits a JSON or TOML text by key. Each edit is parsed again, and stands only if nothing else has changed."""

from typing import Any

from msgspec import Struct

from satori.install.editing.syntax import Key, Refused, Syntax

MISSING: Any = object()


class Step(Struct, frozen=True):
    """The record of one edit, by which it can be undone. It is stored, so the replaced value must be no secret."""

    key: Key
    value: Any = None  # The value that was set.
    was: str | None = None  # The source of the value that it replaced.
    # These two are what `Syntax.surroundings` gave before the edit. By default only the root stays when it is empty.
    containers: int = 1
    inside: str = ""


class Document:
    def __init__(self, syntax: Syntax, text: str) -> None:
        self.syntax = syntax
        self.text = text
        self.data = syntax.parse(text)

    def get(self, key: Key) -> Any:
        """Return the value, or MISSING. Raise Refused if something else stands in a container's place."""
        value: Any = self.data
        for depth, name in enumerate(key):
            if not isinstance(value, list if isinstance(name, int) else dict):
                wanted = "a list" if isinstance(name, int) else "a table of keys"
                raise Refused(f"has a `{'.'.join(map(str, key[:depth]))}` that is not {wanted}. Correct or remove it")
            value = _items(value).get(name, MISSING)
            if value is MISSING:
                break
        return value

    def set(self, key: Key, value: Any, source: str | None = None) -> Step:
        if self.get(key) is MISSING:
            step = Step(key, value, None, *self.syntax.surroundings(self.text, key))
            self._accept(self.syntax.add(self.text, key, value), key, value)
        else:
            step = Step(key, value, self.syntax.source(self.text, key))
            self._accept(self.syntax.rewrite(self.text, key, source or self.syntax.spell(value)), key, value)
        return step

    def remove(self, key: Key, added: Step | None = None) -> None:
        added = added or Step(key)
        self._accept(self.syntax.remove(self.text, key, added.containers, added.inside), key, MISSING)

    def undo(self, step: Step) -> None:
        """Undo an edit, unless somebody has changed the value since."""
        if self.get(step.key) != step.value:
            return
        if step.was is None:
            self.remove(step.key, step)
        else:
            text = self.syntax.rewrite(self.text, step.key, step.was)
            self._accept(text, step.key, Document(self.syntax, text).get(step.key))

    def _accept(self, text: str, key: Key, value: Any) -> None:
        """Take the new text if it differs from the old one only by `value` at `key`."""
        try:
            data = self.syntax.parse(text)
        except Refused:
            data = None
        if data is None or _pruned(data, key) != _pruned(_with(self.data, key, value), key):
            name = ".".join(map(str, key))
            raise Refused(f"is laid out so that `{name}` cannot be edited alone. Give that a plain table of its own")
        self.text = text
        self.data = data


def _with(data: Any, key: Key, value: Any) -> Any:
    """Return a copy of the data with `value` at `key`. MISSING removes the key."""
    if not key:
        return value
    items = _items(data)
    items[key[0]] = _with(items.get(key[0]), key[1:], value)
    kept = {name: item for name, item in items.items() if item is not MISSING}
    return list(kept.values()) if isinstance(key[0], int) else kept


def _pruned(data: Any, key: Key) -> Any:
    """Leave out the empty containers on the way to `key`, which an edit may add or remove."""
    items = _items(data)
    if len(key) < 2 or key[0] not in items:
        return data
    inner = _pruned(items[key[0]], key[1:])
    return _with(data, key[:1], MISSING if inner in ({}, []) else inner)


def _items(data: Any) -> dict[Any, Any]:
    if isinstance(data, list):
        return dict(enumerate(data))
    return dict(data) if isinstance(data, dict) else {}
