"""Finds text that is probably a credential: by its issuer's shape, or by its label and its look."""

import re
from collections.abc import Iterator

from satori.source.secrets import find_secrets, replaced

# A note has no code to keep whole, so all from a key's header to its end line counts, however short.
_KEY_BLOCK = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----(?:\s|\\[rn])*+[\w+/:,-]{8}(?:[^-]|-(?!-))*+"
)

_IN_URL = re.compile(
    r"(?:://|\bcurl\b.{0,200}? (?:-u|--user) ['\"]?(?!\S*://))([^\s/:@]{0,100}):([^\s/@'\"]{3,200})(@\w)?"
)
_AUTHORIZATION = re.compile(r"""(?:authorization["']?[:=] ?["']?(?:\w{1,20} )?|\bbearer )([\w.~+/=-]{16,})""", re.I)
_LABEL = (
    r"(?:(pass(?:word|wd|phrase)|pwd|(?-i:_PASS))|secret|token|credentials?|(?-i:_KEY)"
    r"|(?:api|access|account|auth|encryption|licen[cs]e|master|private|secret|session|signing)[ _-]?key)"
    r"(?-i:_[A-Z_]{1,20}|_(?:key|base))?"
)
_LABEL_PARTS = ("pass", "pwd", "secret", "token", "credential", "key")
_LABELLED = re.compile(
    rf"""(--(?=\w)[\w-]{{0,30}}?)?{_LABEL}["'`*\]]{{0,3}}(?:[ \t]{{0,20}}(=>|:=|[:=])[* \t]{{0,20}}"""
    r"| (is|was):? |(?(1) |(?!)))"
    r"""(["'`]?)([^\s"'`]{6,400})""",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"^(?:[<{%*…]|\$[({]|(?-i:\$[A-Z_][A-Z\d_]*$))|x{4}|\*{3}|\.{3}|example|changeme|redacted|placeholder|your[_-]"
    r"|^(?:my|your|the|an?|new|old)?[_-]?(?:pass(?:word|wd)?|pwd?|secret|token|required|optional|invalid|string)\d?$",
    re.IGNORECASE,
)
# Where a secret is kept, or what is done with it: a path, a symbol, a variable, a ticket, an algorithm.
_REFERENCE = re.compile(
    r"^[.~/]|://|::|^arn:|^[\w./-]+\.[a-z]{1,5}(?::[\d-]+)?$|^[A-Za-z_]+(?:\.[A-Za-z_]\w*)+$|^[A-Z]+(?:[_-][A-Z\d]+)+$"
    r"|^[a-z-]+(?:/[a-z][a-z\d_-]*)+$|^(?i:(?:sha|md|pbkdf|argon|base|utf|aes|oauth)-?\d{1,3}(?:id)?(?:[_-][a-z]+\d*)*)$"
    r"|^\d{1,4}-[a-z-]+$"
)
_CALL = re.compile(r"[A-Za-z_][\w.]*[(\[]")
_WORDS = re.compile(r"(?:[A-Za-z]++\d{0,3}+[_/.-])++[A-Za-z]++\d{0,3}")
_MIN_KEY_CHARS = 16


def secrets_in(text: str) -> list[tuple[int, str]]:
    """Return the line and the kind of each secret."""
    found = {text.count("\n", 0, start) + 1: kind for start, _, kind in sorted(_found(text))[:20][::-1]}
    return sorted(found.items())


def masked(text: str) -> str:
    return replaced(text, [(start, end, "[secret]") for start, end, _ in _found(text)])


def _found(text: str) -> Iterator[tuple[int, int, str]]:
    blocks = [match.span() for match in _KEY_BLOCK.finditer(text)]
    for start, end in blocks:
        yield start, end, "a private key"
    for secret in find_secrets(text):
        if not any(start <= secret.start and secret.end <= end for start, end in blocks):
            yield secret.start, secret.end, secret.kind
    for match in _IN_URL.finditer(text):
        is_login = match[3] or match[0].startswith("curl")
        if is_login and match[2] != match[1] and not _PLACEHOLDER.search(match[2]):
            yield *match.span(2), "a password beside a user's name"
    for match in _AUTHORIZATION.finditer(text):
        if _is_random(match[1]):
            yield *match.span(1), "an authorization header"
    has_label = any(map(text.lower().__contains__, _LABEL_PARTS))  # Most text has none, and this is far quicker.
    for match in _LABELLED.finditer(text) if has_label else ():
        is_password, sign, in_prose, quote = match[2], match[3], match[4], match[5]
        is_literal = quote in ("'", '"') and not in_prose and text[match.end() : match.end() + 1] == quote
        value = match[6] if is_literal else match[6].rstrip(".,;:)")
        if _REFERENCE.search(value) or (not is_literal and _CALL.match(value)):
            continue
        if _is_random(value):
            yield *match.span(6), "a password" if is_password else "a key or token"
        elif is_password and len(value) >= 6 and not _PLACEHOLDER.search(value):
            is_setting = sign == "=" and is_password.isupper() and f"{is_password}=" in match[0]  # As in an env file.
            if is_literal or is_setting or _mixes_letters_and_digits(value):
                yield *match.span(6), "a password"


def _is_random(value: str) -> bool:
    is_mixed = _mixes_letters_and_digits(value) or len(re.findall("[a-z][A-Z]", value)) > len(value) / 5
    is_name = _WORDS.fullmatch(value) or (_PLACEHOLDER.search(value) and len(set(value)) < 22)
    return len(value) >= _MIN_KEY_CHARS and is_mixed and not is_name


def _mixes_letters_and_digits(value: str) -> bool:
    return any(map(str.isdigit, value)) and any(map(str.isalpha, value))
