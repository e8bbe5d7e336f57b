"""What the editors of JSON and TOML have in common."""

from typing import Any, Protocol

from satori.core.errors import Invalid

Key = tuple[str | int, ...]


class Refused(Invalid):
    """A file that is left as it is. The message follows the file's name, and never quotes its content."""


class Syntax(Protocol):
    """All but `parse` take a text that parses."""

    def parse(self, text: str) -> dict[str, Any]: ...

    def source(self, text: str, key: Key) -> str:
        """A value as it is written."""

    def rewrite(self, text: str, key: Key, source: str) -> str: ...

    def spell(self, value: Any) -> str: ...

    def add(self, text: str, key: Key, value: Any) -> str:
        """Also adds the containers that are missing."""

    def hollow(self, text: str, key: Key) -> tuple[int, str]:
        """How many containers on the way to `key` exist, the root included, and the last one's inside if blank."""

    def remove(self, text: str, key: Key, containers: int, inside: str) -> str:
        """Undoes `add`, given what `hollow` said before it."""
