"""Scores Swift for Apple's platforms, which no compiler here can build, on model-labelled samples.

    python -m benchmarks.graph.oracles.swift_sample WORK [SUBJECT...] [--unlabelled]

Precision is taken on 100 of each tool's edges. Recall is taken on 100 calls of the repository's own code, which are
found by pattern and so owe nothing to either tool. Each sample is the first by a seeded hash, so a tool whose answers
change a little needs few new labels. `--unlabelled` lists those sites, without saying what any tool answered.

A line of `swift_labels/SUBJECT.txt` has a site (file, line and name), then the places of its targets. Those are the
declaration that is called, any that override or implement it, and the type that is made. `-` is a call that leaves the
repository's Swift, or no call at all.
"""

import argparse
import hashlib
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.graph.answers import Answers, Edge, ask_codegraph
from benchmarks.graph.cache import cached
from benchmarks.graph.download import download
from benchmarks.graph.source import Source
from benchmarks.graph.survey import ask_satori
from benchmarks.graph.truth import Place, Subject

SAMPLED = [
    Subject("capacitor-ios", "swift", "npm", "@capacitor/ios", "9.1.0"),
    Subject("lottie-ios", "swift", "npm", "lottie-ios", "4.6.1"),
    Subject("react-native-ios-utilities", "swift", "npm", "react-native-ios-utilities", "5.2.0", held_out=True),
]
SEED = "satori"
SIZE = 100

_LABELS = Path(__file__).with_name("swift_labels")
_MAX_CHAIN = 40  # Lines between the start of a chain of calls, where a tool may put an edge, and the name.
_PROSE = re.compile(r'//[^\n]*|/\*.*?\*/|""".*?"""|"(?:[^"\\\n]|\\[^(])*"', re.DOTALL)
_DECLARED = re.compile(r"\b(?:func|class|struct|enum|actor|protocol|typealias|extension) +`?(\w+)|\bcase +(\w+)\(")
_CALLED = re.compile(r"(\w+)`?\??(?:<[\w., ]+>)?(?:\(| \{)")
_DECLARING = re.compile(r"\b(?:func|class|struct|enum|actor|protocol|extension|case)\b[^={]*$|(?:->|:) *$")


class Call(NamedTuple):
    file: str
    line: int
    name: str  # For an edge to an initialiser it is `init`, however the call is written.


class Figures(NamedTuple):
    right: int
    judged: int
    found: int
    calls: int


def shuffled(items: Iterable[tuple[object, ...]]) -> list[int]:
    """Return the positions of some items, in an order that does not depend on which others there are."""
    keys = [hashlib.sha256(f"{SEED}{tuple(item)}".encode()).digest() for item in items]
    return sorted(range(len(keys)), key=keys.__getitem__)


def possible_calls(root: Path, files: list[str]) -> list[Call]:
    """Return, shuffled, each place where a name that the repository declares is written as if it were called."""
    texts = {file: (root / file).read_text(errors="replace") for file in files}
    code = {file: _PROSE.sub(lambda prose: "\n" * prose[0].count("\n"), text) for file, text in texts.items()}
    declared = {name or case for text in code.values() for name, case in _DECLARED.findall(text)} | {"init", "Self"}
    found = {
        Call(file, number, call[1]): None
        for file, text in code.items()
        for number, line in enumerate(text.split("\n"), 1)
        for call in _CALLED.finditer(line)
        if call[1] in declared and not _is_declaration(line[: call.start()], call)
    }
    listed = list(found)
    return [listed[at] for at in shuffled(listed)]


def _is_declaration(before: str, call: re.Match[str]) -> bool:
    if call[1] == "init":
        return not before.endswith(".")
    return bool(_DECLARING.search(before)) and (call[0].endswith("{") or not before.rstrip().endswith(":"))


def sampled_edges(answers: Answers) -> list[Edge]:
    own = (edge for edge in answers.edges if edge.file.endswith(".swift"))
    edges = list({(edge.file, edge.line, edge.target): edge for edge in own}.values())
    order = shuffled((edge.file, edge.line, edge.target.file, edge.target.name, edge.target.end) for edge in edges)
    return [edges[at] for at in order[:SIZE]]


def call_of(edge: Edge, source: Source) -> Call:
    """Return the site that an edge stands for."""
    name = edge.target.name
    later = range(edge.line, edge.line + _MAX_CHAIN)
    named = (line for line in later if source.has_word(edge.file, line, name))
    in_chain = (line for line in named if edge.line in (line, source.chain_start(edge.file, line)))
    return Call(edge.file, next(in_chain, edge.line), name)


def read_labels(subject: str) -> dict[Call, list[Place]]:
    path = _LABELS / f"{subject}.txt"
    labels = {}
    for row in path.read_text().splitlines() if path.exists() else ():
        file, line, name, *targets = row.split("\t")
        places = (target.rpartition(":") for target in targets if target != "-")
        labels[Call(file, int(line), name)] = [(path, int(number)) for path, _, number in places]
    return labels


def agrees(edge: Edge, targets: list[Place], source: Source) -> bool:
    """Tell whether an edge leads to a target. An extension of the type that is made counts as that type."""
    target = edge.target
    named = [(file, line) for file, line in targets if source.has_word(file, line, target.name)]
    if named and re.search(rf"\bextension [\w.]*\b{re.escape(target.name)}\b", source.line(target.file, target.start)):
        return any(re.search(rf"\b(?:class|struct|enum|actor) {target.name}\b", source.line(*place)) for place in named)
    return any(file == target.file and target.start <= line <= target.end for file, line in named)


def sampled_calls(calls: list[Call], labels: dict[Call, list[Place]]) -> Iterator[Call]:
    """Yield calls until enough of them are of the repository's own code, or have no label yet."""
    count = 0
    for call in calls:
        if count < SIZE and labels.get(call, True):
            count += 1
            yield call


def figures(answers: Answers, calls: list[Call], labels: dict[Call, list[Place]], source: Source) -> Figures:
    judged = [(edge, labels[call]) for edge in sampled_edges(answers) if (call := call_of(edge, source)) in labels]
    labelled = [call for call in calls if call in labels]
    found = 0
    for call in labelled:
        lines = call.line, source.chain_start(call.file, call.line)
        near = (edge for edge in answers.edges if edge.file == call.file and edge.line in lines)
        found += any(agrees(edge, labels[call], source) for edge in near)
    return Figures(sum(agrees(edge, targets, source) for edge, targets in judged), len(judged), found, len(labelled))


def _measure(subject: Subject, work: Path, lists_unlabelled: bool) -> None:
    root = download(subject, work / "subjects")
    files = sorted(str(path.relative_to(root)) for path in root.rglob("*.swift"))
    source = Source(root)
    tools = {
        "Satori": ask_satori(str(Path(sys.executable).with_name("satori")), root, files),
        "codegraph": cached(work / f"peer/{subject.name}.json", Answers, lambda: ask_codegraph(root, work / "tools")),
    }
    labels = read_labels(subject.name)
    calls = list(sampled_calls(possible_calls(root, files), labels))
    wanted = {*calls, *(call_of(edge, source) for answers in tools.values() for edge in sampled_edges(answers))}
    unlabelled = sorted(wanted - labels.keys())
    for fault in tools["Satori"].faults:
        print(f"{subject.name}: {fault}", file=sys.stderr)
    if lists_unlabelled:
        print(*("\t".join(map(str, call)) for call in unlabelled), sep="\n")
        return
    for tool, answers in tools.items():
        right, judged, found, total = figures(answers, calls, labels, source)
        print(f"{subject.name}, {tool}: {right} of {judged} edges are right, and {found} of {total} calls are found")
    if unlabelled:
        print(f"{subject.name}: {len(unlabelled)} sampled sites have no label, and are left out")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("subjects", nargs="*", metavar="subject")
    parser.add_argument("--unlabelled", action="store_true")
    options = parser.parse_args()
    if unknown := set(options.subjects) - {subject.name for subject in SAMPLED}:
        parser.error(f"no subject is called {min(unknown)!r}")
    for subject in SAMPLED:
        if not options.subjects or subject.name in options.subjects:
            _measure(subject, options.work.resolve(), options.unlabelled)


if __name__ == "__main__":
    main()
