"""Parts the text of a URL, which may have holes, into what says where it goes and the path that it asks for."""

import re
from typing import NamedTuple

# A hole holds the code that fills it. A name adds no text, and only tells which variable gave what follows.
HOLE = re.compile("(?:\x03[^\x02]*+\x02)*+\x01([^\x02]*+)\x02")
_BASE_NAME = re.compile("\x03([^\x02]*+)\x02")
_MARKS = re.compile("[\x01-\x03]")
_ANY = "\x00"  # A hole, once its code has been looked at.
_PARAMETER = "{value}"
_MAX_HOLE = 200

_SCHEME = r"(?:(?i:https?|wss?|lb)|\x00):(?://)|\x00?//"
_ORIGIN = re.compile(rf"(?:{_SCHEME})(?:[^/@]*+@)?(?P<host>[^/:]*+)[^/]*+|(?P<base>\x00[\x00:\d]*+)")
_DEFAULT_HOST = re.compile(r"https?://([\w.-]++)")
_PLACEHOLDER = re.compile(r"\$?\{[^{}/]*+\}|%[sdv]|(?<=/):[A-Za-z_]\w*+")
_PATH = re.compile(r"[\w\x00/.~:@%,;=+$-]++")
_QUERY = re.compile(r"""(?i:query|param|search|filter|qs|args|option|suffix|encode)|["'`]\?|\Aq\Z""")
_SEVERAL_SEGMENTS = re.compile(r"(?i:path|endpoint|ur[li]|route|resource)\W*+\Z")
_PRIVATE_HOST = re.compile(
    r"[^.]*+|[\d.]++|.*\x00.*|(?:.*\.)?(?:local|localhost|internal|svc|consul|lan|corp|test|example(?:\.\w++)?"
    r"|default|prod|production|staging)"  # The last are usual namespaces of Kubernetes.
)
_TEST_SERVER = re.compile(
    r"(?i:live_?server|test_?server|httpserver|httptest|mock)|\b(?:server|srv|ts|s|app)\.|(?:\bp|P)ort\b|\Atest\s"
)
_WORD = re.compile(r"[A-Z]++(?![a-z])|[A-Z]?[a-z]++")


class Url(NamedTuple):
    path: str  # With `{value}` for each hole.
    host: str  # It is empty if it is not known.
    has_base: bool  # It is sent to a base that is not known, and that may end in a prefix.
    hints: frozenset[str]  # The words of the host, and of the names of the base and the client.
    is_open_ended: bool  # Its last hole may be several segments.
    has_test_server: bool  # Its base is written as that of a server which a test starts.

    @property
    def is_relative(self) -> bool:
        return not self.has_base and not self.host

    @property
    def is_of_own_application(self) -> bool:
        """Tell whether a test that sends it asks an application that the test itself runs."""
        return self.is_relative or self.has_test_server

    @property
    def is_public(self) -> bool:
        return not _PRIVATE_HOST.fullmatch(self.host)


def hole(code: str) -> str:
    return f"\x01{_MARKS.sub('', code)[:_MAX_HOLE]}\x02"


def named_base(name: str) -> str:
    return f"\x03{name}\x02"


def is_absolute(text: str) -> bool:
    return bool(re.match(_SCHEME, _BASE_NAME.sub("", text)))


def literal_part(text: str) -> str:
    return _BASE_NAME.sub("", HOLE.sub("", text))


def without_named_words(text: str) -> str:
    """Leave out the single words that constants give. Too many constants hold a word for each to be followed."""
    return re.sub(rf"{_BASE_NAME.pattern}[\w.-]*+", "", text)


def words_of(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text)]


def without_query(text: str) -> str:
    """Cut a URL at its query, be that written out or a hole at the end of a segment."""
    for match in re.finditer(f"{HOLE.pattern}|[?#]", text):
        before = text[: match.start()]
        if match[1] is None or (before and not before.endswith("/") and _QUERY.search(match[0])):
            return before
        if before.endswith("/") and re.search(r"""["'`]\?""", match[1]):
            return before
    return text


def parse_url(text: str, client: str) -> Url | None:
    """Return None for what is no URL, or has no word in its path."""
    text = without_query(text)
    holes = list(HOLE.finditer(text))
    plain = _PLACEHOLDER.sub(_ANY, _BASE_NAME.sub("", HOLE.sub(_ANY, text)))
    origin = _ORIGIN.match(plain)
    written = origin[0] if origin else ""
    path = plain[len(written) :].encode("latin-1").decode(errors="replace").removeprefix("./")
    if not _PATH.fullmatch(path) or "://" in path or not re.search(r"[^\W\d]", path):
        return None
    base = " ".join(each[0] for each in holes[: written.count(_ANY)])
    defaults = sorted(_DEFAULT_HOST.findall(base), key=lambda default: not _PRIVATE_HOST.fullmatch(default))
    host = (origin and origin["host"]) or next(iter(defaults), "")
    names = _BASE_NAME.findall(re.split("[/\x01]", text)[0])
    named = " ".join([host, base, client, *names])
    hints = frozenset([*words_of(named), *re.findall("[a-z]++", named.lower())])  # `GitHub` is one word, too.
    is_open_ended = bool(holes and holes[-1].end() == len(text) and _SEVERAL_SEGMENTS.search(holes[-1][1]))
    path = re.sub("/++", "/", f"/{path}").replace(_ANY, _PARAMETER)
    return Url(path, host.lower(), _ANY in written, hints, is_open_ended, bool(_TEST_SERVER.search(f"{host} {base}")))
