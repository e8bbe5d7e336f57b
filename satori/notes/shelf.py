"""What a host keeps in memory of one repository's notes. It goes when that repository is unloaded."""

from weakref import WeakKeyDictionary

from satori.index.repository import Repository
from satori.index.workers import Workers
from satori.notes.carry_over import carry_over
from satori.notes.code import Code
from satori.notes.digests import Digests
from satori.notes.judge import Judge
from satori.notes.notebook import Notebook
from satori.notes.trust import read_trust, trust_path
from satori.source.identity import repository_key
from satori.source.stamps import Witness
from satori.store.snapshot import Snapshot

_shelves: "WeakKeyDictionary[Repository, Shelf]" = WeakKeyDictionary()


class Shelf:
    def __init__(self, code: Repository, workers: Workers) -> None:
        self.judge = Judge(Code(Digests(code.writer.generations.folder, workers)))
        self._root = code.root
        self._held: tuple[Notebook, Witness] | None = None

    def notebook(self, snapshot: Snapshot | None) -> Notebook:
        notebook, witness = self._held or (None, None)
        if notebook and witness and witness.still_holds():
            trust = notebook.trust
        else:
            (witness := Witness()).note(self._root)  # It changes when `.git` is replaced.
            witness.note(str(trust_path(key := repository_key(self._root))))
            trust = read_trust(key)
            if trust.carried_ids:
                carry_over(self._root)
                trust = read_trust(key)
        if not (notebook and snapshot and notebook.snapshot is snapshot and notebook.trust == trust):
            notebook = Notebook(snapshot, trust)
        self._held = notebook, witness
        return notebook


def shelf_of(code: Repository, workers: Workers) -> Shelf:
    return _shelves.get(code) or _shelves.setdefault(code, Shelf(code, workers))
