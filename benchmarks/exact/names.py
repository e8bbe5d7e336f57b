"""Draws queries from identifiers, qualified names and paths."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from random import Random

from benchmarks.exact.case import FOREIGN_ROOTS, Case, Repository, whole
from benchmarks.exact.tags import Tag

_JOINS = {"C++": "::", "Rust": "::", "PHP": "::", "Ruby": "#"}  # Of a type and its member, unless it is a dot.


def identifiers(repository: Repository, tags: list[Tag], random: Random) -> Iterator[Case]:
    places = defaultdict(list)
    for tag in tags:
        places[tag.name].append(tag.span)
    for tag in random.sample(tags, len(tags)):
        if tag.is_asked and repository.is_indexed(tag.file):
            yield Case(tag.name, places[tag.name])


def qualified_names(repository: Repository, tags: list[Tag], random: Random) -> Iterator[Case]:
    places = defaultdict(list)
    for tag in tags:
        places[_qualified(tag)].append(tag.span)
    for tag in random.sample(tags, len(tags)):
        if tag.is_asked and (name := _qualified(tag)) and repository.is_indexed(tag.file):
            yield Case(name, places[name])


def _qualified(tag: Tag) -> str:
    if tag.holder:
        return f"{tag.holder}{_JOINS.get(tag.language, '.')}{tag.name}"
    module = tag.file.rpartition(".")[0].removeprefix("src/").removesuffix("/__init__").removesuffix("/mod").split("/")
    if tag.is_top_level and tag.language in ("Python", "Rust") and all(map(str.isidentifier, module)):
        return _JOINS.get(tag.language, ".").join((*module, tag.name))
    return ""


def paths(repository: Repository, random: Random) -> Iterator[Case]:
    """Yield queries for files that are not empty.

    A query is the path from the root, the path on another machine, or the shortest ending that no other file has.
    """
    endings = {file: [file.split("/", at)[-1] for at in range(file.count("/") + 1)] for file in repository.files}
    counts = Counter(ending for each in endings.values() for ending in each)
    for file in random.sample(repository.files, len(repository.files)):
        if repository.is_indexed(file) and repository.text(file):
            shortest = min((ending for ending in endings[file] if counts[ending] == 1), key=len, default=file)
            yield Case(random.choice((file, f"{random.choice(FOREIGN_ROOTS)}/{file}", shortest)), [whole(file)])
