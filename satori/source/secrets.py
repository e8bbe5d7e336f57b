"""Finds private keys and tokens of a known issuer's shape in any text, and masks them.

A mask is an identifier, and takes the place of the secret alone. So the text keeps its lines, quotes and symbols.
"""

import re
import string
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from satori.source import private_keys

MASK = "SECRET_MASKED_"

# Some prefixes also begin ordinary names, whose rest is made of words.
_NO_WORDS = r"(?!(?:(?:[A-Z]?[a-z]{2,}+|To|Of|In|On|By|Is|As|At|Or|Id)[-_]?)++\b)"
_DENSE = r"(?=[\w-]{0,60}[A-Za-z0-9]{20}|[\w-]{0,20}[A-Z][\w-]{20})"

# By kind: the prefixes that an issuer uses, and the pattern of what follows them. A whole token is at least
# `_SHORTEST_TOKEN` long, and has only `_TOKEN_CHARACTERS`.
_SHAPES = {
    "an AWS access key": {"AKIA ASIA": r"[A-Z0-9]{16}\b"},
    "a GitHub token": {"ghp_ gho_ ghu_ ghs_ ghr_": r"[A-Za-z0-9]{20,}", "github_pat_": r"\w{30,}"},
    "a GitLab token": {"glpat- glptt- glrt- gldt-": r"[\w-]{20,}(?:\.\w{2}\.\w{9})?"},
    "a Slack token": {
        "xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp-": r"\d[\w-]{14,}",
        "hooks.slack.com/services/": r"T\w+/B\w+/\w{16,}",
    },
    "a Stripe key": {"sk_live_ sk_test_ rk_live_ rk_test_ whsec_": r"[A-Za-z0-9]{16,}"},
    "a Google key": {"AIza": r"[\w-]{35,}", "ya29.": r"[\w-][\w.-]{28,}[\w-]", "GOCSPX-": r"[\w-]{20,}"},
    "an API key": {
        "sk-ant- sk-proj- sk-svcacct- sk-admin-": r"[\w-]{20,}",
        "sk-": _NO_WORDS + _DENSE + r"[\w-]{20,}",
        "pa- al-": _NO_WORDS + _DENSE + r"[\w-]{40,}",
        "SG.": r"[\w-]{20,}+\.[\w-]{20,}",
        "gsk_ xai- pplx- r8_": _NO_WORDS + r"[A-Za-z0-9]{37,}",
    },
    "a registry's token": {
        "npm_ hf_ rubygems_": _NO_WORDS + r"[A-Za-z0-9]{30,}",
        "pypi-AgE": r"[\w-]{30,}",
        "dckr_pat_": r"[\w-]{20,}",
    },
    "a service's token": {
        "dop_v1_ doo_v1_ shpat_ shpca_ shpss_ dapi sbp_": r"[0-9a-fA-F]{32,}",
        "hvs. glsa_ lin_api_ sq0atp- sq0csp- tskey- PMAK-": r"(?=[\w-]{0,40}\d)[\w-]{22,}",
        "sntrys_ sntryu_ ATATT3": r"[\w+/=-]{60,}",
        "discord.com/api/webhooks/": r"\d+/[\w-]{60,}",
    },
    "an Azure key": {"AccountKey= SharedAccessKey=": r"[A-Za-z0-9+/]{43,}={0,2}"},
    "a JSON web token": {"eyJ": r"[\w-]{8,2000}+\.eyJ[\w-]{8,}+\.[\w-]{8,}"},
    "a private key": {
        "AGE-SECRET-KEY-1": r"[0-9A-Z]{58}",
        # A PEM block in base64 once more, as Kubernetes keeps it: `-----BEGIN`, and `PRIVATE KEY` at any alignment.
        "LS0tLS1CRUdJTi": r"\w{0,20}(?:UFJJVkFURSBLRV|BSSVZBVEUgS0VZ|QUklWQVRFIEtFW)[A-Za-z0-9+/]{40,}={0,2}",
    },
}
# A token starts a word, or follows an escape such as `\n` or `%20`.
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_TOKENS = {
    prefix: (kind, f"{_WORD_START}{re.escape(prefix)}{rest}")
    for kind, shapes in _SHAPES.items()
    for prefixes, rest in shapes.items()
    for prefix in prefixes.split()
}

# The secret half of an AWS key has no prefix, so it is known by its label.
_AWS_LABELS = (b"ccess_key", b"CCESS_KEY", b"ccessKey", b"ccess-key", b"ecret_key", b"ECRET_KEY", b"ecretKey")
_AWS_SECRET = (
    r"(?i:secret[_-]?access[_-]?key|aws_?secret_?key)"
    r"(?:[ :]{1,3}[\w&\[\]]{1,20} ?=)?"  # A type annotation.
    r"""[\s:=>?,(\\"'`\]]{1,24}"""
    r"([A-Za-z0-9/+]{40})(?![\w/+=(])"
)

_SHORTEST_TOKEN = 20
_TOKEN_CHARACTERS = (string.ascii_letters + string.digits + "_-./+=").encode()
_BASE64 = string.ascii_letters + string.digits + "/+"
_AS_RUNS = bytes(ord("a") if byte in _TOKEN_CHARACTERS else ord(" ") for byte in range(256))
_LONG_RUN = re.compile(b"a" * _SHORTEST_TOKEN + b"a*")  # A literal start is found much faster than a repeat.
_BASE64_AS_RUNS = bytes(ord("a") if chr(byte) in _BASE64 else ord(" ") for byte in range(256))
_AWS_SECRET_RUN = b"a" * 40


class Secret(NamedTuple):
    start: int
    end: int
    kind: str
    whole: str  # The secret that this is all of, or one line of.


class _Hints(NamedTuple):
    """What a text may hold."""

    prefixes: list[str]
    aws_secret: bool
    private_key: bool


def find_secrets(text: str) -> Iterator[Secret]:
    """Yield the secrets in a text."""
    return _secrets(text, _hints(text.encode(errors="replace")))


def _hints(text: bytes) -> _Hints:
    """Say which patterns are worth trying. This runs on every file of an index, so it makes only plain searches."""
    may_hold_key = any(map(text.__contains__, private_keys.MARKS))
    long_words = _long_words(text)
    if not long_words:  # Most short texts, such as a commit's message, have none.
        return _Hints([], False, may_hold_key)
    words = long_words.decode()
    # One letter is found far faster, and rules out most prefixes in a long table of constants.
    prefixes = [prefix for prefix in _TOKENS if prefix[0] in words and prefix in words]
    has_aws_run = _AWS_SECRET_RUN in long_words.translate(_BASE64_AS_RUNS)
    return _Hints(prefixes, has_aws_run and any(map(text.__contains__, _AWS_LABELS)), may_hold_key)


def _secrets(text: str, hints: _Hints) -> Iterator[Secret]:
    for prefix in hints.prefixes:
        yield from _tokens(text, prefix)
    if hints.aws_secret:
        for match in re.finditer(_AWS_SECRET, text, re.ASCII):
            yield Secret(*match.span(1), "an AWS access key", match[1])
    if hints.private_key:
        for lines in private_keys.find_keys(text):
            whole = "".join(text[start:end] for start, end in lines)
            yield from (Secret(start, end, "a private key", whole) for start, end in lines)


def mask_secrets(text: bytes) -> bytes:
    """Replace each secret in UTF-8 text with a mask. What is masked already stays as it is."""
    hints = _hints(text)
    if not any(hints):
        return text
    decoded = text.decode(errors="replace")
    secrets = [secret for secret in _secrets(decoded, hints) if not secret.whole.startswith(MASK)]
    masks = {whole: _mask_of(whole) for whole in {secret.whole for secret in secrets}}
    spans = [(secret.start, secret.end, masks[secret.whole]) for secret in secrets]
    return replaced(decoded, spans).encode() if spans else text


def replaced(text: str, replacements: Iterable[tuple[int, int, str]]) -> str:
    """Return the text with each span replaced. Spans that overlap become one."""
    kept: list[str] = []
    position = 0
    for start, end, replacement in sorted(replacements):
        if start >= position:
            kept += text[position:start], replacement
        position = max(position, end)
    return "".join(kept) + text[position:]


def _long_words(text: bytes) -> bytes:
    """Return the words that are long enough to be a token, which are a small part of any source."""
    return b" ".join({text[run.start() : run.end()] for run in _LONG_RUN.finditer(text.translate(_AS_RUNS))})


def _tokens(text: str, prefix: str) -> Iterator[Secret]:
    kind, pattern = _TOKENS[prefix]
    shape = re.compile(pattern, re.ASCII)
    position = text.find(prefix)
    while position >= 0:
        match = shape.match(text, position)
        if match:
            yield Secret(*match.span(), kind, match[0])
        position = text.find(prefix, match.end() if match else position + 1)


def _mask_of(secret: str) -> str:
    """Make a mask. Its 16 bits of checksum let an edit of the secret count as a change, and do not reveal it."""
    return f"{MASK}{zlib.crc32(secret.encode()) & 0xFFFF:04X}"
