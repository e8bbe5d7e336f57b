"""An anchor as a note holds it: `FILE::Qualified.name @CODE.TEXT.TWINS.NAMESAKES`. The fields say what each part is."""

import re

from msgspec import Struct

from satori.source.ids import IsFile, split_id, symbol_id

_PIN = re.compile(
    r"(.+) @([0-9a-f]{16})\.([0-9a-f]{8})\.(\d{1,9})\.(\d{1,9})(?:\.([0-7][0-9a-f]{15}|f))?(?:-([0-9a-f]{8}))?"
)


class Anchor(Struct, frozen=True):
    path: str
    qualified: str = ""  # Empty for a file.
    code: str = ""  # Blind to formatting. Empty until it is pinned, as in an anchor that a person wrote.
    text: int = 0  # Of its exact text. While that is the same, nothing has to be parsed.
    # A deleted symbol is told from a moved one by whether there are more of these than there were.
    twins: int = 0  # Others with the same name and code.
    namesakes: int = 0  # Other files with the same qualified name; for a file, with the same landmark.
    landmark: int = 0  # For a file: the key of its rarest symbol's name, by which it is found once renamed and edited.
    is_function: bool = False  # Written `.f`. A variable or a class that takes its name is then not it.
    # Of the directives that count for it, written `-DIGEST`. It is empty if there are none, and None in an anchor that
    # does not watch them. A leading zero on `twins` tells those two apart, since a reader of format 1 accepts that.
    directives: str | None = None

    @property
    def target(self) -> str:
        return symbol_id(self.path, self.qualified)

    def __str__(self) -> str:
        last = f".{self.landmark:016x}" if self.landmark else ".f" * self.is_function
        twins = str(self.twins) if self.directives is None else f"0{self.twins}"
        directives = f"-{self.directives}" if self.directives else ""
        pin = f" @{self.code}.{self.text:08x}.{twins}.{self.namesakes}{last}{directives}"
        start = "./" if self.path[:1].isspace() else ""  # A note's values lose the spaces at their start.
        return start + self.target + pin * bool(self.code)


def parse_anchor(written: str, is_file: IsFile | None = None) -> Anchor:
    """Without `is_file`, `target` is right, but where it is split may be a guess."""
    pin = _PIN.fullmatch(written)
    if not pin:
        return Anchor(*split_id(written.removeprefix("./"), is_file))
    path, qualified = _split_pinned(pin[1].removeprefix("./"), is_file, pin[6])
    landmark = 0 if pin[6] in (None, "f") else int(pin[6], 16)
    watches_directives = len(pin[4]) > 1 and pin[4].startswith("0")
    directives = pin[7] or ("" if watches_directives else None)
    counts = int(pin[4]), int(pin[5])
    return Anchor(path, qualified, pin[2], int(pin[3], 16), *counts, landmark, pin[6] == "f", directives)


def _split_pinned(target: str, is_file: IsFile | None, mark: str | None) -> tuple[str, str]:
    """Split it with the help of the pin's last field, which still tells a file from a function once both are gone."""
    if mark not in (None, "f"):  # A landmark.
        return target, ""
    path, qualified = split_id(target, is_file)
    if mark == "f" and not qualified:  # Such as `bin/tool::Parser.go`, whose end only looks like an extension.
        return split_id(target, lambda path: path != target)
    return path, qualified
