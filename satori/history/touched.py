"""Finds the symbols that a commit touched, by comparing each one's own lines before and after it."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from satori.extract.facts import NO_SYMBOL, Symbol, unnumbered
from satori.history.commits import Commit, Edit, edits_of, edits_with_renames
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
_FILES_AT_ONCE = 16
_LESSER_KINDS = ("field", "constant", "macro")
_WORD = re.compile(rb"\w")


class Touch(NamedTuple):
    """A symbol as a commit left it, or as it was before the commit removed it."""

    path: str  # From the top level.
    file: SourceFile
    version: Version | None = None
    symbol: Symbol | None = None  # None stands for the file's top level, or for all of a file that was not compared.


class Touched(Struct):
    commit: Commit
    touches: list[Touch] = []
    unexamined: int = 0  # Files that were not compared, for want of time or of their content.
    unindexed: int = 0  # Files that the rules leave out.
    lacks_content: bool = False
    omitted: int = 0  # Symbols that `keep_likeliest` has dropped.

    def keep_likeliest(self, files: FileFilter, terms: set[str], most: int) -> None:
        """Put the files that were asked about first, then code before the rest, then names that have these terms."""

        def rank(touch: Touch) -> tuple[bool, bool, bool, int, bool]:
            role = role_of(touch.file.path, load_language(touch.file.language), b"")
            is_aside = not files.passes(touch.path)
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
    found = [_with_renames(versions, commit, edits.get(commit.id, [])) for commit in commits]
    if sum(map(len, found)) <= _FILES_AT_ONCE:  # Then one call of git reads them all.
        with suppress(MissingContent):
            versions.many([side for each in found for edit in each for side in _sides(edit)])
    return found


def _with_renames(versions: Versions, commit: Commit, edits: list[Edit]) -> list[Edit]:
    checkout = versions.checkout
    may_rename = any(not edit.blob for edit in edits) and any(not edit.old_blobs[0] for edit in edits)
    if may_rename and len(commit.parents) == 1:
        edits = edits_with_renames(checkout, commit.id, commit.parents[0])
    elif len(commit.parents) > 1 and any(edit.blob and not all(edit.old_blobs) for edit in edits):
        edits = _with_renamed_sides(versions, commit, edits)
    return [edit for edit in edits if checkout.from_root(edit.path)]


def _with_renamed_sides(versions: Versions, merge: Commit, edits: list[Edit]) -> list[Edit]:
    """Fill in the files that a parent of a merge had under another name."""
    sides = []
    for parent in merge.parents:
        renames = (
            edit for edit in edits_with_renames(versions.checkout, merge.id, parent) if edit.old_path != edit.path
        )
        sides.append({edit.path: edit.old_blobs[0] for edit in renames if versions.admission.readable(edit.old_path)})
    return [
        replace(
            edit, old_blobs=tuple(side.get(edit.path, blob) for side, blob in zip(sides, edit.old_blobs, strict=True))
        )
        for edit in edits
    ]


def touched_by(versions: Versions, commit: Commit, edits: list[Edit] | None, max_bytes: int) -> Touched:
    """Compare files until about `max_bytes` have been read. Those that are left are named as a whole."""
    if edits is None:
        return Touched(commit, lacks_content=True)
    touched = Touched(commit, unexamined=max(0, len(edits) - MAX_LISTED_FILES))
    admitted = []
    for edit in edits[:MAX_LISTED_FILES]:
        file = versions.admission.readable(edit.path)
        if file and (edit.blob or any(edit.old_blobs)):
            admitted.append((edit, file))
        else:
            touched.unindexed += 1
    for at in range(0, len(admitted), _FILES_AT_ONCE):
        batch = admitted[at : at + _FILES_AT_ONCE]
        read = _read(versions, [edit for edit, _ in batch], touched) if max_bytes > 0 else []
        compared = []
        for sides in read:
            if max_bytes > 0:
                compared.append(sides)
                max_bytes -= sum(len(side.text) for side in sides if side)
        versions.parse(side for sides in compared for side in sides)
        for (edit, file), (new, *olds) in zip(batch, compared, strict=False):
            touched.touches += _compare(edit.path, new, olds) or ([] if len(olds) > 1 else [Touch(edit.path, file)])
        touched.touches += [Touch(edit.path, file) for edit, file in batch[len(compared) :]]
        touched.unexamined += len(batch) - len(compared)
    return touched


def _sides(edit: Edit) -> list[tuple[str, str]]:
    """Name a file as the commit left it, and then as each parent had it. One that was only moved need not be read."""
    if edit.old_blobs == (edit.blob,):
        return [(edit.path, ""), (edit.old_path, "")]
    return [(edit.path, edit.blob), *((edit.old_path, blob) for blob in edit.old_blobs)]


def _read(versions: Versions, edits: list[Edit], touched: Touched) -> list[list[Version | None]]:
    sides = list(map(_sides, edits))
    try:
        read = iter(versions.many([side for each in sides for side in each]))
    except MissingContent:
        touched.lacks_content = True
        return []
    return [[next(read) for _ in each] for each in sides]


def _compare(path: str, new: Version | None, olds: list[Version | None]) -> list[Touch]:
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
                touches.append(Touch(path, new.file, new, symbol))
    for name, namesakes in befores[0].items():
        assert olds[0]
        kept = [lines for _, lines in now.get(name, [])]
        if all(len(before.get(name, [])) > len(kept) for before in befores):
            gone = [symbol for symbol, lines in namesakes if lines not in kept]
            file = (new or olds[0]).file
            touches += [Touch(path, file, olds[0], symbol) for symbol in gone[: len(namesakes) - len(kept)]]
    return touches


def _own_lines(version: Version | None) -> dict[str, list[tuple[Symbol | None, list[bytes]]]]:
    """Group the symbols by name, each with the lines that are in no symbol inside it. The top level has no name.

    Between members, blank lines and lone brackets are left out: they come and go with the members.
    """
    if version is None:
        return {}
    symbols = version.symbols
    owners = [NO_SYMBOL] * len(version.lines)
    for at, symbol in sorted(enumerate(symbols), key=lambda pair: pair[1].lead_line - pair[1].end_line):
        owners[symbol.lead_line - 1 : symbol.end_line] = [at] * (symbol.end_line + 1 - symbol.lead_line)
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
