"""Says whether a `cfg` is off in the usual build: 64-bit Linux, with every feature. It only orders alternatives."""

import re

_CFG = re.compile(r"#!?\[cfg\((.{1,1000}?)\)\]", re.DOTALL)
_TOKEN = re.compile(r'"[^"]*"|\w+|[()=]')
_USUAL = frozenset(("unix", '"unix"', '"linux"', '"gnu"', '"x86_64"', '"64"', '"little"', '"unwind"'))
_ALWAYS = ("feature", "target_has_atomic")
_EITHER_WAY = ("test", "debug_assertions")


def is_off(text: str) -> bool:
    """Tell whether the first `#[cfg(..)]` in a text fails in the usual build."""
    match = _CFG.search(text)
    return match is not None and _holds(_TOKEN.findall(match[1])[::-1]) is False


def _holds(tokens: list[str]) -> bool | None:
    """Take a predicate off the end of the reversed tokens, and evaluate it. Return None if usual builds differ."""
    word = tokens.pop() if tokens else ""
    if tokens[-1:] == ["="]:
        value = "".join(tokens[-2:-1])
        del tokens[-2:]
        return word in _ALWAYS or value in _USUAL
    if tokens[-1:] != ["("]:
        return None if word in _EITHER_WAY else word in _USUAL
    tokens.pop()
    parts = []
    while tokens and tokens[-1] != ")":
        parts.append(_holds(tokens))
    del tokens[-1:]
    if word == "not":
        return None if None in parts else not any(parts)
    deciding = word == "any"  # One true part decides `any`, and one false part decides `all`.
    if deciding in parts:
        return deciding
    return None if None in parts else not deciding
