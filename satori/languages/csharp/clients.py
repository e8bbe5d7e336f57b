"""The HTTP clients of C#: HttpClient and Refit."""

from satori.graph.requests.rules import ClientRules

_VERB = "(?P<verb>Get|Post|Put|Patch|Delete)"

RULES = ClientRules(
    verbs=rf"{_VERB}(?:String|Stream|ByteArray|FromJson|AsJson)?Async",
    senders=r"HttpRequestMessage|RestRequest",
    annotations=_VERB,
    declaring=r"\busing Refit;",
    libraries=r"HttpClient|CreateClient",
    base=r"\bBaseAddress\s*=(?!=)",
    formatters=r"[sS]tring\.Format",
    joiners=r"Uri",
)
