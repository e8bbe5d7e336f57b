# mypy: ignore-errors
"""Guesses which branches of `#if` an ordinary build takes: GCC on Linux, features present, no debugging.

No build is known, so every branch is read. The odds only choose among several definitions of one name.
"""

import operator
import re

from msgspec import Struct

from satori.legacy.uses import END

CERTAIN = 1000
EVEN = CERTAIN // 2
RARE = CERTAIN // 10  # The odds of code that an ordinary build leaves out.
MAX_CONDITION = 200  # Tokens.

_TOKEN = re.compile(rb"\w++|&&|\|\||[<>=!]=|[<>!()]")
_UNKNOWN_FLAG = 0.3
_FALLBACK = 0.45  # Of `#ifndef X`, `#define X ...`: it gives way to any likely definition.
_COMPARISONS = {
    b"==": operator.eq,
    b"!=": operator.ne,
    b"<": operator.lt,
    b"<=": operator.le,
    b">": operator.gt,
    b">=": operator.ge,
}
_FLAGS = [
    (re.compile(pattern), odds)
    for pattern, odds in (
        (rb"0$|false$", 0),
        (rb"\d|true$", 1),
        (rb"_*(GNUC|linux|unix|x86_64|STDC|GLIBC|has_|KERNEL|POSIX|GNU_SOURCE|LP64)|.*LINUX", 0.98),
        (rb"static_assert$|(O|SO|SOCK|AF|IP|IPV6|TCP|MSG|MAP|F|CLOCK|AI|EAI)_|(SIG|E)[A-Z]{2,11}$|\w+_MAX$", 0.7),
        (rb"_|.*(WIN32|WIN64|WINDOWS|MSVC|MSDOS|APPLE|DARWIN|ANDROID|SOLARIS|BSD)", 0.02),
        (rb"NDEBUG", 0.6),
        (rb".*(DEBUG|TEST|TRACE|DISABLE|SANITIZE|FUZZ)|(.*_)?NO_", 0.08),
        (rb"(.*_)?HA(VE|S)_", 0.8),
        (rb"CONFIG_", 0.6),
    )
]


class Branch(Struct, array_like=True, gc=False):
    start: int
    end: int
    odds: int  # That it is compiled, out of CERTAIN.
    outer: int  # The position of the branch around it.


class Conditions:
    """Is told a file's directives in order. The first branch is the whole file."""

    def __init__(self, is_cpp: bool) -> None:
        self.branches = [Branch(0, END, CERTAIN, -1)]
        self._open: list[tuple[int, float]] = []  # A branch, and the odds that are left for those after it.
        self._defined: dict[bytes, float] = {b"__cplusplus": 0.98 if is_cpp else 0.1}
        self._values: dict[bytes, tuple[int, bytes]] = {}  # The likeliest of each macro, after its odds.

    @property
    def odds(self) -> int:
        return self.branches[self._current].odds

    @property
    def _current(self) -> int:
        return self._open[-1][0] if self._open else 0

    def define(self, name: bytes, body: bytes) -> None:
        if len(body) < MAX_CONDITION and self.odds > self._values.get(name, (0, b""))[0]:
            self._values[name] = self.odds, self._value(body.strip(b" \t\r\n\\()"))
        if name in self._defined or self.odds > CERTAIN * _UNKNOWN_FLAG:
            self._defined[name] = min(0.98, self._defined.get(name, 0) + self.odds / CERTAIN)

    def read(self, word: bytes, condition: bytes, at: int, default: bytes | None) -> None:
        """`default` is the value that the next line gives to the macro which this one tests."""
        left = 1.0
        if not word.startswith(b"if"):
            if not self._open:
                return
            closed, left = self._open.pop()
            self.branches[closed].end = at
        if word == b"endif":
            return
        tokens = _TOKEN.findall(condition)[:MAX_CONDITION]
        if word.endswith(b"def"):
            tokens = [b"!"] * word.endswith(b"ndef") + [b"defined", *tokens]
        holds = 1 if word == b"else" else self._either(tokens[::-1])
        if default is not None and tokens[:2] == [b"!", b"defined"] and len(tokens) <= 5:
            holds = 1 if default in (b"", b"1") else min(holds, _FALLBACK) or _FALLBACK
        share = self.odds * left * holds
        self.branches.append(Branch(at, END, max(1, round(share)) if share else 0, self._current))
        self._open.append((len(self.branches) - 1, left * (1 - holds)))

    def _either(self, tokens: list[bytes]) -> float:
        """Takes tokens from the end, up to a closing parenthesis."""
        earlier, odds = 0.0, self._operand(tokens)
        while tokens and (token := tokens.pop()) != b")":
            if token == b"||":
                earlier, odds = max(earlier, odds), self._operand(tokens)
            elif token == b"&&":
                odds = min(odds, self._operand(tokens))
            elif token == b"(":  # A macro's arguments.
                self._either(tokens)
        return max(earlier, odds)

    def _operand(self, tokens: list[bytes]) -> float:
        token = tokens.pop() if tokens else b""
        if token == b"defined":
            is_bracketed = tokens[-1:] == [b"("]
            name = tokens[-1 - is_bracketed :][:1]
            del tokens[-1 - 2 * is_bracketed :]
            return self._flag(b"".join(name))
        if token == b"!":
            return 1 - self._operand(tokens)
        value = self._value(token)
        odds = self._either(tokens) if token == b"(" else self._flag(value if value.isdigit() else token)
        if len(tokens) < 2 or (compare := _COMPARISONS.get(tokens[-1])) is None:
            return min(0.98, max(0.02, odds)) if value != token else odds
        other = self._value(tokens[-2])
        if value.isdigit() and other.isdigit():
            return 0.98 if compare(int(value[:20]), int(other[:20])) else 0.02
        # What is compared is seldom undefined: it is taken to be a recent version, and to equal nothing in particular.
        is_large = odds >= _UNKNOWN_FLAG
        return 1 - _UNKNOWN_FLAG if compare(2 * is_large, 1) else min(_UNKNOWN_FLAG, 1 if is_large else odds)

    def _value(self, name: bytes) -> bytes:
        return self._values.get(name, (0, name))[1]

    def _flag(self, name: bytes) -> float:
        guess = next((odds for pattern, odds in _FLAGS if pattern.match(name[:80])), _UNKNOWN_FLAG)
        return self._defined.get(name, guess)
