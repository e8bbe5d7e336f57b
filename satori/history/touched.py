"""Finds the symbols that a commit touched, by comparing each one's own lines before and after it."""

import functools
import re
from collections import Counter, defaultdict
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from satori.extract.facts import NO_SYMBOL, Symbol, line_owners, unnumbered
from satori.history.commits import Commit, Edit, edits_of, renames_in
from satori.history.comparisons import Comparison, Comparisons, Question, Touch
from satori.history.file_filter import FileFilter
from satori.history.matching import is_own_work
from satori.history.versions import MissingContent, Version, Versions
from satori.languages import load_language
from satori.languages.roles import role_of
from satori.source.filetypes import stem_of
from satori.source.git import GitFailed
from satori.source.reading import SourceFile
from satori.store.terms import terms_of

MAX_LISTED_FILES = 500
_FILES_AT_ONCE = 48
_LESSER_KINDS = ("field", "constant", "macro")
_WORD = re.compile(rb"\w")


class Touched(Struct):
    commit: Commit
    touches: list[Touch] = []
    unexamined: int = 0  # Files that were not compared, for want of time or of their content.
    passed_over: int = 0  # Files that were not compared, because the reply has no room for their symbols.
    unindexed: int = 0  # Files that the rules leave out.
    lacks_content: bool = False
    omitted: int = 0  # Symbols that `keep_likeliest` has dropped.

    def keep_likeliest(self, files: FileFilter, terms: set[str], most: int) -> None:
        """Put the files that were asked about first, then code before the rest, then names that have these terms."""

        @functools.cache
        def standing(path: str, file: SourceFile) -> tuple[bool, str]:
            return not files.passes(path), role_of(file.own_path, load_language(file.language), b"")

        def rank(touch: Touch) -> tuple[bool, bool, bool, int, bool]:
            is_aside, role = standing(touch.path, touch.file)
            if touch.symbol is None:
                return is_aside, True, role != "source", 0, False
            shared = terms.intersection(terms_of(f"{stem_of(touch.path)} {touch.symbol.qualified}".encode()).split())
            return is_aside, False, role != "source", -len(shared), touch.symbol.kind in _LESSER_KINDS

        self.omitted = max(0, len(self.touches) - most)
        self.touches = sorted(self.touches, key=rank)[:most]


def edits_in(versions: Versions, commits: list[Commit]) -> list[list[Edit] | None]:
    """List the files under the root that each commit changed, or None where git cannot say."""
    try:
        return list(_edits_in(versions, commits))
    except GitFailed:  # A partial clone may lack the trees of some.
        return [edits_in(versions, [commit])[0] for commit in commits] if len(commits) > 1 else [None]


def _edits_in(versions: Versions, commits: list[Commit]) -> list[list[Edit]]:
    """The first commits of a shallow clone seem to add every file, so they get none."""
    checkout = versions.checkout
    known = [commit.id for commit in commits if commit.id not in checkout.boundary]
    edits = edits_of(checkout, known, [checkout.from_top("")])
    return [_with_renames(versions, commit, edits.get(commit.id, [])) for commit in commits]


def _with_renames(versions: Versions, commit: Commit, edits: list[Edit]) -> list[Edit]:
    checkout = versions.checkout
    may_rename = any(not edit.blob for edit in edits) and any(not edit.old_blobs[0] for edit in edits)
    if may_rename and len(commit.parents) == 1:
        renames = {edit.path: edit for edit in renames_in(checkout, commit.id, commit.parents[0])}
        old_paths = {edit.old_path for edit in renames.values()}
        edits = [renames.get(edit.path, edit) for edit in edits if edit.path not in old_paths]
    elif len(commit.parents) > 1 and any(edit.blob and not all(edit.old_blobs) for edit in edits):
        edits = _with_renamed_sides(versions, commit, edits)
    return [edit for edit in edits if checkout.from_root(edit.path)]


def _with_renamed_sides(versions: Versions, merge: Commit, edits: list[Edit]) -> list[Edit]:
    """Fill in the files that a parent of a merge had under another name."""
    sides = []
    for parent in merge.parents:
        renames = renames_in(versions.checkout, merge.id, parent)
        sides.append({edit.path: edit.old_blobs[0] for edit in renames if versions.admission.readable(edit.old_path)})
    return [
        replace(
            edit, old_blobs=tuple(side.get(edit.path, blob) for side, blob in zip(sides, edit.old_blobs, strict=True))
        )
        for edit in edits
    ]


class Plan(Struct):
    """The files of one commit that are to be compared, in order."""

    touched: Touched
    questions: list[Question] = []
    step: int = _FILES_AT_ONCE
    enough: int | None = None  # No further step is taken once so many symbols are known.

    def settle_for(self, symbols: int, step: int, files: FileFilter, terms: set[str]) -> None:
        """If there are more files than symbols wanted, compare only the likeliest, `step` at a time."""
        if len(self.questions) > symbols:
            self.questions.sort(key=lambda question: _promise(question, files, terms))
            self.step = step
            self.enough = symbols


def plan_for(versions: Versions, commit: Commit, edits: list[Edit] | None, files: FileFilter) -> Plan:
    """List a commit's files that may be read, those that were asked about first."""
    if edits is None:
        return Plan(Touched(commit, lacks_content=True))
    plan = Plan(Touched(commit, unexamined=max(0, len(edits) - MAX_LISTED_FILES)))
    admission = versions.admission
    for edit in sorted(edits, key=lambda edit: not files.passes(edit.path))[:MAX_LISTED_FILES]:
        file = admission.readable(edit.path)
        if file and (edit.blob or any(edit.old_blobs)):
            old_file = file if edit.old_path == edit.path else admission.readable(edit.old_path)
            plan.questions.append(
                Question(versions.checkout.top, edit, file, old_file, admission.config.max_file_bytes)
            )
        else:
            plan.touched.unindexed += 1
    return plan


def read_ahead(versions: Versions, plans: list[Plan]) -> None:
    """Read the files of all the first steps with one call of git, if they are few."""
    questions = [question for plan in plans for question in plan.questions[: plan.step]]
    if len(questions) <= _FILES_AT_ONCE:
        with suppress(MissingContent):
            versions.many([side for question in questions for side in _sides(question.edit)])


def touched_by(versions: Versions, known: Comparisons, plan: Plan, max_bytes: int) -> Touched:
    """Compare files until about `max_bytes` have been read. Those that are left are named as a whole.

    A comparison that is known counts as read, so that a reply does not depend on the calls before it.
    """
    touched, questions = plan.touched, plan.questions
    answers = known.find(questions)
    for at, question in enumerate(questions):
        if plan.enough and at % plan.step == 0 and len(touched.touches) >= plan.enough:
            touched.passed_over = len(questions) - at
            break
        if max_bytes > 0 and question not in answers:
            end_of_step = at - at % plan.step + plan.step
            batch = [each for each in questions[at:end_of_step] if each not in answers]
            try:
                answers |= _compare_some(versions, batch, max_bytes)
            except MissingContent:
                touched.lacks_content = True
                max_bytes = 0
        if max_bytes > 0:
            touched.touches += answers[question].touches
            max_bytes -= answers[question].size
        else:
            touched.touches.append(Touch(question.edit.path, question.file))
            touched.unexamined += 1
    known.keep(answers)
    return touched


def _promise(question: Question, files: FileFilter, terms: set[str]) -> tuple[bool, bool, bool, int]:
    """Rank a file as `keep_likeliest` would rank its symbols, as far as its path tells."""
    edit, file = question.edit, question.file
    role = role_of(file.own_path, load_language(file.language), b"")
    shared = terms.intersection(terms_of(file.path.encode()).split())
    return not files.passes(edit.path), edit.old_blobs == (edit.blob,), role != "source", -len(shared)


def _compare_some(versions: Versions, questions: list[Question], max_bytes: int) -> dict[Question, Comparison]:
    """Compare the first files, up to about `max_bytes`. Raises MissingContent."""
    read = iter(versions.many([side for question in questions for side in _sides(question.edit)]))
    chosen = {}
    for question in questions:
        if max_bytes > 0:
            chosen[question] = [next(read) for _ in _sides(question.edit)]
            max_bytes -= _size(chosen[question])
    versions.parse(side for sides in chosen.values() for side in sides)
    answers = {}
    for question, (new, *olds) in chosen.items():
        touches = _compare(question.edit, new, olds)
        if not touches and len(olds) == 1:
            touches = [Touch(question.edit.path, question.file)]
        answers[question] = Comparison(touches, _size([new, *olds]))
    return answers


def _size(sides: list[Version | None]) -> int:
    return sum(len(side.text) for side in sides if side)


def _sides(edit: Edit) -> list[tuple[str, str]]:
    """Name a file as the commit left it, and then as each parent had it. One that was only moved need not be read."""
    if edit.old_blobs == (edit.blob,):
        return [(edit.path, ""), (edit.old_path, "")]
    return [(edit.path, edit.blob), *((edit.old_path, blob) for blob in edit.old_blobs)]


def _compare(edit: Edit, new: Version | None, olds: list[Version | None]) -> list[Touch]:
    now = _own_lines(new)
    befores = list(map(_own_lines, olds))
    touches = []
    for name, namesakes in now.items():
        assert new
        earlier = [[lines for _, lines in before.get(name, [])] for before in befores]
        for symbol, lines in namesakes:
            if any(lines in each for each in earlier):
                continue
            if len(olds) == 1 or is_own_work(lines, [[line for one in each for line in one] for each in earlier]):
                touches.append(Touch(edit.path, new.file, (edit.path, edit.blob), symbol))
    for name, namesakes in befores[0].items():
        assert olds[0]
        kept = [lines for _, lines in now.get(name, [])]
        if all(len(before.get(name, [])) > len(kept) for before in befores):
            gone = [symbol for symbol, lines in namesakes if lines not in kept]
            file = (new or olds[0]).file
            source = edit.old_path, edit.old_blobs[0]
            touches += [Touch(edit.path, file, source, symbol) for symbol in gone[: len(namesakes) - len(kept)]]
    return touches


def _own_lines(version: Version | None) -> dict[str, list[tuple[Symbol | None, list[bytes]]]]:
    """Group the symbols by name, each with the lines that are in no symbol inside it. The top level has no name.

    Between members, blank lines and lone brackets are left out: they come and go with the members.
    """
    if version is None:
        return {}
    symbols = version.symbols
    owners = line_owners(symbols, len(version.lines))[1:]
    holders = Counter(symbol.parent for symbol in symbols)
    own: dict[int, list[bytes]] = defaultdict(list)
    for owner, line in zip(owners, version.lines, strict=False):
        if not holders[owner] or _WORD.search(line):
            own[owner].append(line)
    grouped: dict[str, list[tuple[Symbol | None, list[bytes]]]] = defaultdict(list)
    if own[NO_SYMBOL]:
        grouped[""].append((None, own[NO_SYMBOL]))
    for at, symbol in enumerate(symbols):
        shared_line = version.lines[symbol.name_line - 1 : symbol.name_line]
        grouped[unnumbered(symbol.qualified)].append((symbol, own[at] or shared_line))
    return grouped
