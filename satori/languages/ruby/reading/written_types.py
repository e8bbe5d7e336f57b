"""Reads the types that YARD's tags or a Sorbet signature give a method."""

import re

from satori.extract.expressions import Builtin, Expression, Guess, InstanceOf
from satori.languages.ruby.reading.place import either
from satori.languages.ruby.terms import ARRAY, constant_written

RESULT = ""  # The key of the result's type, among those of the parameters.

_MAX_LINES = 80
_MAX_SIGNATURE_LINES = 24
_TAG = re.compile(r"#\s*@(?:return|param\s+(\w+))\s+\[([^]\n]+)]|#\s*@param\s+\[([^]\n]+)]\s+(\w+)")
_SORBET_TYPE = r"((?:T\.nilable\(|T::Array\[)*[\w:]+)[]),\s]"
_SIGNATURE = re.compile(rf"returns\(\s*{_SORBET_TYPE}|(\w+):\s+{_SORBET_TYPE}")
_COLLECTION = re.compile(r"(?:Array<|T::Array\[)([\w:]+)>?")


def types_above(source: bytes, start: int) -> dict[str, Expression]:
    """Return a value of each type that is written above the definition that starts at an offset."""
    end = source.rfind(b"\n", 0, start)
    lines: list[str] = []
    while end > 0 and len(lines) < _MAX_LINES:
        line_start = source.rfind(b"\n", 0, end)
        line = source[line_start + 1 : end].strip().decode(errors="replace")
        if not line or line.startswith("def ") or (lines and lines[0][0] == "#" and line[0] != "#"):
            break
        lines.append(line)
        if line.startswith(("sig {", "sig do")) and len(lines) < _MAX_SIGNATURE_LINES:
            return _of_signature(" ".join(reversed(lines)))
        end = line_start
    return _of_tags("\n".join(lines)) if lines and lines[0][0] == "#" else {}


def _of_signature(text: str) -> dict[str, Expression]:
    written = {name: result or own for result, name, own in _SIGNATURE.findall(text)}
    values = {name: _value(each.replace("T.nilable(", "")) for name, each in written.items()}
    return {name: value for name, value in values.items() if value is not None}


def _of_tags(text: str) -> dict[str, Expression]:
    """Nothing checks a comment, so what it says is a guess."""
    found: dict[str, Expression] = {}
    for name, listed, listed_first, name_last in _TAG.findall(text):
        types = [each.strip() for each in (listed or listed_first).split(",")]
        values = [_value(each) for each in types if each not in ("nil", "false")]
        if values and all(values):
            found[name or name_last] = Guess(either(values))
    return found


def _value(written: str) -> Expression:
    if collection := _COLLECTION.fullmatch(written):
        return Builtin(ARRAY, (_value(collection[1]),))
    constant = None if written in ("Object", "Class", "Module") else constant_written(written)
    return InstanceOf(constant) if constant else None
