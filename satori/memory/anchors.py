"""An anchor as a note holds it: `FILE::Qualified.name @CODE.TEXT.TWINS.NAMESAKES`. The fields say what each part is."""

import re

from msgspec import Struct

_PIN = re.compile(r"(.+) @([0-9a-f]{16})\.([0-9a-f]{8})\.(\d{1,9})\.(\d{1,9})(?:\.([0-7][0-9a-f]{15}|f))?")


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

    @property
    def target(self) -> str:
        return symbol_id(self.path, self.qualified)

    def __str__(self) -> str:
        last = f".{self.landmark:016x}" if self.landmark else ".f" * self.is_function
        pin = f" @{self.code}.{self.text:08x}.{self.twins}.{self.namesakes}{last}"
        return self.target + pin * bool(self.code)


def parse_anchor(written: str) -> Anchor:
    pin = _PIN.fullmatch(written)
    path, _, qualified = (pin[1] if pin else written).removeprefix("./").partition("::")
    if not pin:
        return Anchor(path, qualified)
    landmark = 0 if pin[6] in (None, "f") else int(pin[6], 16)
    return Anchor(path, qualified, pin[2], int(pin[3], 16), int(pin[4]), int(pin[5]), landmark, pin[6] == "f")


def symbol_id(path: str, qualified: str) -> str:
    return f"{path}::{qualified}" if qualified else path
