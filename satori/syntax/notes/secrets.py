"""What a note must not keep: `<private>` spans, and text that is probably a credential."""

import re
from collections.abc import Iterator

_PRIVATE = re.compile(r"<(/?)private(?:\s[^<>]{0,200})?>", re.IGNORECASE)

# Each issuer's own shape. A key's body is taken up to its end line, so that none of it is left to show.
_SHAPES = {
    "a private key": r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----"
    r"(?:\s|\\[rn])*+[\w+/:,-]{8}(?:[^-]|-(?!-))*+",
    "an AWS access key": r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "a GitHub token": r"\b(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{30,})",
    "a GitLab token": r"\bglpat-[\w-]{20,}",
    "a Slack token": r"\b(?:xox[abeprs]|xapp)-\d[\w-]{10,}|hooks\.slack\.com/services/T\w+/B\w+/\w{16,}",
    "a Stripe key": r"\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}",
    "a Google key": r"\b(?:AIza[\w-]{35}|ya29\.[\w-]{30,}|GOCSPX-[\w-]{20,})",
    "an API key": r"\b(?:sk|pa|al)-(?=[\w-]{0,60}[A-Za-z0-9]{20})[\w-]{20,}|\bSG\.[\w-]{20,}\.[\w-]{20,}",
    "a registry's token": r"\b(?:(?:npm|hf)_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{30,}|dckr_pat_[\w-]{20,})",
    "a JSON web token": r"(?<![\w-])eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}",
}
_SHAPED = re.compile("|".join(f"({pattern})" for pattern in _SHAPES.values()))
_NAMES = tuple(_SHAPES)

_IN_URL = re.compile(r"://[^\s/:@]{0,100}:([^\s/@]{3,200})@\w")
_AUTHORIZATION = re.compile(r"\b(?:Bearer|Basic) ([\w.~+/=-]{16,})")
_ASSIGNED = re.compile(
    r"(?:(pass(?:word|wd|phrase)|pwd|_pass)|secret|token|credentials?|(?:api|access|account|secret|private)[ _-]?key)"
    r"""["'`*\]]{0,3}(?:[ \t]{0,20}(?:[:=]|=>|:=)[* \t]{0,20}| (is|was):? )(["'`]?)([^\s"'`]{6,400})""",
    re.IGNORECASE,
)
_STANDS_FOR_ONE = re.compile(
    r"^[$<{%*.~/…]|://|\w[(\[]|^[a-z_]\w*(?:\.[a-z_]+)+$|^(?-i:[A-Z]+(?:_[A-Z0-9]+)+)$|x{4}|\*{3}|\.{3}"
    r"|^(?:my|your|the)?[_-]?(?:pass(?:word|wd)?|pwd?|secret|token)$|example|changeme|redacted|placeholder|your[_-]"
    r"|^(?:sha|md5|pbkdf|argon|bcrypt|scrypt|base64|utf|aes|oauth|\d+-)",
    re.IGNORECASE,
)
_WORDS = re.compile(r"(?:[A-Za-z]{2,}+\d{0,3}+[_/.-])++[A-Za-z]++\d{0,3}")
_MIN_KEY_CHARS = 16


def without_private(text: str) -> str:
    """A span that is never closed runs to the end."""
    kept, depth, position = [], 0, 0
    for tag in _PRIVATE.finditer(text):
        if not depth:
            kept.append(text[position : tag.start()])
        depth, position = max(0, depth + (-1 if tag[1] else 1)), tag.end()
    return "".join(kept) + ("" if depth else text[position:])


def secrets_in(text: str) -> list[tuple[int, str]]:
    """The line and the kind of each."""
    found = {text.count("\n", 0, start) + 1: kind for start, _, kind in sorted(_found(text))[:20][::-1]}
    return sorted(found.items())


def masked(text: str) -> str:
    kept: list[str] = []
    position = 0
    for start, end, _ in sorted(_found(text)):
        if start >= position:
            kept += text[position:start], "[secret]"
        position = max(position, end)
    return "".join(kept) + text[position:]


def _found(text: str) -> Iterator[tuple[int, int, str]]:
    for match in _SHAPED.finditer(text):
        yield *match.span(), _NAMES[(match.lastindex or 1) - 1]
    for match in _IN_URL.finditer(text):
        if not _STANDS_FOR_ONE.search(match[1]):
            yield *match.span(1), "a password in a URL"
    for match in _AUTHORIZATION.finditer(text):
        if _is_random(match[1]):
            yield *match.span(1), "an authorization header"
    for match in _ASSIGNED.finditer(text):
        is_password, in_prose, quote, value = match[1], match[2], match[3], match[4].rstrip(".,;:)")
        if not is_password:
            if _is_random(value):
                yield *match.span(4), "a key or token"
        elif not _STANDS_FOR_ONE.search(value):
            is_literal = quote in ("'", '"') and not in_prose and text[match.end() : match.end() + 1] == quote
            if is_literal or (len(value) >= 6 and _mixes_letters_and_digits(value)):
                yield *match.span(4), "a password"


def _is_random(value: str) -> bool:
    is_mixed = _mixes_letters_and_digits(value) or len(re.findall("[a-z][A-Z]", value)) > len(value) / 5
    is_name = _WORDS.fullmatch(value) or (_STANDS_FOR_ONE.search(value) and len(set(value)) < 22)
    return len(value) >= _MIN_KEY_CHARS and is_mixed and not is_name and not re.search(r"\w[(\[]|://", value)


def _mixes_letters_and_digits(value: str) -> bool:
    return any(map(str.isdigit, value)) and any(map(str.isalpha, value))
