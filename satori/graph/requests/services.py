"""Tells whose service a request goes to: that of one of the repositories, or a third party's."""

import re

from satori.graph.file_index import FileIndex
from satori.graph.requests.urls import Url, words_of

# The words that do not tell one service from another.
_USUAL_WORD = re.compile(r"api|app|service|svc|server|srv|backend|web|client|http|rest|main|m|v|localhost|test|www")
# Much code calls these, and many services copy their paths.
_THIRD_PARTY = re.compile(
    r"stripe|paypal|adyen|braintree|plaid|shopify|twilio|sendgrid|mailgun|mailchimp|slack|discord|telegram|zendesk"
    r"|hubspot|salesforce|atlassian|jira|airtable|github|gitlab|bitbucket|google|googleapis|facebook|twitter|linkedin"
    r"|spotify|youtube|reddit|dropbox|microsoft|okta|keycloak|openai|anthropic|ollama|huggingface|cloudflare"
    r"|datadog|pagerduty|grafana|prometheus|elasticsearch|typicode|reqres|dummyjson|httpbin"
)
_ITS_CLIENT = re.compile(rf"({_THIRD_PARTY.pattern})(?:client|api|gateway|provider|adapter)++")
_SUITE = re.compile(r"(?i)(?<![a-z])(?:e2e|tests?|qa|acceptance|integration|smoke)(?![a-z])")
_DOMAIN = re.compile(r"(?P<owner>[\w-]++)\.(?:com?\.[a-z]{2}|[a-z]++)\Z")


class Services:
    def __init__(self, files: FileIndex, tops: set[str]) -> None:
        """Take the repositories that have routes outside their tests."""
        self._files = files
        self._names = {top: telling(words_of(self._folder(top))) for top in tops}
        self._holders: dict[str, set[str]] = {}

    def has_routes(self, top: str) -> bool:
        return top in self._names

    def is_suite(self, top: str) -> bool:
        """Tell whether a repository is there to test the others."""
        return not self.has_routes(top) and bool(_SUITE.search(self._folder(top)))

    def named_by(self, url: Url) -> set[str]:
        """Return the repositories that a URL's host or base names most fully. A public host must name all of one."""
        hints = singular(words_of(url.host) if url.is_public else list(url.hints))
        ranks = {
            top: (len(words & hints) / len(words), len(words & hints))
            for top, words in self._names.items()
            if words & hints and (words <= hints or not url.is_public)
        }
        return {top for top, rank in ranks.items() if rank == max(ranks.values())}

    def may_serve(self, top: str, url: Url) -> bool:
        """A request that names a well-known third party is served only by a repository or a path of that name."""
        parties = singular([word for word in url.hints if _THIRD_PARTY.fullmatch(word)])
        own = self._names.get(top, set()) | singular([] if url.is_public else words_of(url.path))
        return not parties or not parties.isdisjoint(own)

    def owns_domain(self, top: str, host: str, caller_top: str) -> bool:
        """Tell whether the code's own packages are named for a host's domain, or the server spells that domain."""
        domain = _DOMAIN.search(host)
        if domain is None:
            return False
        owner = domain["owner"]
        names = (f"package com.{owner}", f"package io.{owner}", f"module github.com/{owner}/", f'"name": "@{owner}/')
        is_spelt = top != caller_top and top in self._holding(domain[0])
        return is_spelt or any({top, caller_top} & self._holding(name) for name in names)

    def _holding(self, text: str) -> set[str]:
        if text not in self._holders:
            whole = re.compile(rb"(?<![\w-])%b(?:(?<=/)|(?![\w-]))" % re.escape(text.encode()))
            sources = self._files.holding(text.encode())
            self._holders[text] = {source.top for source in sources if whole.search(source.text)}
        return self._holders[text]

    def _folder(self, top: str) -> str:
        return top[:-1].rpartition("/")[2] or self._files.root_name


def third_party_of(type_name: str) -> str:
    """Return the third party that a type is named as the client of, as `StripeClient` is, or nothing."""
    party = _ITS_CLIENT.fullmatch(type_name.lower())
    return party[1] if party else ""


def telling(words: list[str]) -> set[str]:
    """Keep the words that may be a service's own name."""
    return {word for word in singular(words) if not _USUAL_WORD.fullmatch(word)}


def singular(words: list[str]) -> set[str]:
    return {word.removesuffix("s") for word in words}
