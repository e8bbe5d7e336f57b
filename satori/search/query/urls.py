"""Finds the HTTP request in a query: a path, a URL, or a line of an access log."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from satori.extract.routes.facts import ANY_METHOD, METHODS, WEBSOCKET

_MAX_CHARS = 2000
_METHOD = "|".join((*METHODS, ANY_METHOD, WEBSOCKET))
_HOST = r"(?:(?:https?|wss?)://[^\s/\"']++|(?:localhost|[\w.-]+(?=:\d))(?::\d++)?(?=/))"
_PATH = r"/[^\s\"'`]*+"
_WHOLE = re.compile(rf"""["'`]?(?:(?i:({_METHOD})) ++)?({_HOST})?({_PATH})["'`]?""")
_IN_A_LOG = re.compile(rf"""\b({_METHOD})["']?[ ,:|]++(?:(?:path|ur[il])[=:] ?)?["']?({_HOST})?({_PATH})""")
_IN_WORDS = re.compile(rf"""(?<![^\s"'`(])({_HOST})?(/\w[^\s"'`]*+)""")
_RELATIVE = re.compile(rf"(?:({_METHOD}) ++)?(\w[\w-]*+{_PATH})")
# A `?` that ends a parameter or a group, or starts a group, belongs to a pattern.
_QUERY_STRING = re.compile(r"(?<![({])\?(?=[\w%\[\]-]++(?:[=&]|$)).*|#.*")


class HttpRequest(NamedTuple):
    method: str  # It is empty if the text gives none.
    path: str
    may_be_file: bool  # It has neither a method nor a host.
    is_aside: bool  # It is only mentioned among other words.


def request_in(text: str) -> HttpRequest | None:
    if "/" not in text or "\n" in text or len(text) > _MAX_CHARS:
        return None
    if found := _WHOLE.fullmatch(text) or _IN_A_LOG.search(text):
        method, host, path = found.groups("")
        return HttpRequest(method.upper(), _bare(path), not method and not host, False)
    if found := _RELATIVE.fullmatch(text):
        return HttpRequest(found[1] or "", _bare(f"/{found[2]}"), not found[1], not found[1])
    if found := _IN_WORDS.search(text):
        path = _bare(found[2].rstrip(".,;:?)"))
        return None if "." in path.rpartition("/")[2] else HttpRequest("", path, False, True)
    return None


def _bare(path: str) -> str:
    return unquote(_QUERY_STRING.sub("", path))
