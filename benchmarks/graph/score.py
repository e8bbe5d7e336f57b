"""Judges a tool's answers by an oracle's. Of an edge it reads only the file, the line and the target."""

from collections import defaultdict

from msgspec import Struct

from benchmarks.graph.answers import Answers, Definition, Edge
from benchmarks.graph.source import Source
from benchmarks.graph.truth import Defined, Place, Site, Truth


class Counts(Struct):
    right: int = 0  # Sites whose edges are all right.
    wrong: int = 0  # Sites with a wrong edge. An edge where the oracle sees no site counts as one.
    found: int = 0  # Of `calls`, those with a right edge.
    calls: int = 0  # Call sites that the oracle binds inside the repository.
    unjudged: int = 0  # Edges.
    outlined: int = 0
    defined: int = 0


class Score(Struct):
    counts: Counts
    wrong: list[tuple[Edge, Site | None]]
    missed: list[Site]
    not_outlined: list[Defined]


def score(truth: Truth, answers: Answers, source: Source) -> Score:
    oracle = _Oracle(truth, source)
    answered: set[int] = set()
    wrong: list[tuple[Edge, int | None]] = []
    unjudged = 0
    for edge in {(edge.file, edge.line, edge.target): edge for edge in answers.edges}.values():
        if not oracle.saw(edge):
            unjudged += 1
        elif agreeing := oracle.agreeing(edge):
            answered.update(agreeing)
        elif (meant := oracle.meant_by(edge)) is not None and not truth.sites[meant].bound:
            unjudged += 1
        else:
            wrong.append((edge, meant))
    spoiled = {at for _, at in wrong if at is not None}
    strays = {(edge.file, edge.line, edge.target.name) for edge, at in wrong if at is None}
    calls = [at for at, site in enumerate(truth.sites) if site.call and site.bound and site.targets]
    missed = [truth.sites[at] for at in calls if at not in answered]
    outlined = {place for definition in answers.definitions for place in oracle.places(definition)}
    not_outlined = [defined for defined in truth.defined if (defined.file, defined.line) not in outlined]
    counts = Counts(
        right=len(answered - spoiled),
        wrong=len(spoiled) + len(strays),
        found=len(calls) - len(missed),
        calls=len(calls),
        unjudged=unjudged,
        outlined=len(truth.defined) - len(not_outlined),
        defined=len(truth.defined),
    )
    return Score(counts, [(edge, None if at is None else truth.sites[at]) for edge, at in wrong], missed, not_outlined)


class _Oracle:
    """Arranges a `Truth` for look-ups. A site is known by its position in the truth's list."""

    def __init__(self, truth: Truth, source: Source) -> None:
        self._sites = truth.sites
        self._source = source
        self._unseen: dict[str, list[range]] = {file: [] for file in truth.files}
        for file, first, last in truth.unseen:
            self._unseen.get(file, []).append(range(first, last + 1))
        self._near: defaultdict[Place, list[int]] = defaultdict(list)
        for at, site in sorted(enumerate(truth.sites), key=lambda pair: pair[1].line):
            for line in {site.line, source.chain_start(site.file, site.line)}:
                self._near[site.file, line].append(at)
        self._overridden: defaultdict[Place, list[Place]] = defaultdict(list)
        for method, base in truth.overrides:
            self._overridden[method].append(base)
        self._name_lines: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for defined in truth.defined:
            self._name_lines[defined.file, defined.name].append(defined.line)

    def saw(self, edge: Edge) -> bool:
        return edge.file in self._unseen and not any(edge.line in lines for lines in self._unseen[edge.file])

    def places(self, definition: Definition) -> set[Place]:
        """Return the places at which a tool may report a definition: its first line, and the line of its name."""
        file = definition.file
        name = definition.name
        lines = range(definition.start, definition.end + 1)
        known = min((line for line in self._name_lines[file, name] if line in lines), default=lines.start)
        written = next((line for line in lines if self._source.has_word(file, line, name)), lines.start)
        return {(file, lines.start), (file, known), (file, written)}

    def agreeing(self, edge: Edge) -> list[int]:
        """Return the sites that are bound to the edge's target, or to a method that it overrides."""
        places = self.places(edge.target)
        places.update([base for place in places for base in self._overridden[place]])
        near = self._near[edge.file, edge.line]
        return [at for at in near if self._sites[at].bound and places.intersection(self._sites[at].targets)]

    def meant_by(self, edge: Edge) -> int | None:
        """Guess the site of an edge that no site agrees with. A site that the oracle could not bind is preferred."""
        near = self._near[edge.file, edge.line]
        name = edge.target.name
        if named := [at for at in near if self._sites[at].name == name]:
            return min(named, key=lambda at: self._sites[at].bound)
        if self._source.has_word(edge.file, edge.line, name):
            return None
        return next((at for at in near if not self._sites[at].bound), None)  # It is called by another name.
