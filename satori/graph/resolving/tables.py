"""Reads the values of a parsed build file. One of another type than was expected counts as empty."""

from typing import Any

Table = dict[str, Any]


def table_at(table: Table, key: str) -> Table:
    found = table.get(key)
    return found if isinstance(found, dict) else {}


def text_at(table: Table, key: str) -> str:
    found = table.get(key)
    return found if isinstance(found, str) else ""
