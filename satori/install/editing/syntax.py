"""Defines the interface that the editors of JSON and TOML share."""

from typing import Any, Protocol

from satori.core.errors import Invalid

Key = tuple[str | int, ...]


class Refused(Invalid):
    """A file cannot be edited safely. The message follows the file's name, and never quotes its content."""


class Syntax(Protocol):
    """A format's edits of text. Every method but `parse` expects a text that parses."""

    def parse(self, text: str) -> dict[str, Any]: ...

    def source(self, text: str, key: Key) -> str:
        """Return a value as it is written."""

    def rewrite(self, text: str, key: Key, source: str) -> str: ...

    def spell(self, value: Any) -> str: ...

    def add(self, text: str, key: Key, value: Any) -> str:
        """Add a key, and the containers that it lacks."""

    def surroundings(self, text: str, key: Key) -> tuple[int, str]:
        """Count the containers on the way to `key`, the root included. If the last is empty, return its blanks too."""

    def remove(self, text: str, key: Key, containers: int, inside: str) -> str:
        """Undo `add`, given what `surroundings` returned before it."""
