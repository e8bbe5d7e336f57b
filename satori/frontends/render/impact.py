"""Renders an impact: the changes, the code that they affect, the tests to run, and what was left out."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from satori.api.findings import Changed, Findings, Hunk, Reached
from satori.api.impact import ImpactReply
from satori.core.ids import SymbolId
from satori.core.wording import count, first_few, fitting, size_of
from satori.frontends.render.commands import plan_lines
from satori.frontends.render.compared import compared_json, compared_lines, since
from satori.frontends.render.impact_roots import with_roots
from satori.frontends.render.leftovers import leftovers_json, leftovers_text
from satori.frontends.render.style import Json, Style
from satori.index.past import MAX_BYTES, MAX_FILES

_TITLES_CHARS = 540
_CUT_CHARS = 200  # For the last line, beside its call.
_MAX_NAME_CHARS = 120
_MAX_HUNKS = 6
_TESTS_PER_FILE = 3
_DETAILED_FILES = 8
_LISTED_FILES = 40
_MAX_STEPS = 4
_MAX_UNFOLLOWED = 10
_UNSEEN = "uses by reflection, from a framework, a template, configuration or another process cannot be seen"
_VERBS = {
    "call": "calls",
    "callback": "passes",
    "route": "is served by",
    "request": "requests",
    "mention": "uses",
    "inherit": "inherits",
    "override": "overrides",
    "import": "imports",
    "member": "has",
    "fixture": "has the fixture",
    "process": "starts",
    "dangling": "STILL USES",
}
_WEAK = {
    "name": " (weak: by a name)",
    "class": " (weak: by the class)",
    "imports": " (weak: by imports)",
    "layout": " (weak: by the layout)",
}


def impact_json(reply: ImpactReply, _style: Style) -> Json:
    found = reply.findings
    limit = reply.request.limit
    sizes = {"changed": len(found.changed), "affected": len(found.affected), "tests": len(found.tests)}
    fields = {
        "changed": found.changed[:limit],
        "affected": found.affected[:limit],
        "tests": found.tests[:limit],
        "omitted": {name: max(0, size - limit) for name, size in sizes.items()},
        "testFiles": found.test_files,
        "weakTestFiles": found.weak_test_files,
        "testCommands": found.plan.commands,
        "testFilesWithoutRunner": found.plan.without_runner,
        "nameOnlyCount": found.name_only_count,
        "nameOnly": found.name_only,
        "unfollowedCount": found.unfollowed_count,
        "unfollowedForTestsCount": len(found.unfollowed_for_tests),
        "unfollowedForTests": found.unfollowed_for_tests[:_MAX_UNFOLLOWED],
        "unexaminedFileCount": len(reply.unexamined),
        "unindexedFileCount": reply.unindexed_count,
        **leftovers_json(reply.left_behind),
        "baseCommit": reply.base.commit if reply.base and reply.base.commit else None,
        **compared_json(reply),
    }
    return with_roots(reply.header, fields)


def impact_text(reply: ImpactReply, style: Style, budget: int) -> list[str]:
    found = reply.findings
    caveats = fitting(_caveats(reply, style), budget // 3)
    if not found.changed:
        return [f"No changes{_scope(reply)}.", *caveats]
    caveats = [*plan_lines(found.plan, budget // 4), *caveats]
    old_ids = {entry.symbol_id: entry.old_symbol_id for entry in found.changed if entry.old_symbol_id}
    sections = {
        "more change": list(_changed(reply)),
        "more affected symbol": list(_affected(found.affected, old_ids)),
        "more test file": list(_tests(found, old_ids)),
    }
    call = style.spell(reply.call_for_everything())
    left = leftovers_text(reply.left_behind, [*found.affected, *_tests_with_lines(found)], call, budget // 4)
    budget -= size_of(left)
    shown = sections | {"more test file": sections["more test file"][:_LISTED_FILES]}
    kept = _share(shown, budget - size_of(caveats) - _TITLES_CHARS - _CUT_CHARS - len(call))
    changed, affected, tests = kept.values()
    lines = [
        _changed_title(reply),
        *changed,
        *left,
        _affected_title(reply),
        *affected,
        _tests_title(reply),
        *tests,
        *caveats,
    ]

    cut_counts = {noun: len(sections[noun]) - len(kept[noun]) for noun in sections}
    if cut := [count(number, noun) for noun, number in cut_counts.items() if number]:
        return [*lines, f"{', '.join(cut)}: {call}"]
    tests_by_file = Counter(test.file for test in found.tests)
    if len(tests_by_file) > _DETAILED_FILES or max(tests_by_file.values(), default=0) > _TESTS_PER_FILE:
        return [*lines, f"Each test with its path: {call}"]
    return lines


def _share(sections: dict[str, list[str]], budget: int) -> dict[str, list[str]]:
    """Give each section an equal share, and what the shorter ones leave."""
    kept = dict(sections)
    for done, name in enumerate(sorted(sections, key=lambda name: size_of(sections[name]))):
        kept[name] = fitting(sections[name], budget // (len(sections) - done))
        budget -= size_of(kept[name])
    return kept


def _scope(reply: ImpactReply) -> str:
    when = "" if reply.has_several_diffs else f" since {since(reply.base)}"
    return f"{when} in {reply.folder[:100]}" if reply.folder else when


def _changed_title(reply: ImpactReply) -> str:
    if reply.symbol_id:
        return "If this changes:"
    files = {entry.file for entry in reply.findings.changed}
    scope = _scope(reply)
    return f"Changed{scope}{',' if scope else ''} in {count(len(files), 'file')}:"


def _changed(reply: ImpactReply) -> Iterator[str]:
    """What is gone comes first, since a cut takes from the end."""
    found = reply.findings
    if reply.symbol_id:
        yield f"  {reply.symbol_id}  (line {found.changed[0].line})"
        return
    losing = {entry.file for entry in found.changed if entry.change in ("deleted", "renamed")}
    last_file = ""
    for entry in sorted(found.changed, key=lambda entry: (not entry.graph, entry.file not in losing)):
        if entry.symbol_id not in found.implied:
            yield _change_block(entry, heading="" if entry.file == last_file else f"{entry.file}\n")
            last_file = entry.file


def _change_block(entry: Changed, heading: str) -> str:
    what = entry.change
    if old := entry.old_symbol_id:
        what += f" from {old.qualified if old.file == entry.file and old.qualified else old}"
    if entry.hunks and entry.change in ("modified", "renamed"):
        what += f" at {first_few([_spelled(hunk) for hunk in entry.hunks], _MAX_HUNKS)}"
    if entry.kind != "file":
        return f"{heading}  {entry.line} {entry.name or _short(entry.symbol_id)}  {what}"
    if not entry.graph:
        return f"{entry.file}  {what} (no graph)"
    if entry.change != "modified":
        return f"{entry.file}  {what}"
    inert = " (new imports or comments only; importers not followed)" if entry.inert else ""
    return f"{heading}  top level  {what}{inert}"


def _spelled(hunk: Hunk) -> str:
    return f"{hunk.start_line}-{hunk.end_line}" if hunk.end_line > hunk.start_line else str(hunk.start_line)


def _affected_title(reply: ImpactReply) -> str:
    affected = reply.findings.affected
    if affected:
        files = count(len({entry.file for entry in affected}), "file")
        return f"Affected: {count(len(affected), 'symbol')} in {files}, nearest first."
    if reply.findings.unfollowed_count:
        return "Nothing outside tests was found to depend on it before the search was stopped."
    return f"Nothing outside tests was found to depend on it. That is no proof: {_UNSEEN}."


def _affected(affected: list[Reached], old_ids: dict[SymbolId, SymbolId]) -> Iterator[str]:
    """Yield one block for each. It starts with the headings that differ from those of the one before."""
    groups: dict[str, dict[str, list[Reached]]] = defaultdict(lambda: defaultdict(list))
    for entry in affected:
        groups[_distance(entry)][entry.file].append(entry)
    for distance, files in groups.items():
        headings = [distance]
        for file, entries in files.items():
            headings.append(file)
            for entry in sorted(entries, key=lambda entry: entry.line):
                yield "\n".join([*headings, f"  {entry.line} {_path(entry, old_ids)}"])
                headings = []


def _distance(entry: Reached) -> str:
    if entry.use == "dangling":
        return "Broken, by a name that leads nowhere now:"
    return "Directly:" if entry.depth == 1 else f"{entry.depth} steps away:"


def _tests_title(reply: ImpactReply) -> str:
    found = reply.findings
    if not found.tests and found.has_tests and any(entry.graph and not entry.inert for entry in found.changed):
        return "Tests: none. Its repository has no test files, and no other's test was found to reach it."
    if not found.tests:
        return "Tests: none chosen, as no code changed." if found.has_tests else "The index has no test files."
    weak = len(found.weak_test_files)
    doubt = f", {weak:,} of them on weak grounds" if weak else ""
    return f"Tests: {count(len(found.test_files), 'file')}{doubt}, likeliest first. Others may run it too."


def _tests_with_lines(found: Findings) -> list[Reached]:
    """Return the first test of each file that is listed. The others are shown without their lines."""
    firsts = {test.file: test for test in reversed(found.tests)}
    return [firsts[file] for file in found.test_files[:_LISTED_FILES]]


def _tests(found: Findings, old_ids: dict[SymbolId, SymbolId]) -> Iterator[str]:
    """Yield one block for each file. Of many, most get only their name."""
    by_file: dict[str, list[Reached]] = {file: [] for file in found.test_files}
    for test in found.tests:
        by_file[test.file].append(test)
    for position, (file, (first, *others)) in enumerate(by_file.items()):
        if first.use == "layout" or (position >= _DETAILED_FILES and first.use != "dangling"):
            yield f"{file}{_WEAK.get(first.basis, '')}"
            continue
        names = [_own_name(test) for test in others[: _TESTS_PER_FILE - 1]]
        if more := len(others) - len(names):
            names.append(f"{more:,} more")
        also = f"; also {', '.join(names)}" if names else ""
        yield f"{file}\n  {first.line} {_path(first, old_ids)}{also}"


def _path(entry: Reached, old_ids: dict[SymbolId, SymbolId]) -> str:
    """Say how the symbol reaches the change. A dangling use is shown with the name that it still has."""
    if not entry.depth:
        return f"{_own_name(entry)} is itself changed"
    if entry.old_name:
        return f"{_own_name(entry)} has moved from {entry.old_name}"
    via = entry.via[1 : entry.depth + 1]
    if entry.use == "dangling":
        via = [old_ids.get(via[0], via[0])]
    names = list(map(_short, via))
    if len(names) > _MAX_STEPS:
        names[2:-1] = [f"({len(names) - 3} more)"]
    steps = (entry.kind != "route" and entry.name[-_MAX_NAME_CHARS:]) or " > ".join(names)
    doubt = "" if entry.confidence == "exact" or entry.use == "dangling" else " (likely)"
    return f"{_own_name(entry)} {_VERBS[entry.use]} {steps}{_WEAK.get(entry.basis, doubt)}"


def _own_name(entry: Reached) -> str:
    if entry.kind == "route" and entry.name:
        return entry.name
    return "top level" if entry.kind == "file" else _short(entry.symbol_id)


def _short(symbol_id: SymbolId) -> str:
    return (symbol_id.qualified or symbol_id.file)[-_MAX_NAME_CHARS:]


def _caveats(reply: ImpactReply, style: Style) -> Iterator[str]:
    found = reply.findings
    yield from compared_lines(reply)
    if blind := sum(not entry.graph for entry in found.changed):
        yield f"No graph for {count(blind, 'changed file')}, so what depends on those cannot be seen."
    if reply.unindexed_count:
        files = count(reply.unindexed_count, "file")
        yield f"Not compared: {files} that the index leaves out, and that may have changed."
    if reply.has_submodules:
        yield "Changes inside submodules are not compared."
    if found.name_only:
        most = found.name_only[0]
        matches = f"{count(most.count, 'place')} where only the name `{most.name[:60]}` matches"
        if rest := found.name_only_count - most.count:
            matches += f", and {rest:,} for other names"
        yield f"Not followed: {matches}: {style.spell(reply.call_for_name_matches())}"
    further = reply.call_for_further()
    if found.unfollowed_count:
        symbols = count(found.unfollowed_count, "symbol")
        remedy = f"To go further: {style.spell(further)}" if further else "Ask about one of them."
        yield f"Stopped at the limit of size or time, with {symbols} not followed further. {remedy}"
    elif found.goes_deeper:
        deeper = reply.call_for_deeper()
        remedy = style.spell(deeper) if deeper else "ask about the furthest."
        yield f"More may be affected beyond {count(reply.request.depth, 'step')}: {remedy}"
    if found.unfollowed_for_tests:
        symbols = first_few([_short(symbol_id) for symbol_id in found.unfollowed_for_tests])
        remedy = f"Run the whole suite, or go further: {style.spell(further)}" if further else "Run the whole suite."
        yield f"The search for tests stopped early, and lacks those that come only through {symbols}. {remedy}"
    if reply.unexamined:
        files = count(len(reply.unexamined), "more changed file")
        limit = f"{MAX_FILES} files or {MAX_BYTES // 10**6} MB"
        call = style.spell(reply.call_for_unexamined())
        yield f"Not examined: {files}, past the limit of {limit}. Take a folder at a time: {call}"
