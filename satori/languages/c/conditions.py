"""Guesses which branches of `#if` an ordinary build takes: GCC on Linux, features present, no debugging.

No build is known, so every branch is read. The odds only choose among several definitions of one name.
"""

import operator
import re

from satori.extract.uses import END
from satori.languages.c.terms import CERTAIN, Branch

MAX_CONDITION = 200  # Tokens.

_TOKEN = re.compile(rb"\w++|&&|\|\||[<>=!]=|[<>!()]")
# Odds are fractions of one here. A branch stores them as parts of CERTAIN.
_ALMOST_SURE = 0.98
_ALMOST_NEVER = 0.02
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
        (rb"_*(GNUC|linux|unix|x86_64|STDC|GLIBC|has_|KERNEL|POSIX|GNU_SOURCE|LP64)|.*LINUX", _ALMOST_SURE),
        (rb"static_assert$|(O|SO|SOCK|AF|IP|IPV6|TCP|MSG|MAP|F|CLOCK|AI|EAI)_|(SIG|E)[A-Z]{2,11}$|\w+_MAX$", 0.7),
        (rb"_|.*(WIN32|WIN64|WINDOWS|MSVC|MSDOS|APPLE|DARWIN|ANDROID|SOLARIS|BSD)", _ALMOST_NEVER),
        (rb"NDEBUG", 0.6),
        (rb".*(DEBUG|TEST|TRACE|DISABLE|SANITIZE|FUZZ)|(.*_)?NO_", 0.08),
        (rb"(.*_)?HA(VE|S)_", 0.8),
        (rb"CONFIG_", 0.6),
    )
]


class Conditions:
    """Works out the odds of each branch from a file's directives, in their order. The first is the whole file."""

    def __init__(self, is_cpp: bool) -> None:
        self.branches = [Branch(0, END, CERTAIN, -1)]
        self.odds = CERTAIN  # Of the branch that is open.
        self._open: list[tuple[int, float]] = []  # A branch, and the odds that are left for those after it.
        self._defined: dict[bytes, float] = {b"__cplusplus": _ALMOST_SURE if is_cpp else 0.1}
        self._values: dict[bytes, tuple[int, bytes]] = {}  # For each macro, the odds and the likeliest value.

    @property
    def _current(self) -> int:
        return self._open[-1][0] if self._open else 0

    def define(self, name: bytes, body: bytes) -> None:
        if len(body) < MAX_CONDITION and self.odds > self._values.get(name, (0, b""))[0]:
            self._values[name] = self.odds, self._value(body.strip(b" \t\r\n\\()"))
        if name in self._defined or self.odds > CERTAIN * _UNKNOWN_FLAG:
            self._defined[name] = min(_ALMOST_SURE, self._defined.get(name, 0) + self.odds / CERTAIN)

    def read(self, word: bytes, condition: bytes, at: int, default: bytes | None) -> None:
        """Open or close a branch. `default` is the value that the next line gives to the macro that is tested."""
        left = 1.0
        if not word.startswith(b"if"):
            if not self._open:
                return
            closed, left = self._open.pop()
            self.branches[closed].end = at
            self.odds = self.branches[self._current].odds
        if word == b"endif":
            return
        tokens = _TOKEN.findall(condition)[:MAX_CONDITION]
        if word.endswith(b"def"):
            tokens = [b"!", b"defined", *tokens] if word.endswith(b"ndef") else [b"defined", *tokens]
        holds = 1 if word == b"else" else self._either(tokens[::-1])
        if default is not None and tokens[:2] == [b"!", b"defined"] and len(tokens) <= 5:
            holds = 1 if default in (b"", b"1") else min(holds, _FALLBACK) or _FALLBACK
        share = self.odds * left * holds
        self.odds = max(1, round(share)) if share else 0
        self.branches.append(Branch(at, END, self.odds, self._current))
        self._open.append((len(self.branches) - 1, left * (1 - holds)))

    def _either(self, tokens: list[bytes]) -> float:
        """Return the odds of a condition. Its tokens are reversed, and are taken up to a closing parenthesis."""
        earlier = 0.0  # The best odds of the alternatives before the last `||`.
        odds = self._operand(tokens)
        while tokens and (token := tokens.pop()) != b")":
            if token == b"||":
                earlier = max(earlier, odds)
                odds = self._operand(tokens)
            elif token == b"&&":
                odds = min(odds, self._operand(tokens))
            elif token == b"(":  # A macro's arguments.
                self._either(tokens)
        return max(earlier, odds)

    def _operand(self, tokens: list[bytes]) -> float:
        token = tokens.pop() if tokens else b""
        if token == b"defined":
            if tokens[-1:] == [b"("]:
                name = tokens[-2:][:1]
                del tokens[-3:]
            else:
                name = tokens[-1:]
                del tokens[-1:]
            return self._flag(b"".join(name))
        if token == b"!":
            return 1 - self._operand(tokens)
        value = self._value(token)
        odds = self._either(tokens) if token == b"(" else self._flag(value if value.isdigit() else token)
        if len(tokens) < 2 or (compare := _COMPARISONS.get(tokens[-1])) is None:
            return min(_ALMOST_SURE, max(_ALMOST_NEVER, odds)) if value != token else odds
        other = self._value(tokens[-2])
        if value.isdigit() and other.isdigit():
            return _ALMOST_SURE if compare(int(value[:20]), int(other[:20])) else _ALMOST_NEVER
        # What is compared is seldom undefined: it is taken to be a recent version, and to equal nothing in particular.
        is_large = odds >= _UNKNOWN_FLAG
        if compare(2 if is_large else 0, 1):
            return 1 - _UNKNOWN_FLAG
        return _UNKNOWN_FLAG if is_large else odds

    def _value(self, name: bytes) -> bytes:
        return self._values.get(name, (0, name))[1]

    def _flag(self, name: bytes) -> float:
        """Return the odds that a macro is defined. Unless the file defines it, they are guessed from its name."""
        guess = next((odds for pattern, odds in _FLAGS if pattern.match(name[:80])), _UNKNOWN_FLAG)
        return self._defined.get(name, guess)
