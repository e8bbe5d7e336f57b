"""Finds the function or type that anchored code has been renamed to.

An anchor's digests cover the name. So each candidate is given the old name back, and is then digested: by its exact
text in any file, and by its tokens in the anchor's own file, where a formatter may have wrapped it anew.
"""

import re
import time
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from satori.notes.anchors import Anchor, LookAlikes
from satori.notes.code import CodeTracker, CodeUnit, Definition
from satori.notes.past import stood_beside
from satori.notes.respelling import names_of, places_of, replaced, templates_of
from satori.source.filetypes import language_of

_WORD = re.compile(rb"\w+")
_LEAST_WORDS = 7  # Shorter code, such as a stub or a getter, is often written twice by chance.


class _Search(Struct):
    """The look-alikes of one anchor, as far as they have been looked for."""

    unread: set[str]
    found: dict[str, list[Definition]] = {}  # By path.
    is_home_read: bool = False


class Renames:
    """Keeps what it has found, so that after an edit only the changed files are read again."""

    def __init__(self, code: CodeTracker, root: str) -> None:
        self._code = code
        self._root = root
        self._searches: dict[Anchor, _Search] = {}
        self._pasts: dict[tuple[Anchor, CodeUnit], bool | None] = {}

    def note_changes(self, paths: set[str]) -> None:
        for anchor, search in self._searches.items():
            search.unread |= _of_language(anchor, paths)
            search.is_home_read &= anchor.path not in paths
            for path in paths & search.found.keys():
                del search.found[path]

    def with_look_alikes(self, anchor: Anchor) -> Anchor:
        """Record in a new anchor whether other code differs only in name, and so could be taken for a rename."""
        home = self._code.definitions(anchor.path)
        own = next((each for each in home if each.unit.qualified == anchor.qualified), None)
        if own is None:
            return anchor
        others = [each for path in self._files_like(own) for each in self._code.definitions(path) if each != own]
        words = set(_WORD.findall(own.text))
        similar = [each for each in home if each != own and 2 * len(words & set(_WORD.findall(each.text))) > len(words)]
        has_any = _by_text([anchor], others) or self._by_tokens(anchor, similar)
        return replace(anchor, look_alikes=LookAlikes.SOME if has_any else LookAlikes.NONE)

    def follow(self, anchors: Iterable[Anchor], deadline: float) -> dict[Anchor, CodeUnit | None]:
        """Return what each anchor's code is now called, or None. One that the deadline leaves open is left out."""
        settled: dict[Anchor, CodeUnit | None] = {}
        waiting: dict[str, list[Anchor]] = defaultdict(list)
        unsettled = []
        for anchor in anchors:
            if time.monotonic() > deadline:
                return settled
            search = self._search_at_home(anchor)
            if at_home := self._credible(anchor, search.found.get(anchor.path, [])):
                settled[anchor] = _only(at_home)
                continue
            unsettled.append(anchor)
            for path in search.unread - {anchor.path}:
                waiting[path].append(anchor)

        for path, wanting in waiting.items():  # File by file, so that each is read once for all anchors.
            if time.monotonic() > deadline:
                return settled
            found = _by_text(wanting, self._code.definitions(path))
            for anchor in wanting:
                self._searches[anchor].unread.discard(path)
            for anchor, definitions in found.items():
                self._searches[anchor].found[path] = definitions
        for anchor in unsettled:
            elsewhere = [each for found in self._searches[anchor].found.values() for each in found]
            settled[anchor] = _only(self._credible(anchor, elsewhere))
        return settled

    def _search_at_home(self, anchor: Anchor) -> _Search:
        if anchor not in self._searches:
            self._searches[anchor] = _Search(_of_language(anchor, self._code.paths))
        search = self._searches[anchor]
        if not search.is_home_read:
            home = self._code.definitions(anchor.path)
            search.found[anchor.path] = _by_text([anchor], home).get(anchor) or self._by_tokens(anchor, home)
            search.is_home_read = True
        return search

    def _credible(self, anchor: Anchor, look_alikes: list[Definition]) -> list[CodeUnit]:
        return [each.unit for each in look_alikes if self._is_credible(anchor, each)]

    def _is_credible(self, anchor: Anchor, other: Definition) -> bool:
        """Tell whether a look-alike came in place of the anchor's code, and did not merely stand beside it."""
        unit = other.unit
        (old_holder, old_name), (holder, name) = names_of(anchor.qualified), names_of(unit.qualified)
        is_distinctive = len(_WORD.findall(other.text)) >= _LEAST_WORDS
        if name == old_name:  # Its type has the new name, so the old one must be gone.
            home = self._code.definitions(anchor.path)
            is_holder_left = any(old_holder in names_of(each.unit.qualified) for each in home)
            if is_holder_left or anchor.look_alikes is LookAlikes.SOME:
                return False
        elif not is_distinctive and (unit.path, holder) != (anchor.path, old_holder):
            return False
        if anchor.look_alikes is LookAlikes.NONE:
            return True
        if (anchor, unit) not in self._pasts:
            self._pasts[anchor, unit] = stood_beside(self._root, anchor, other)
        return self._pasts[anchor, unit] is False  # Where git cannot say, the look-alike may always have been there.

    def _files_like(self, own: Definition) -> set[str]:
        """Return the files that may hold a look-alike: those with the longest stretch of it that has neither name."""
        text = own.text
        for name in filter(None, names_of(own.unit.qualified)):
            text = text.replace(name, b"\n")
        if len(_WORD.findall(own.text)) < _LEAST_WORDS:  # It is never followed to another file.
            return {own.unit.path}
        snapshot = self._code.snapshot
        chunks = np.fromiter(snapshot.chunks_holding(max(text.split(b"\n"), key=len)), np.int64)
        files = np.unique(snapshot.chunk_files(chunks)).tolist()
        return {own.unit.path, *map(snapshot.path, files)}

    def _by_tokens(self, anchor: Anchor, definitions: list[Definition]) -> list[Definition]:
        """Give all the candidates in the anchor's file its name at once, so that one parse serves them all."""
        old_holder, old_name = names_of(anchor.qualified)
        depth = anchor.qualified.count(".")  # Those of one depth do not overlap.
        candidates = [each for each in definitions if _may_be(anchor, each) and each.unit.qualified.count(".") == depth]
        tried: list[dict[Definition, bytes]] = []
        for most in (None, 1):
            texts = {}
            for each in candidates:
                holder, name = names_of(each.unit.qualified)
                text = replaced(replaced(each.text, name, old_name, most), holder, old_holder)
                if text != each.text:
                    texts[each] = text
            if texts and texts not in tried:
                tried.append(texts)
                digests = self._code.code_digests_with(anchor.path, texts)
                if found := [each for each in texts if digests.get(each.unit.qualified) == anchor.code]:
                    return found
        return []


def _by_text(anchors: list[Anchor], definitions: list[Definition]) -> dict[Anchor, list[Definition]]:
    """Find the definitions that have an anchor's exact text once they have its names."""
    found: dict[Anchor, list[Definition]] = defaultdict(list)
    wanted = [(anchor, *names_of(anchor.qualified)) for anchor in anchors]
    for each in definitions:
        holder, name = names_of(each.unit.qualified)
        templates = templates_of(each.text, name)
        names_holder = bool(places_of(holder, each.text))
        for anchor, old_holder, old_name in wanted:
            if not _may_be(anchor, each):
                continue
            texts = [old_name.join(pieces) for pieces in templates]
            if names_holder and holder != old_holder:
                texts += [replaced(text, holder, old_holder) for text in texts]
            # The very same text is a twin's, and the anchor has a count of those.
            if any(xxh3_64_intdigest(text) & 0xFFFFFFFF == anchor.text and text != each.text for text in texts):
                found[anchor].append(each)
    return found


def _may_be(anchor: Anchor, other: Definition) -> bool:
    return other.unit.is_function == anchor.is_function


def _of_language(anchor: Anchor, paths: Iterable[str]) -> set[str]:
    language = language_of(anchor.path.rpartition("/")[2])
    return {path for path in paths if language_of(path.rpartition("/")[2]) == language}


def _only(units: list[CodeUnit]) -> CodeUnit | None:
    return units[0] if len(units) == 1 else None
