"""A page of a result set, as both search tools give it."""

from typing import Any

from satori.source.reading import is_unchanged
from satori.tools.call import Call
from satori.tools.result_sets import ResultSet
from satori.tools.text import LAST_LINE_CHARS, fitting
from satori.tools.tool import Fields, Reply, Shown

MAX_RESULTS = 200


def page(call: Call, frozen: ResultSet, handle: str, offset: int, limit: int, check_files: bool) -> Reply:
    total, end = len(frozen.results), min(offset + limit, len(frozen.results))
    results: list[dict[str, Any]] = [result.fields(frozen.needles) for result in frozen.results[offset:end]]
    if check_files:
        for result, held in zip(results, frozen.results[offset:end], strict=True):
            if not is_unchanged(frozen.root, held.file, held.language, held.digest):
                result["stale"] = True
                if frozen.stale:
                    result["preview"] = ""
    fields: Fields = {
        "results": results,
        "continuation": {"handle": handle, "offset": end, "complete": end == total},
        "omittedBeyondLimitGroupCount": frozen.omitted,
    }
    if end < total:
        call.recommend("continue_search", handle=handle, offset=end)

    def text(budget: int) -> list[str]:
        blocks = (_block(rank, result) for rank, result in enumerate(results, offset + 1))
        lines = fitting(blocks, budget - LAST_LINE_CHARS)
        if (shown := offset + len(lines)) < total:
            step = call.recommend("continue_search", handle=handle, offset=shown)
            lines.append(f"{total - shown} more: {step}")
        elif frozen.omitted:
            remedy = "raise it, or narrow the query" if total < MAX_RESULTS else "narrow the query to see them"
            lines.append(f"At least {frozen.omitted} more are past `limit`: {remedy}.")
        where = "" if frozen.is_whole else " in indexed files"
        return lines or [f"No more results{where}." if total else f"No matches{where}."]

    shown = [Shown(r.file, r.start_line, r.end_line, r.symbol_id) for r in frozen.results[offset:end]]
    return Reply(fields, text, shown=shown)


def _block(rank: int, result: dict[str, Any]) -> str:
    lines = [f"{rank}. {result['symbolId']} ({result['kind']}, {result['startLine']}-{result['endLine']})"]
    if result.get("stale"):
        lines[0] += " [stale: the file has changed]"
    lines += filter(None, result["preview"].split("\n"))
    if "signals" in result:
        lines.append(f"score {result['score']}: " + ", ".join(f"{k} {v}" for k, v in result["signals"].items() if v))
    return "\n   ".join(lines)
