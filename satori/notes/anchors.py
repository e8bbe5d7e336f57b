"""Parses and spells an anchor as a note holds it: `FILE::Qualified.name @CODE.TEXT.TWINS.NAMESAKES`."""

import re
from enum import IntEnum

from msgspec import Struct

from satori.core.ids import SymbolId
from satori.source.ids import IsFile, split_id

_PIN = re.compile(
    r"(.+) @([0-9a-f]{16})\.([0-9a-f]{8})\.(\d{1,9})\.(\d{1,9})"
    r"(?:\.([0-7][0-9a-f]{15}|f))?(?:-([0-9a-f]{8}))?"
)


class LookAlikes(IntEnum):
    """Whether other code differed only in name when an anchor was pinned.

    It is written as that many zeros before `namesakes`, which readers of formats 1 and 2 accept.
    """

    UNCOUNTED = 0
    NONE = 1
    SOME = 2


class Anchor(Struct, frozen=True):
    """Ties a note to a symbol or a file. A pinned anchor also records what the code was, so a change is noticed."""

    path: str
    qualified: str = ""  # Empty for a file.
    code: str = ""  # A digest that ignores formatting. Empty until it is pinned, as in an anchor that a person wrote.
    text: int = 0  # A digest of its exact text. While that is the same, nothing has to be parsed.
    # A deleted symbol is told from a moved one by whether there are more of these than there were.
    twins: int = 0  # Others with the same name and code.
    namesakes: int = 0  # Other files with the same qualified name; for a file, with the same landmark.
    landmark: int = 0  # For a file: the key of its rarest symbol's name, by which it is found once renamed and edited.
    is_function: bool = False  # Written `.f`. A variable or a class that takes its name is then not it.
    # A digest of its directives, written `-DIGEST`. It is empty if there are none, and None in an anchor that does not
    # watch them. A leading zero on `twins` tells those two apart, since a reader of format 1 accepts that.
    directives: str | None = None
    look_alikes: LookAlikes = LookAlikes.UNCOUNTED

    @property
    def target(self) -> str:
        return str(SymbolId(self.path, self.qualified))

    def __str__(self) -> str:
        start = "./" if self.path[:1].isspace() else ""  # A note's values lose the spaces at their start.
        if not self.code:
            return start + self.target
        twins = str(self.twins) if self.directives is None else f"0{self.twins}"
        pin = f"{self.code}.{self.text:08x}.{twins}.{'0' * self.look_alikes}{self.namesakes}"
        if self.landmark:
            pin += f".{self.landmark:016x}"
        elif self.is_function:
            pin += ".f"
        if self.directives:
            pin += f"-{self.directives}"
        return f"{start}{self.target} @{pin}"


def parse_anchor(written: str, is_file: IsFile | None = None) -> Anchor:
    """Parse an anchor. Without `is_file`, its `target` is right, but where the path ends may be a guess."""
    pin = _PIN.fullmatch(written)
    if not pin:
        return Anchor(*split_id(written.removeprefix("./"), is_file))
    target, code, text, twins, namesakes, mark, directives = pin.groups()
    path, qualified = _split_pinned(target.removeprefix("./"), is_file, mark)
    landmark = 0 if mark in (None, "f") else int(mark, 16)
    if directives is None and len(twins) > 1 and twins.startswith("0"):
        directives = ""
    look_alikes = LookAlikes(min(len(namesakes) - len(str(int(namesakes))), LookAlikes.SOME))
    counts = int(twins), int(namesakes)
    return Anchor(path, qualified, code, int(text, 16), *counts, landmark, mark == "f", directives, look_alikes)


def _split_pinned(target: str, is_file: IsFile | None, mark: str | None) -> tuple[str, str]:
    """Split a target with the help of the pin's mark, which tells a file from a function even once both are gone."""
    if mark not in (None, "f"):  # A landmark.
        return target, ""
    path, qualified = split_id(target, is_file)
    if mark == "f" and not qualified:  # Such as `bin/tool::Parser.go`, whose end only looks like an extension.
        return split_id(target, lambda path: path != target)
    return path, qualified
