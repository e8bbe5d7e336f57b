"""Words a `change_impact` reply: the changes, the code they affect, the tests to run, and what was left out."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from satori.index.past import MAX_BYTES, MAX_FILES
from satori.source.ids import split_id
from satori.tools.call import Call
from satori.tools.impact_fields import DEFAULT_LIMIT, MAX_LIMIT, Findings
from satori.tools.text import count, fitting
from satori.tools.tool import Fields

_TITLES_CHARS = 540
_COMMIT_CHARS = 10
_CUT_CHARS = 200  # Beside the arguments of the call that gets the rest.
_MAX_NAME_CHARS = 120
_TESTS_PER_FILE = 3
_DETAILED_FILES = 8
_UNSEEN = "uses by reflection, from a framework, a template, configuration or another process cannot be seen"
_VERBS = {
    "call": "calls",
    "callback": "passes",
    "mention": "uses",
    "inherit": "inherits",
    "override": "overrides",
    "import": "imports",
    "member": "has",
    "dangling": "STILL USES",
}


class ImpactText:
    def __init__(self, call: Call, findings: Findings) -> None:
        self._call, self._found = call, findings
        self._asked = {k: v for k, v in findings.asked.items() if (k, v) not in (("depth", 3), ("base", "HEAD"))}
        self._old_ids = {
            entry["symbolId"]: entry["oldSymbolId"] for entry in findings.changed if "oldSymbolId" in entry
        }

    def recommend(self) -> None:
        """The next step is the last that the text would name."""
        found = self._found
        list(self._notes())
        if max(len(found.changed), len(found.affected), len(found.tests)) > found.limit:
            self._whole()

    def lines(self, budget: int) -> list[str]:
        found, notes = self._found, fitting(self._notes(), budget // 3)
        if not found.changed:
            return [f"No changes{self._scope()}.", *notes]
        sections = [list(self._changed()), list(self._affected()), list(self._tests())]
        budget -= _size(notes) + _TITLES_CHARS + _CUT_CHARS + len(str(found.asked)) + len(self._call.root)
        changed, affected, tests = kept = _shared(sections, budget)
        lines = [
            self._changed_title(),
            *changed,
            self._affected_title(),
            *affected,
            self._tests_title(),
            *tests,
            *notes,
        ]
        nouns = ("more change", "more affected symbol", "more test file")
        cut = [
            count(len(a) - len(b), noun) for a, b, noun in zip(sections, kept, nouns, strict=True) if len(a) > len(b)
        ]
        sizes = Counter(test["file"] for test in found.tests)
        if not cut and (len(sizes) > _DETAILED_FILES or max(sizes.values(), default=0) > _TESTS_PER_FILE):
            cut = ["Each test with its path"]
        return [*lines, f"{', '.join(cut)}: {self._whole()}"] if cut else lines

    def _scope(self) -> str:
        folder = f" in {self._call.within[:100]}" if "path" in self._found.asked else ""
        return f" since {self._base()}{folder}"

    def _base(self) -> str:
        base = self._found.base
        if not base or not base.commit:
            return "the start (there is no commit yet)"
        name = f"the merge base with {base.revision[:60]}" if base.is_merge_base else base.revision[:60]
        return f"{name} ({base.commit[:_COMMIT_CHARS]})"

    def _changed_title(self) -> str:
        if "symbol" in self._found.asked:
            return "If this changes:"
        return f"Changed{self._scope()}, in {count(len({entry['file'] for entry in self._found.changed}), 'file')}:"

    def _changed(self) -> Iterator[str]:
        """What is gone comes first, since a cut takes from the end."""
        found, file = self._found, ""
        if "symbol" in found.asked:
            yield f"  {found.asked['symbol']}  (line {found.changed[0]['line']})"
            return
        losing = {entry["file"] for entry in found.changed if entry["change"] in ("deleted", "renamed")}
        for entry in sorted(found.changed, key=lambda entry: (not entry["graph"], entry["file"] not in losing)):
            if entry["symbolId"] in found.implied:
                continue
            what, heading, file = entry["change"], entry["file"] != file, entry["file"]
            if old := entry.get("oldSymbolId"):
                old_file, old_name = split_id(old, found.files.__contains__)
                what += f" from {old_name if old_file == file and old_name else old}"
            if entry["kind"] != "file":
                yield f"{file}\n" * heading + f"  {entry['line']} {self._short(entry['symbolId'])}  {what}"
            elif entry["change"] == "modified" and entry["graph"]:
                inert = " (new imports or comments only; importers not followed)" * ("inert" in entry)
                yield f"{file}\n" * heading + f"  top level  modified{inert}"
            else:
                yield f"{file}  {what}" + " (no graph)" * (not entry["graph"])

    def _affected_title(self) -> str:
        affected = self._found.affected
        if not affected and self._found.unfollowed:
            return "Nothing outside tests was found to depend on it before the search was stopped."
        if not affected:
            return f"Nothing outside tests was found to depend on it. That is no proof: {_UNSEEN}."
        files = count(len({entry["file"] for entry in affected}), "file")
        return f"Affected: {count(len(affected), 'symbol')} in {files}, nearest first."

    def _affected(self) -> Iterator[str]:
        """One block for each. It starts with the headings that differ from those of the one before."""
        groups: dict[str, dict[str, list[Fields]]] = defaultdict(lambda: defaultdict(list))
        for entry in self._found.affected:
            groups[_distance(entry)][entry["file"]].append(entry)
        for distance, files in groups.items():
            headings = [distance]
            for file, entries in files.items():
                headings.append(file)
                for entry in sorted(entries, key=lambda entry: entry["line"]):
                    yield "\n".join([*headings, f"  {entry['line']} {self._path(entry)}"])
                    headings = []

    def _tests_title(self) -> str:
        tests = self._found.tests
        if not tests:
            return f"No test was found to reach it in {count(self._found.asked['depth'], 'step')}. That is no proof."
        return f"Tests: {len(tests):,} in {count(len({test['file'] for test in tests}), 'file')}, nearest first."

    def _tests(self) -> Iterator[str]:
        """One block for each file, those that can be run before their fixtures. Of many, most get only a count."""
        by_file: dict[str, list[Fields]] = defaultdict(list)
        for test in sorted(self._found.tests, key=lambda test: (test["use"] != "dangling", _is_fixture(test["file"]))):
            by_file[test["file"]].append(test)
        for position, (file, (first, *others)) in enumerate(by_file.items()):
            if position >= _DETAILED_FILES and first["use"] != "dangling":
                yield f"{file} ({1 + len(others):,})"
                continue
            names = [self._own_name(test) for test in others[: _TESTS_PER_FILE - 1]]
            names += [f"{more:,} more"] if (more := len(others) - len(names)) else []
            yield f"{file}\n  {first['line']} {self._path(first)}" + (f"; also {', '.join(names)}" if names else "")

    def _path(self, entry: Fields) -> str:
        if not entry["depth"]:
            return f"{self._own_name(entry)} is itself changed"
        via = entry["via"][1 : entry["depth"] + 1]
        if "name" in entry:
            via = [entry["name"]]
        elif entry["use"] == "dangling":
            via = [self._old_ids.get(via[0], via[0])]
        doubt = "" if entry["confidence"] == "exact" or entry["use"] == "dangling" else " (likely)"
        return f"{self._own_name(entry)} {_VERBS[entry['use']]} {' > '.join(map(self._short, via))}{doubt}"

    def _short(self, symbol_id: str) -> str:
        path, qualified = split_id(symbol_id, self._found.files.__contains__)
        return (qualified or path)[-_MAX_NAME_CHARS:]

    def _own_name(self, entry: Fields) -> str:
        return "top level" if entry["kind"] == "file" else self._short(entry["symbolId"])

    def _notes(self) -> Iterator[str]:
        found, recommend = self._found, self._call.recommend
        if blind := sum(not entry["graph"] for entry in found.changed):
            yield f"No graph for {count(blind, 'changed file')}, so what depends on those cannot be seen."
        if found.left_out:
            yield f"Not compared: {count(found.left_out, 'file')} that the index leaves out, and that may have changed."
        if found.has_submodules:
            yield "Changes inside submodules are not compared."
        if found.name_only:
            most = found.name_only[0]
            step = recommend(most["listedBy"]["tool"], **most["listedBy"]["args"])
            others = f", and {rest:,} for other names" if (rest := found.name_only_count - most["count"]) else ""
            places = count(most["count"], "place")
            yield f"Not followed: {places} where only the name `{most['name'][:60]}` matches{others}: {step}"
        if found.unfollowed:
            yield (
                f"Stopped at the limit of size or time, with {count(found.unfollowed, 'symbol')} not followed further. "
                "Raise `limit`, or ask about one of them."
            )
        elif found.goes_on:
            yield f"More may lie beyond {count(found.asked['depth'], 'step')}: raise `depth`."
        if found.unexamined:
            folder = f"{self._call.root}/{found.unexamined[0].rpartition('/')[0] or found.unexamined[0]}"
            yield (
                f"Not examined: {count(len(found.unexamined), 'more changed file')}, past the limit of "
                f"{MAX_FILES} files or {MAX_BYTES // 10**6} MB. Take a folder at a time: "
                + recommend("change_impact", **self._asked | {"path": folder})
            )

    def _whole(self) -> str:
        found = self._found
        longest = max(len(found.changed), len(found.affected), len(found.tests))
        limit = {"limit": min(longest, MAX_LIMIT)} if longest > min(found.limit, DEFAULT_LIMIT) else {}
        return self._call.recommend("change_impact", **self._asked | limit | {"format": "json"})


def _is_fixture(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    return "test" not in name and "spec" not in name


def _distance(entry: Fields) -> str:
    if entry["use"] == "dangling":
        return "Broken, by a name that leads nowhere now:"
    return "Directly:" if entry["depth"] == 1 else f"{entry['depth']} steps away:"


def _size(blocks: list[str]) -> int:
    return sum(len(block) + 1 for block in blocks)


def _shared(sections: list[list[str]], budget: int) -> list[list[str]]:
    """Each gets an equal share, and what the shorter ones leave."""
    kept = list(sections)
    for done, at in enumerate(sorted(range(len(sections)), key=lambda at: _size(sections[at]))):
        kept[at] = fitting(sections[at], budget // (len(sections) - done))
        budget -= _size(kept[at])
    return kept
