"""Renders the callees outside the repository, by package."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from satori.api.lead_records import OutsideCallee, title_of
from satori.core.wording import count, first_few, fitting
from satori.frontends.render.style import Style

_STANDARD_NAMES = 12
_LINES_OF_ONE_NAME = 4
_ENDING_CHARS = 60
_MAX_PROBLEM_CHARS = 300


def outside_lines(callees: Sequence[OutsideCallee], omitted: int, style: Style, budget: int) -> list[str]:
    """One call stands for each package, since the others differ from it only in `symbol`."""
    if not callees:
        return []
    blocks = list(_blocks([each for each in callees if not each.standard], style))
    standard = list(dict.fromkeys(each.name for each in callees if each.standard))
    if standard:
        blocks.append(f"Standard library: {first_few(standard, _STANDARD_NAMES)}")
    kept = fitting(blocks, budget - _ENDING_CHARS)
    if len(kept) < len(blocks):
        kept.append(f"{count(len(blocks) - len(kept), 'more name')} from outside (see JSON).")
    elif omitted:
        kept.append(f"{count(omitted, 'more call')} to outside: ask about a smaller symbol.")
    return kept


def _blocks(callees: list[OutsideCallee], style: Style) -> Iterator[str]:
    """Yield one for each name. The first of a package starts with its heading."""
    packages: dict[object, dict[str, list[OutsideCallee]]] = defaultdict(lambda: defaultdict(list))
    for callee in callees:
        packages[callee.package][callee.name].append(callee)
    for names in packages.values():
        for position, (name, places) in enumerate(names.items()):
            lines = list(dict.fromkeys(str(each.line) for each in places))
            block = f"  {first_few(lines, _LINES_OF_ONE_NAME)} -> {name}"
            yield block if position else f"{_heading(places[0], len(names), style)}\n{block}"


def _heading(first: OutsideCallee, names: int, style: Style) -> str:
    where = f"In {title_of(first.package)}" if first.package else "In an unknown package"
    if first.call is None:
        if first.package and first.problem.startswith(first.package.name):
            return first.problem[:_MAX_PROBLEM_CHARS]
        return f"{where}: {first.problem[:_MAX_PROBLEM_CHARS]}"
    return f"{where}, {'each opened like' if names > 1 else 'opened by'} {style.spell(first.call)}"
