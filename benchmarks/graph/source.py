"""Reads a subject's text, so that the score can allow for tools that put a call or a definition on different lines."""

import re
from pathlib import Path

_CONTINUES = (".", "?.", "!.", "->", ")", "]", "}")


class Source:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._lines: dict[str, list[str]] = {}

    def line(self, file: str, number: int) -> str:
        if file not in self._lines:
            self._lines[file] = (self._root / file).read_bytes().decode(errors="replace").split("\n")
        return "".join(self._lines[file][number - 1 : number])

    def has_word(self, file: str, number: int, word: str) -> bool:
        return re.search(rf"(?<![\w$]){re.escape(word)}(?![\w$])", self.line(file, number)) is not None

    def chain_start(self, file: str, number: int) -> int:
        """Find the first line of the expression that this line carries on, as `.then(…)` does, by the layout alone."""
        if not self._continues(file, number):
            return number
        indent = self._indent(file, number)
        for above in range(number - 1, 0, -1):
            text = self.line(file, above).strip()
            is_code = text and not text.startswith(("//", "#"))
            if is_code and self._indent(file, above) <= indent and not self._continues(file, above):
                return above
        return number

    def _continues(self, file: str, number: int) -> bool:
        above = self.line(file, number - 1).strip()
        after_dot = above.endswith(".") and not above.startswith(("//", "#", "*"))
        return after_dot or self.line(file, number).lstrip().startswith(_CONTINUES)

    def _indent(self, file: str, number: int) -> int:
        line = self.line(file, number)
        return len(line) - len(line.lstrip())
