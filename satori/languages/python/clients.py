"""The HTTP clients of Python: requests, httpx, aiohttp, urllib, and the frameworks' test clients."""

from satori.graph.requests.rules import VERB, ClientRules

RULES = ClientRules(
    verbs=rf"_*{VERB}(?:_json)?",
    senders=r"request|stream|urlopen|Request|build_request|ws_connect|websocket_connect",
    implies_post=r"\b(?:urlopen|Request)\((?:.*\bdata=|[^,]*,[^,=]+[,)])",
    libraries=r"requests|httpx|aiohttp|urllib3?|(?:Async|Test|API)Client|ClientSession|PoolManager|test_client",
    base=r"\bbase_url=|\bClientSession\((?=f?[\"']|[\w.]+[,)])",
    mocks=r"\b(?:requests_mock|aioresponses)\b",
    wrappers=r"str|URL|Request",
    joiners=r"urljoin|url_path_join|(?:posixpath|path)\.join",
)
