"""The HTTP clients of Go: net/http and resty."""

from satori.graph.requests.rules import ClientRules

RULES = ClientRules(
    verbs=r"(?P<verb>[Gg]et|[Pp]ost|[Pp]ut|[Pp]atch|[Dd]elete|Head|Options)(?:Form|JSON)?",
    senders=r"NewRequest(?:WithContext)?|Execute",
    libraries=r"http|httptest|resty|retryablehttp",
    base=r"\bSet(?:Base|Host)URL\(",
    formatters=r"Sprintf",
    wrappers=r"url\.Parse|string",
    joiners=r"JoinPath|path\.Join",
)
