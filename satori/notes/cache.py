"""Keeps a repository's parsed notes and anchor checks between calls, until the repository is unloaded."""

from weakref import WeakKeyDictionary

from satori.index.repository import Repository
from satori.index.workers import Workers
from satori.notes.carry_over import carry_over
from satori.notes.checker import AnchorChecker
from satori.notes.code import CodeTracker
from satori.notes.digests import Digests
from satori.notes.notebook import Notebook
from satori.notes.trust import Trust, read_trust, trust_path
from satori.source.identity import repository_key
from satori.source.stamps import ReadSet
from satori.store.snapshot import Snapshot

_caches: "WeakKeyDictionary[Repository, NoteCache]" = WeakKeyDictionary()


class NoteCache:
    def __init__(self, code: Repository, workers: Workers) -> None:
        self.checker = AnchorChecker(CodeTracker(Digests(code.folder, workers)), code.root)
        self._root = code.root
        self._latest: tuple[Notebook, ReadSet] | None = None  # With the files that its trust was read from.

    def notebook(self, snapshot: Snapshot | None) -> Notebook:
        """Return the notes of a snapshot. They are sorted out again only if it or the user's trust has changed."""
        notebook, read_set = self._latest or (None, None)
        if notebook and read_set and read_set.is_unchanged():
            trust = notebook.trust
        else:
            read_set = ReadSet()
            trust = self._read_trust(read_set)
        if not (notebook and snapshot and notebook.snapshot is snapshot and notebook.trust == trust):
            notebook = Notebook(snapshot, trust)
        self._latest = notebook, read_set
        return notebook

    def _read_trust(self, read_set: ReadSet) -> Trust:
        read_set.record(self._root)  # It changes when `.git` is replaced.
        key = repository_key(self._root)
        read_set.record(str(trust_path(key)))
        trust = read_trust(key)
        if trust.carried_ids:
            carry_over(self._root)
            trust = read_trust(key)
        return trust


def note_cache_of(code: Repository, workers: Workers) -> NoteCache:
    return _caches.get(code) or _caches.setdefault(code, NoteCache(code, workers))
