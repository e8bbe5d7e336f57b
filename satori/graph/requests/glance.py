"""Rules out most calls by their name and the text beside it, so that their files need not be masked."""

import functools
import re

from satori.extract.expressions import Member, last_name
from satori.extract.uses import Use
from satori.graph.file_index import FileIndex
from satori.graph.files import ParsedFile, Site
from satori.graph.requests.clients import CLIENT_WORDS
from satori.graph.requests.rules import ClientRules
from satori.graph.requests.texts import ends_with

# The names that projects give to functions of their own that send a request.
OWN_SENDER = re.compile(r"(?i:request|fetch|api|http|ajax)|\A_*+(?i:send|call|do|exec(?:ute)?|stream|invoke|open)\Z")

_LOOK_BACK = 80
_WORD = re.compile(rb"(?<![\w$@])[\w$]++")
_CLIENT_BEHIND = re.compile(rf"(?i:{CLIENT_WORDS}|axios|ky|got)\w*+\W*+\w*+\Z".encode())
_CALL = rb"[\w$]*+(?:\.new)?(?:<[^()\n]{0,200}>)?[( ][^;)]{0,200}?"
_SLASH_AHEAD = re.compile(_CALL + rb"""["'`][^\s"'`]{0,200}/""")
_NAME_AHEAD = re.compile(_CALL + rb"(?:(?i:ur[li]|path|endpoint|route)|[A-Z]{4})")


class Glance:
    def __init__(self, files: FileIndex) -> None:
        self._files = files
        self._texts: dict[ParsedFile, bytes] = {}

    @functools.cached_property
    def _has_routes(self) -> bool:
        return self._files.has_routes()

    def may_send(self, site: Site) -> bool:
        source = site.source
        if site.kind not in (Use.CALL, Use.NEW) or not source.spec.clients or not self._has_routes:
            return False
        text = self._text_of(source)
        if _SLASH_AHEAD.match(text, site.at) or _NAME_AHEAD.match(text, site.at):
            return True
        name, rules = last_name(site.expression), source.spec.clients()
        if name.lower() != "get":
            return _is_named_as_sender(rules, name)
        return bool(_CLIENT_BEHIND.search(text, max(0, site.at - _LOOK_BACK), site.at)) or _sets_base(source, rules)

    def needs_wrapper(self, site: Site) -> bool:
        """Tell whether a call is named as no client's is. It then sends a request only if it calls a wrapper."""
        source, callee = site.source, site.expression
        name = last_name(callee)
        word = _WORD.match(self._text_of(source), site.at)
        if not source.spec.clients or word is None or word[0] != name.encode():
            return False
        rules = source.spec.clients()
        last_names = f"{last_name(callee.owner)}.{name}" if type(callee) is Member else name
        return not (_is_named_as_sender(rules, name) or _is_known_sender(rules, last_names))

    def _text_of(self, source: ParsedFile) -> bytes:
        if source not in self._texts:
            self._texts[source] = source.text
        return self._texts[source]


def declares(rules: ClientRules, name: str) -> bool:
    """Tell whether an annotation of this name may declare a request."""
    return bool(re.fullmatch(rules.annotations, name))


@functools.lru_cache(maxsize=4096)
def _is_named_as_sender(rules: ClientRules, name: str) -> bool:
    return _is_known_sender(rules, name) or declares(rules, name) or bool(OWN_SENDER.search(name))


@functools.lru_cache(maxsize=4096)
def _is_known_sender(rules: ClientRules, callee: str) -> bool:
    return any(ends_with(pattern, callee) for pattern in (rules.verbs, rules.senders, rules.builders))


def _sets_base(source: ParsedFile, rules: ClientRules) -> bool:
    if _sets_base not in source.lasting:
        source.lasting[_sets_base] = bool(re.search(rules.base.encode(), source.text))
    return bool(source.lasting[_sets_base])
