"""Evaluates MSBuild's conditions. The answer is None where only a build would know it."""

import operator
import re
from collections.abc import Callable, Iterator

from satori.languages.csharp.builds.paths import UNKNOWN, full_path, in_repository
from satori.languages.csharp.builds.properties import Properties, closing

_WORD = re.compile(r"[=!<>]=|[\w.]++|\S")
_NUMBER = re.compile(r"v?(\d{1,9}(?:\.\d{1,9})*+)")
_TRUTH = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def holds(condition: str, properties: Properties) -> bool | None:
    if not condition.strip():
        return True
    parser = _Parser(condition, properties)
    found = parser.any_of()
    return None if parser.words else found


def both(one: bool | None, other: bool | None) -> bool | None:
    return False if False in (one, other) else one and other


def negated(value: bool | None) -> bool | None:
    return None if value is None else not value


class _Parser:
    def __init__(self, condition: str, properties: Properties) -> None:
        self.properties = properties
        self.words = list(_words(condition))[::-1]

    def any_of(self) -> bool | None:
        found = self._all_of()
        while self._takes("or"):
            found = negated(both(negated(found), negated(self._all_of())))
        return found

    def _all_of(self) -> bool | None:
        found = self._term()
        while self._takes("and"):
            found = both(found, self._term())
        return found

    def _term(self) -> bool | None:
        if self._takes("!"):
            return negated(self._term())
        if self._takes("("):
            found = self.any_of()
            return found if self._takes(")") else None
        left = self._operand()
        if self._takes("("):
            argument = self._operand()
            return self._function(left.lower(), argument) if self._takes(")") else None
        if self.words and self.words[-1] in ("==", "!=", *_ORDERS):
            return _compared(left, self.words.pop(), self._operand())
        return _TRUTH.get(left.lower())

    def _function(self, name: str, argument: str) -> bool | None:
        if UNKNOWN in argument:
            return None
        if name == "hastrailingslash":
            return argument.endswith(("/", "\\"))
        if name != "exists":
            return None
        path = in_repository(full_path(self.properties.folder, argument.strip()))
        return bool(argument.strip()) and path is not None and self.properties.exists(path)

    def _operand(self) -> str:
        written = self.words.pop() if self.words else UNKNOWN
        if "@(" in written or "%(" in written:
            return UNKNOWN
        return self.properties.expand(written[1:-1] if written.startswith("'") else written)

    def _takes(self, word: str) -> bool:
        is_next = bool(self.words) and self.words[-1].lower() == word
        if is_next:
            self.words.pop()
        return is_next


def _words(condition: str) -> Iterator[str]:
    at = 0
    while word := _WORD.search(condition, at):
        start, at = word.span()
        if word[0] == "'" or condition[start : start + 2] in ("$(", "@(", "%("):
            at = closing(condition, start if word[0] == "'" else at) + 1
        yield condition[start:at]


def _compared(left: str, sign: str, right: str) -> bool | None:
    if UNKNOWN in left + right:
        return None
    if sign in _ORDERS:
        numbers = [_NUMBER.fullmatch(each) for each in (left, right)]
        parts = [[int(part) for part in f"{each[1]}.0.0.0".split(".")[:4]] for each in numbers if each]
        order: Callable[[list[int], list[int]], bool] = _ORDERS[sign]
        return order(*parts) if len(parts) == 2 else None
    is_equal = _TRUTH.get(left.lower(), left.lower()) == _TRUTH.get(right.lower(), right.lower())
    return is_equal == (sign == "==")
