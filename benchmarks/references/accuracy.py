"""Scores references against Pyright's and TypeScript's. The method was fixed before the first result.

Sample. The oracle's side lists what files and types define, without locals, constructors and names such as
`__call__`. It shuffles them with a fixed seed, and takes the first 150 that have a use. Satori is asked by the
symbol's id, or else by its qualified name. If it answers to neither, all of that symbol's references are absent.

Truth. A true reference is a (file, line, column) that the oracle's "find all references" gives, other than the
definition that was asked about and keywords such as `this`.

- Aliases: a name that an import or export gives to the symbol is a true reference, and so are its uses. Pyright does
  not list them, so there they are the places where "go to definition" leads to the symbol. After `b = a`, `b` is
  another symbol.
- Overrides: they and their uses are true where the oracle lists them. Where it does not, a rename may or may not
  want them, so they are not judged. The same holds for a TypeScript value and type that share one symbol.

Precision is the share of true references among the places that Satori calls `exact` or `likely` and that can be
judged. A place is not judged, and is counted apart, if it is in a file outside the oracle's program, or if it has the
symbol's name and the oracle binds it to nothing: a member of an untyped receiver, a key of an untyped object, or a word
in a string or comment. Any other place is wrong, also one with a wrong column or a false alias.

Recall is the share of true references in code that Satori calls `exact` or `likely`. A link in a documentation
comment is rightly `text`, so it does not count for recall.

A true reference, in code or in a comment, is lost if Satori calls it `other` or does not list it.

Figures pool all references, and the targets apply to those. The means by symbol show whether a few symbols decide.
"""

from collections import Counter
from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

from benchmarks.client import Json
from benchmarks.graph.source import Source
from benchmarks.references.answers import symbol_id
from benchmarks.references.truth import Case, Place, Symbol
from benchmarks.report import Target

_SURE = ("exact", "likely")
_MISSES = ("wrong", "other", "absent", "unsure")
_MISSES_SHOWN = 8  # For each symbol and outcome.
_HEADER = (
    "| | symbols | not found | true | precision | recall | `other` | absent | lost per 1,000 | not judged "
    "| precision by symbol | recall by symbol |"
)


class Score(NamedTuple):
    symbol: Symbol
    answer: dict[Place, Json] | None  # None if Satori does not know the symbol.
    outcomes: dict[Place, str]


def score(case: Case, files: set[str], answer: dict[Place, Json] | None) -> Score:
    confidences = {at: row["confidence"] for at, row in (answer or {}).items()}
    outcomes = {}
    for at in case.references | case.in_comments:
        confidence = confidences.get(at, "absent")
        if confidence in ("other", "absent"):
            outcomes[at] = confidence
        elif at in case.in_comments:
            outcomes[at] = "in a comment"
        else:
            outcomes[at] = "right" if confidence in _SURE else "unsure"
    for at in confidences.keys() - outcomes.keys() - {case.symbol.at}:
        if confidences[at] in _SURE:
            is_judged = at.file in files and at not in case.unbound and at not in case.related
            outcomes[at] = "wrong" if is_judged else "not judged"
    comments_lost = (at for at in case.in_comments if outcomes[at] != "in a comment")
    return Score(case.symbol, answer, outcomes | {at: f"{outcomes[at]} in a comment" for at in comments_lost})


class _Tally:
    def __init__(self, scores: list[Score]) -> None:
        self.counts = counts = Counter(outcome for each in scores for outcome in each.outcomes.values())
        in_code = counts["right"] + counts["unsure"] + counts["other"] + counts["absent"]
        self.other = counts["other"] + counts["other in a comment"]
        self.absent = counts["absent"] + counts["absent in a comment"]
        self.true = counts.total() - counts["wrong"] - counts["not judged"]
        judged = counts["right"] + counts["wrong"]
        self.precision = counts["right"] / judged if judged else None
        self.recall = counts["right"] / in_code
        self.lost = 1000 * (self.other + self.absent) / self.true


def table(groups: dict[str, list[Score]]) -> str:
    lines = [_HEADER, "|---|" + "--:|" * (_HEADER.count("|") - 2)]
    for title, scores in groups.items():
        tally = _Tally(scores)
        by_symbol = [_Tally([each]) for each in scores]
        precisions = [each.precision for each in by_symbol if each.precision is not None]
        cells = (
            len(scores),
            sum(each.answer is None for each in scores),
            tally.true,
            "" if tally.precision is None else f"{tally.precision:.3f}",
            f"{tally.recall:.3f}",
            tally.other,
            tally.absent,
            f"{tally.lost:.1f}",
            tally.counts["not judged"],
            f"{fmean(precisions):.3f}" if precisions else "",
            f"{fmean(each.recall for each in by_symbol):.3f}",
        )
        lines.append(f"| {title} | {' | '.join(map(str, cells))} |")
    return "\n".join(lines)


def targets(title: str, scores: list[Score]) -> list[Target]:
    tally = _Tally(scores)
    return [
        Target(f"{title}: precision", tally.precision, 0.98, at_least=True),
        Target(f"{title}: recall", tally.recall, 0.90, at_least=True),
        Target(f"{title}: lost per 1,000", tally.lost, 1),
    ]


def misses(scores: list[Score], source: Source) -> Iterator[str]:
    """Yield the wrong and missed places with their source lines, by outcome and by the kind of symbol."""
    for outcome in _MISSES:
        for each in sorted(scores, key=lambda each: (each.symbol.kind, each.symbol.at)):
            if not (places := sorted(at for at, own in each.outcomes.items() if own.startswith(outcome))):
                continue
            remark = ", the symbol was not found" if each.answer is None else ""
            yield f"{outcome} {each.symbol.kind} {symbol_id(each.symbol)} ({len(places)}{remark})"
            for at in places[:_MISSES_SHOWN]:
                row = (each.answer or {}).get(at)
                said = f" [{row['confidence']} {row['role']}]" if row else ""
                yield f"    {at.file}:{at.line}:{at.column}{said} {source.line(at.file, at.line).strip()[:140]}"
