"""The HTTP clients of Rust: reqwest and ureq."""

from satori.graph.requests.rules import ClientRules

RULES = ClientRules(
    senders=r"request",
    libraries=r"reqwest|ureq|Client",
    formatters=r"format",
    wrappers=r"Url\.parse|String\.from",
    joiners=r"concat|\w*(?:url|base)\w*\.join",
)
