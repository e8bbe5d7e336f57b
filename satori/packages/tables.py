"""Reads TOML files, any of whose values may have the wrong type. One that is broken counts as empty."""

from satori.languages.rust.cargo import Table, parse_toml
from satori.packages.reads import Reads


def toml_at(reads: Reads, path: str) -> Table:
    try:
        return parse_toml(reads.text(path).encode())
    except (ValueError, RecursionError):
        return {}


def texts_at(table: Table, key: str) -> list[str]:
    listed = table.get(key)
    return [each for each in listed if isinstance(each, str)] if isinstance(listed, list) else []
