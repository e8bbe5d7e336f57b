"""Reads a repository's satori.toml. It chooses what is indexed and nothing else, since a clone is not trusted."""

import difflib
import functools
import os
import re
import tomllib
from collections.abc import Collection
from typing import Any

from msgspec import Struct

from satori import profiles
from satori.core.errors import Invalid
from satori.source.encoding import decode
from satori.source.filetypes import categories, language_named
from satori.source.patterns import Patterns
from satori.source.reading import MAX_FILE_BYTES, read_bytes

FILE_NAME = "satori.toml"
MAX_CONFIG_BYTES = 1_000_000

_DEFAULTS: dict[str, Any] = {"profile": "default", "include": [], "exclude": [], "max_file_bytes": 2_000_000}
_EXPECTED = {str: 'a string, such as "minimal"', list: 'a list of strings, such as ["gen/"]', int: "a whole number"}


class Config(Struct, frozen=True):
    profile: str
    include: Patterns
    exclude: Patterns
    max_file_bytes: int
    languages: dict[str, str]  # By extension, with its dot.

    def language_of(self, name: str) -> str | None:
        """Look a file name up in [languages]. The longest extension wins: `.blade.php` over `.php`."""
        rest = name.lower()
        while "." in rest:
            rest = rest.partition(".")[2]
            if language := self.languages.get(f".{rest}"):
                return language
        return None


def nearest(word: str, choices: Collection[str]) -> str:
    """Return a sentence that suggests the closest choice, or else lists a few."""
    if close := difflib.get_close_matches(word[:100].lower(), {choice.lower() for choice in choices}, 1, 0.5):
        return f"Did you mean `{next(choice for choice in choices if choice.lower() == close[0])}`?"
    return f"Valid: {', '.join(list(choices)[:12])}{', ...' if len(choices) > 12 else ''}."


def default_config() -> Config:
    return _parse(b"")


def load_config(root: str) -> Config:
    path = os.path.join(root, FILE_NAME)
    try:
        return _parse(read_bytes(path, MAX_CONFIG_BYTES + 1, follow_links=True))
    except (FileNotFoundError, NotADirectoryError):
        return default_config()
    except OSError as error:
        raise Invalid(f"{path} cannot be read: {error.strerror or error}. Fix its permissions or remove it.") from None
    except Invalid as error:
        raise Invalid(f"{path}: {error}") from None


@functools.lru_cache(maxsize=32)
def _parse(raw: bytes) -> Config:
    text = decode(raw)
    if text is None or len(raw) > MAX_CONFIG_BYTES:
        raise Invalid(f"not a text file of at most {MAX_CONFIG_BYTES:,} bytes. Rewrite or remove it.")
    try:
        document = tomllib.loads(text.decode())
    except (ValueError, RecursionError) as error:
        raise Invalid(f"not valid TOML: {error}. Fix that, or remove the file to use the defaults.") from None
    _check_tables(document)
    index = _DEFAULTS | document.get("index", {})
    _check_index(index)
    languages = _languages(document.get("languages", {}))
    include = _patterns(index, "include")
    exclude = _patterns(index, "exclude")
    return Config(index["profile"], include, exclude, index["max_file_bytes"], languages)


def _check_tables(document: dict[str, Any]) -> None:
    for key, value in document.items():
        if key in _DEFAULTS:
            raise Invalid(f"`{key}` belongs under [index]. Put that line above it.")
        if key not in ("index", "languages") and not isinstance(value, dict):
            raise Invalid(f"unknown key `{key[:100]}`. {nearest(key, _DEFAULTS)} Keys belong under [index].")
        if key not in ("index", "languages"):
            raise Invalid(f"unknown table `{key[:100]}`. {nearest(key, ('index', 'languages'))}")
        if not isinstance(value, dict):
            raise Invalid(f"`{key}` must be a table. Write it as [{key}].")


def _check_index(index: dict[str, Any]) -> None:
    for key, value in index.items():
        if key not in _DEFAULTS:
            raise Invalid(f"unknown key `index.{key[:100]}`. {nearest(key, _DEFAULTS)}")
        expected = type(_DEFAULTS[key])
        if type(value) is not expected or (expected is list and not all(isinstance(item, str) for item in value)):
            raise Invalid(f"`index.{key}` must be {_EXPECTED[expected]}.")
    profile = index["profile"]
    if profile not in profiles.load("profiles"):
        raise Invalid(f"`index.profile` cannot be {profile[:100]!r}. {nearest(profile, profiles.load('profiles'))}")
    if not 1 <= index["max_file_bytes"] <= MAX_FILE_BYTES:
        raise Invalid(f"`index.max_file_bytes` must be between 1 and {MAX_FILE_BYTES:,}.")


def _patterns(index: dict[str, Any], key: str) -> Patterns:
    patterns = Patterns("/" + line[2:] if line.startswith("./") else line for line in index[key])
    # `gen\api` is a valid pattern, for `genapi`, but nobody means that.
    with_backslash = [pattern.line for pattern in patterns.patterns if re.search(r"\\\w", pattern.text)]
    if bad := patterns.bad_lines or with_backslash:
        line = index[key][bad[0] - 1][:100]
        raise Invalid(
            f"`index.{key}` holds {line!r}, which is no gitignore pattern. Close its `[`, and use `/` in paths."
        )
    return patterns


def _languages(table: dict[str, Any]) -> dict[str, str]:
    languages = {}
    for extension, name in table.items():
        if not isinstance(name, str):
            raise Invalid(f'`languages."{extension[:100]}"` must be the name of a language, such as "php".')
        if (language := language_named(name)) is None:
            raise Invalid(f'`languages."{extension[:100]}"` cannot be {name[:100]!r}. {nearest(name, categories())}')
        languages["." + extension.lower().lstrip("*.")] = language
    return languages
