"""Makes a repository with a long history, in which each commit edits one function."""

import itertools
import random
import string
import subprocess
from collections.abc import Iterator
from pathlib import Path

FILES = 1000
FUNCTIONS = 10  # In each file.
_FOLDERS = 40
_WORDS = 20_000
_SUBJECT_WORDS, _BODY_WORDS = 7, 40
_FIRST_SECOND = 1_400_000_000
_SECONDS_APART = 3600


def vocabulary() -> list[str]:
    """Return made-up words, the commonest first."""
    chance = random.Random(0)
    return ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(4, 9))) for _ in range(_WORDS)]


def path_of(file: int) -> str:
    return f"package{file % _FOLDERS}/module{file}.py"


def make_repository(root: Path, commits: int) -> None:
    """Make a repository with this many commits. Like a new clone, it has no commit graph."""
    subprocess.run(["git", "init", "-q", "--initial-branch=main", root], check=True)
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=root, stdin=subprocess.PIPE, text=True) as importer:
        assert importer.stdin
        importer.stdin.writelines(_stream(commits))
    if importer.returncode:
        raise RuntimeError("git fast-import failed")
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=root, check=True)


def _stream(commits: int) -> Iterator[str]:
    chance = random.Random(1)
    words = vocabulary()
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))  # Zipf's law.
    values = [[0] * FUNCTIONS for _ in range(FILES)]
    for number in range(commits):
        said = chance.choices(words, cum_weights=weights, k=_SUBJECT_WORDS + _BODY_WORDS)
        message = f"{' '.join(said[:_SUBJECT_WORDS])}\n\n{' '.join(said[_SUBJECT_WORDS:])}\n"
        second = _FIRST_SECOND + number * _SECONDS_APART
        yield f"commit refs/heads/main\ncommitter A <a@example.invalid> {second} +0000\n{_data(message)}"
        edited = chance.randrange(FILES)
        values[edited][chance.randrange(FUNCTIONS)] = number
        for file in [edited] if number else range(FILES):
            text = "".join(_function(f"step_{file}_{at}", value) for at, value in enumerate(values[file]))
            yield f"M 100644 inline {path_of(file)}\n{_data(text)}"


def _function(name: str, value: int) -> str:
    return f"def {name}(order):\n    items = load(order, {name!r})\n    items.add({value})\n    return items\n\n\n"


def _data(text: str) -> str:
    return f"data {len(text)}\n{text}\n"
