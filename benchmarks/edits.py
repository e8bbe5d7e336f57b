"""Makes seeded edits to real files, each with a query whose answer tells whether the edit was seen."""

import json
import random
import re
import string
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.client import Json

KINDS = ("add", "body edit", "signature edit", "rename", "file rename", "file delete", "file add", "delete")
_WORD_LETTERS = 12  # No real text has such a word by chance.


class Language(NamedTuple):
    gap: re.Pattern[bytes]  # Ends between two top-level definitions.
    function: str


LANGUAGES = {
    ".py": Language(re.compile(rb"\n\n\n(?=def |class )"), "def {name}({parameter}):\n    return {value}\n\n\n"),
    ".c": Language(re.compile(rb"\n}\n\n"), "int {name}(int {parameter})\n{{\n\treturn {value};\n}}\n\n"),
}


class Edit(NamedTuple):
    kind: str
    save: Callable[[], object]
    query: str
    marker: str  # Text that an answer has only after the edit; for a removal, only before it.
    removal: bool = False
    needs_body: bool = False

    def is_in(self, answer: str) -> bool:
        return (self.marker in answer) != self.removal

    def is_in_results(self, reply: Json) -> bool:
        """Say whether the results show the edit. The rest of a reply is ignored, since it may repeat the query."""
        return self.is_in(json.dumps(reply.get("results", [])))


def pick_files(root: Path, suffix: str, count: int, seed: int, admits: Callable[[Path], bool]) -> list[Path]:
    """Pick up to `count` files of all sizes, and return their paths from the root.

    The files are split by size into `count` equally full bands, and one is drawn from each.
    """
    chance = random.Random(seed)
    by_size = sorted((path.stat().st_size, path) for path in root.rglob(f"*{suffix}") if _is_plain(path))
    usable = [path for _, path in by_size if LANGUAGES[suffix].gap.search(path.read_bytes())]
    picked = []
    for number in range(count):
        band = usable[len(usable) * number // count : len(usable) * (number + 1) // count]
        if file := next(filter(admits, chance.sample(band, len(band))), None):
            picked.append(file.relative_to(root))
    if not picked:
        raise RuntimeError(f"{root.name} has no indexed {suffix} file with two definitions to put a third between")
    return chance.sample(picked, len(picked))


def _is_plain(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def cycle(path: Path, chance: random.Random) -> Iterator[Edit]:
    """Yield one edit of each of KINDS, which add, change and remove a function.

    Saved in order, they leave the file as it began.
    """
    language = LANGUAGES[path.suffix]
    original = path.read_bytes()
    at = chance.choice([gap.end() for gap in language.gap.finditer(original)])

    def word() -> str:
        return "".join(chance.choices(string.ascii_lowercase, k=_WORD_LETTERS))

    def saving(text: str) -> Callable[[], object]:
        return partial(chance.choice((Path.write_bytes, _replace)), path, original[:at] + text.encode() + original[at:])

    def function() -> Callable[[], object]:
        return saving(language.function.format(name=name, parameter=parameter, value=value))

    name = word()
    parameter = word()
    value = word()
    yield Edit("add", function(), name, name)
    value = word()
    yield Edit("body edit", function(), f"{name} {value}", f"return {value}", needs_body=True)
    parameter = word()
    yield Edit("signature edit", function(), name, parameter)
    name = word()
    yield Edit("rename", function(), name, name)
    moved = path.with_stem(f"{path.stem}_{word()}")
    yield Edit("file rename", partial(path.rename, moved), name, moved.name)
    yield Edit("file delete", moved.unlink, name, name, removal=True)
    name = word()
    yield Edit("file add", function(), name, name)
    yield Edit("delete", saving(""), name, name, removal=True)


def _replace(path: Path, content: bytes) -> None:
    """Save as many editors do: write another file, and rename it over this one."""
    draft = path.with_name(f"{path.name}~")
    draft.write_bytes(content)
    draft.replace(path)
