"""Tells a file's language and category from its own path and text."""

import functools
import re

from satori import profiles

OTHER = "other"  # The language and category of text that nothing claims.
NAMES_REMEMBERED = 4096  # Most of a tree's entries repeat a name, so verdicts on a name alone are cached.

# Stored as positions in this tuple: append only.
ROLES = ("source", "config", "docs", "test", "example", "generated")
FAVOURED_ROLES = (ROLES.index("source"), ROLES.index("config"))  # What the `runtime` scope ranks first.

_INTERPRETER = re.compile(rb"#! ?(?:\S*/env +(?:-\S+ +)*|\S*/)([a-z]+)")


@functools.cache
def categories() -> dict[str, str]:
    """Return the category of each language."""
    table = profiles.load("languages")
    return {language: category for category, languages in table.items() for language in languages} | {OTHER: OTHER}


@functools.cache
def _claims() -> dict[str, str]:
    """Return the language of each extension, file name and interpreter."""
    table = profiles.load("languages")
    return {claim: name for group in table.values() for name, claims in group.items() for claim in claims.split()}


def suffix_of(name: str) -> str:
    _, dot, extension = name.rpartition("/")[2].rpartition(".")
    return dot + extension.lower() if dot else ""


@functools.lru_cache(NAMES_REMEMBERED)
def language_of(name: str) -> str:
    claims = _claims()
    name = name.lower()
    stem = name[: name.find(".", 1)] if "." in name[1:] else ""
    return claims.get(name) or claims.get(suffix_of(name)) or claims.get(f"{stem}.*", OTHER)


def language_of_script(first_bytes: bytes) -> str:
    interpreter = _INTERPRETER.match(first_bytes)
    return _claims().get(f"#!{interpreter[1].decode()}", OTHER) if interpreter else OTHER


def language_named(name: str) -> str | None:
    """Find a language by its name or by one of its extensions."""
    name = name.lower().removeprefix(".")
    name = {"c#": "csharp", "golang": "go", "shell": "bash"}.get(name, name)
    return name if name in categories() else _claims().get(f".{name}")


def stem_of(path: str) -> str:
    """Return what people call a file: its name without the extension, or its folder's if the name says nothing."""
    folder, _, name = path.rpartition("/")
    stem = name.rpartition(".")[0] or name
    return folder.rpartition("/")[2] if folder and stem in ("__init__", "index", "mod") else stem
