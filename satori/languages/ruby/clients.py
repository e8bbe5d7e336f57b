"""The HTTP clients of Ruby: Net::HTTP, Faraday, HTTParty and RestClient."""

from satori.graph.requests.rules import VERB, ClientRules

RULES = ClientRules(
    verbs=rf"{VERB}(?:_response|_form)?",
    libraries=r"HTTP|Faraday|HTTParty|RestClient|Excon",
    base=r"\bbase_uri[ (]|\bFaraday\.new[ (]\s*(?:url: |(?=[\"'A-Z]))",
    formatters=r"format|sprintf",
    wrappers=r"URI|URI\.parse",
    joiners=r"(?:URI|File)\.join",
    needs_brackets=False,
)
