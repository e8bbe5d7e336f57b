"""Draws queries from config keys, as the parser of each format reads them."""

import configparser
import json
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from random import Random

import yaml

from benchmarks.exact.case import Case, Repository
from benchmarks.quality import Span


def _ini(text: str) -> object:
    parser = configparser.RawConfigParser()
    parser.optionxform = str  # type: ignore[assignment]
    parser.read_string(text)
    return {section: dict(parser[section]) for section in parser.sections()}


_PARSERS: dict[str, Callable[[str], object]] = {"json": json.loads, "toml": tomllib.loads, "ini": _ini, "cfg": _ini}
_PARSERS |= dict.fromkeys(("yml", "yaml"), lambda text: list(yaml.load_all(text, yaml.BaseLoader)))


def config_keys(repository: Repository, random: Random) -> Iterator[Case]:
    """Yield queries for nested keys, written with dots.

    The parsers give no lines, so any line of the file that has the key's last part is right.
    """
    holders: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for file in repository.files:
        if (parse := _PARSERS.get(file.rpartition(".")[2])) and repository.is_indexed(file):
            with suppress(ValueError, yaml.YAMLError, configparser.Error):
                for key in _keys(parse(repository.text(file)), ()):
                    holders[key].add(file)
    keys = sorted(key for key in holders if len(key) > 1 and all(len(part.split()) == 1 for part in key))
    for key in random.sample(keys, len(keys)):
        right: list[Span] = []
        for file in holders[key]:
            right += [(file, at, at) for at, line in enumerate(repository.text(file).split("\n"), 1) if key[-1] in line]
        yield Case(".".join(key), right)


def _keys(value: object, outer: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    if isinstance(value, list):
        for item in value:
            yield from _keys(item, outer)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield (*outer, key)
            yield from _keys(item, (*outer, key))
