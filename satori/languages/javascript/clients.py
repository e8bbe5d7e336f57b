"""The HTTP clients of JavaScript: fetch, axios, ky, got, superagent, jQuery, and those of Angular, Nuxt and SWR."""

from satori.graph.requests.rules import ClientRules

RULES = ClientRules(
    verbs=r"[_$]*(?P<verb>get|post|put|patch|delete|del|head|options)(?:JSON|Json)?",
    senders=r"\$?fetch|ofetch|use(?:Lazy)?Fetch|useSWR(?:Immutable)?|axios|ky|got|superagent|request|Request|ajax|\$http"
    r"|WebSocket|EventSource",
    libraries=r"axios|ky|got|superagent|supertest|request|needle|https?|\$|jQuery|\$fetch|ofetch|HttpClient|AxiosInstance",
    base=r"\b(?:baseURL\s*[:=](?!=)|prefixUrl\s*:)(?!\s*string\b)",
    mocks=r"""["'](?:msw|miragejs)["'/]""",
    wrappers=r"String|encodeURI|Request",
    joiners=r"url[jJ]oin|joinURL|path\.join",
    resolvers=r"URL",
)
