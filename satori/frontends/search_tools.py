"""The tools that search. They stand apart so that a host's first search need not wait for the others' imports."""

from satori.api.pages import ContinueRequest, continue_search
from satori.api.search import SearchRequest, search_codebase
from satori.frontends.render.search import page_json, page_text, search_chars, search_json, search_text
from satori.frontends.tool import PACKAGE_HINT, PATH_HINT, REPOS_HINT, Tool, by_name

SEARCH_TOOLS = by_name(
    Tool(
        search_codebase,
        SearchRequest,
        search_json,
        search_text,
        "Search the code",
        "Use before grep or opening files, to find where something happens or is defined. Ask in plain words, or give"
        " a name, path, URL, error or whole issue. Returns the owning functions and classes, best first, as they are "
        "now.",
        hints={
            "query": 'Optional filters: lang:go path:src -path:tests kind:class must:"some text" regex:"a|b" exclude:X',
            "path": PATH_HINT,
            "scope": "Default runtime: code first. history: commits.",
            "groupBy": "line, with must: or regex:, lists every match as grep does.",
            "disclosureLimit": "On the first page.",
            "repos": REPOS_HINT,
            "package": PACKAGE_HINT,
        },
        is_always_loaded=True,
        max_chars=search_chars,
    ),
    Tool(
        continue_search,
        ContinueRequest,
        page_json,
        page_text,
        "More search results",
        "Use when a search offers more results.",
        hints={},
    ),
)
