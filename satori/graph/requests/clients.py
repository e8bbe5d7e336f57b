"""Tells whether the receiver of a call is an HTTP client, and finds its base URL."""

import re
from enum import IntEnum

from satori.graph.requests.code import Arguments, Call, Span
from satori.graph.requests.texts import text_of
from satori.graph.requests.urls import words_of
from satori.graph.requests.values import NAME, SELVES, Values

CLIENT_WORDS = r"https?|client|api|session|rest|requests?|requester|fetch|fetcher|conn|connection|agent|service|backend"

_CLIENT = re.compile(rf"{CLIENT_WORDS}|\w+client")
_SURE_CLIENT = re.compile(r"https?|api")
_STORE = re.compile(
    r"redis|cache|memcached?|zk|zookeeper|etcd|consul|vault|kv|s?ftp|ssh|fs"
)  # Its keys look like paths.
_DATA = re.compile(
    r"db|map|dict|routes?|router|mux|headers?|query|form|params|cookies|args|environ|config|registry"
    r"|json|body|data|response|resp|res|state|meta"
)
_TEST_CLIENT = re.compile(r"(?i:(?:test_?)?(?:app|server)|[at]?c|cli|)")
_MOCK = re.compile(
    r"mock\w*|nock|stub|respx|responses|rsps|aioresponses|httpretty|intercept|fake|expect|when|verify"
    r"|gock|httpmock|pook"
)
_STUBBING = re.compile(r"\b(?:stubFor|givenThat)\(\s*+\Z")
_LOOK_BACK = 80


class Evidence(IntEnum):
    AGAINST = 0
    NONE = 1
    NAME = 2  # It is named as clients are, and as some other things.
    SURE = 3


def is_mock(call: Call) -> bool:
    code, start = call.inside.code, call.chain.start
    is_stubbed = _STUBBING.search(code.masked, max(0, start - _LOOK_BACK), start)
    is_handler = call.names[0] in ("http", "rest") and code.matches(code.rules.mocks)  # As msw names them.
    return bool(is_stubbed or is_handler) or _names_mock(call.callee)


def may_be_mock(call: Call) -> bool:
    """Tell whether a receiver is named as a mock often is, in a file that has mocks."""
    code = call.inside.code
    return call.names[:-1] == ["m"] and bool(code.matches(code.rules.mocks))


def _names_mock(code: str) -> bool:
    """Spring's `mockMvc` is none: it is a client."""
    words = words_of(code)
    return any(map(_MOCK.fullmatch, words)) and "mvc" not in words


def is_test_client(call: Call) -> bool:
    """Tell whether a receiver is named as tests often name their client, or is the test itself."""
    return bool(_TEST_CLIENT.fullmatch(".".join(name for name in call.names[:-1] if name not in SELVES)))


def evidence_for(values: Values, call: Call, holder: str) -> Evidence:
    """Judge a receiver by how it is made or declared, and else by its last name that tells.

    A call on the object itself is judged by its `holder`, the name of the type that it is written in.
    """
    code = call.inside.code
    library = re.compile(code.rules.libraries)
    names = [name for name in call.names[:-1] if name not in (*SELVES, "class")]
    if names[-2:] in (["request", "session"], ["req", "session"]):  # That of a user, on the server.
        return Evidence.AGAINST
    if made := _making(values, call):
        makers = re.findall(r"[\w$]++", made.flat)
        if makers and (_is_no_client(makers[-1]) or _names_mock(makers[-1])):
            return Evidence.AGAINST
        if "(" in made.flat and any(map(library.fullmatch, makers)):
            return Evidence.SURE
    for name in reversed(names or [holder]):
        words = words_of(name)
        if library.fullmatch(name) or _is_declared_as_client(name, call):
            return Evidence.SURE
        if _is_no_client(name):
            return Evidence.AGAINST
        if any(map(_CLIENT.fullmatch, words)):
            return Evidence.SURE if names and _SURE_CLIENT.fullmatch(words[-1]) else Evidence.NAME
    return Evidence.NAME if not names and code.matches(code.rules.base) else Evidence.NONE


def _is_no_client(name: str) -> bool:
    words = words_of(name)
    return any(map(_STORE.fullmatch, words)) or any(map(_DATA.fullmatch, words[-1:]))


def _is_declared_as_client(name: str, call: Call) -> bool:
    """Tell whether a name stands before or after a client's type, or is its alias, anywhere in its file."""
    code = call.inside.code
    client = rf"(?:{code.rules.libraries})(?:(?:\.|::)\w*(?:Client|Session))?(?![\w.:])"
    declarations = code.matches(rf"\b(?:{client}\??(?: as)?[ \t]++(\$?\w++)|(\w++)(?=(?:: ?| )[*&]?{client}))")
    return any(name in declaration.groups() for declaration in declarations)


def _making(values: Values, call: Call) -> Span | None:
    """Return the value of the variable or the field that a call is made on."""
    receiver = call.receiver
    name = NAME.match(receiver.flat)
    if name is None or name[0] in SELVES:
        return None
    is_called = receiver.flat.startswith("(", name.end())
    variable = re.sub(r"(?:\.|::|->)?\w++\Z", "", name[0]) if is_called else name[0]
    return next(iter(values.of(variable, receiver.code, receiver.start)), None) if variable else None


def base_among(values: Values, call: Call, arguments: Arguments) -> str:
    """Return the host that stands beside a path in a call's options, as in Node's `http.request`."""
    host = arguments.named.get("hostname") or arguments.named.get("host")
    is_library = re.fullmatch(call.inside.code.rules.libraries, call.names[0])
    return f"//{text_of(values, host)}" if host and is_library and "path" in arguments.named else ""


def base_of(values: Values, call: Call, evidence: Evidence) -> str:
    """Return the base URL that is set in a call's chain, where its client is made, or else once in its file."""
    code = call.inside.code
    made = _making(values, call)
    for place in filter(None, (call.chain, made)):
        for option in place.code.matches(place.code.rules.base):
            if place.start <= option.start() < place.end:
                return text_of(values, place.code.value_at(option.end()))
    options = code.matches(code.rules.base)
    if len(options) != 1 or evidence < Evidence.NAME or not call.receiver.text:
        return ""
    line = code.text[code.text.rfind("\n", 0, options[0].start()) + 1 : options[0].start()]
    is_for_another = made is not None or any(re.fullmatch(code.rules.libraries, name) for name in call.names[:-1])
    is_for_another |= evidence is Evidence.NAME and " = " in line
    if is_for_another and not any(name in line for name in call.names[:-1] if name not in SELVES):
        return ""
    return text_of(values, code.value_at(options[0].end()))
