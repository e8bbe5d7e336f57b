"""The HTTP clients of PHP: Guzzle, and those of Laravel and Symfony."""

from satori.graph.requests.rules import VERB, ClientRules

RULES = ClientRules(
    verbs=rf"{VERB}(?:Async|Json)?",
    senders=r"request(?:Async)?|Request|json",
    libraries=r"Http|Client|ClientInterface|HttpClient(?:Interface)?",
    base=r"""["']base_uri["']\s*=>|\bbaseUrl\(""",
    joining=r"\.",
    formatters=r"sprintf",
    wrappers=r"url|rtrim",
)
