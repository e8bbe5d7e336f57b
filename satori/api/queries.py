"""Tells a caller how a query was read, and gives the call that was probably meant."""

from satori.api.replies import Header, Place
from satori.core.errors import NextCall
from satori.search.query.lookalikes import pattern_meant, regex_operator
from satori.search.query.parsing import Query
from satori.source.secrets import MASK, mask_secrets

_MAX_OPERATOR_WARNINGS = 3


def warn_of_reading(query: Query, header: Header) -> None:
    for note in query.warnings[:_MAX_OPERATOR_WARNINGS]:
        header.warn("UNKNOWN_OPERATOR", note)
    for operator in query.unquoted[:_MAX_OPERATOR_WARNINGS]:
        header.warn("UNQUOTED_VALUE", f"Read as {operator}. Quote a value to say where it ends.")
    texts = query.must + [pattern.written.encode() for pattern in query.patterns]
    if any(mask_secrets(text) != text for text in texts):
        header.warn("NOT_SEARCHED", f"Keys and tokens are masked, so none is found. For their places: must:{MASK}")


def suggest_pattern(query: Query, scope: str, header: Header, has_text: bool, has_results: bool) -> NextCall | None:
    """Warn of a query that seems to be meant as a pattern, and return the call that would run it.

    `has_text` says that the repository holds the query as it is written, which is then no pattern.
    """
    assert header.place
    if not query.requires_text:
        written = "" if has_text else query.text
        problem = "This was searched as words. To run it as a pattern"
    elif not has_results and len(query.must) + len(query.patterns) == 1:
        written = query.must[0].decode() if query.must else query.patterns[0].written
        problem = "must: takes exact text. As a pattern" if query.must else r"\| is a bar, and | a choice. For a choice"
    else:
        return None
    pattern = pattern_meant(written)
    if not pattern or (query.patterns and pattern == written):
        return None
    call = call_for_lines(header.place, " ".join([regex_operator(pattern), *query.filters]), scope)
    header.warn("LOOKS_LIKE_PATTERN", f"{problem}: {call}", call)
    return call


def call_for_lines(place: Place, query: str, scope: str, **more: object) -> NextCall:
    """Make the call that lists a query's lines, in the same part of the repository."""
    if scope == "docs":
        more["scope"] = scope
    if place.within:
        more["path"] = f"{place.root}/{place.within}"
    return place.call("search_codebase", query=query, groupBy="line", **more)
