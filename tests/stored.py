"""Makes a sample index for tests, reads what a stored index holds, and damages it."""

import json
import os
import shutil
from contextlib import contextmanager

from harness import files_under, git, write
from local_host import LocalHost

from satori.frontends.session import person_session
from satori.index import catalog
from satori.index.workers import Workers
from satori.models.variables import Variables
from satori.models.vector_config import vector_config_from
from satori.store.generations import Generations
from satori.store.manifest import Part, damaged_files
from satori.store.segment import Segment
from satori.store.snapshot import Snapshot

FILES = {
    "a.py": "def fly():\n    purchase(automobile)\n",
    "b.py": "def walk():\n    feed(hound)\n",
    "c.py": "def gone():\n    forget(everything)\n",
    "d.py": "class Ledger:\n    def balance(self):\n        return 0\n",
    "notes.md": "# Notes\n\nNothing here is code.\n",
}
EDIT = {"b.py": "def stroll():\n    feed(hound)\n", "e.py": "def post():\n    dispatch(invoice)\n"}
# With the best result once the sample is made. The first three can be found only by their vectors.
QUERIES = {
    "buy a car": "a.py::fly",
    "dog": "b.py::stroll",
    "send the bill": "e.py::post",
    "feed": "b.py::stroll",
    "balance": "d.py::Ledger.balance",
}


class Host(LocalHost):
    """Takes calls as from the command line: each has a session of its own, and waits for its answer."""

    def __init__(self, env, workers=None):
        super().__init__(workers or Workers(), **env)
        self.vector_config = vector_config_from(Variables(env), "/")

    def call(self, root, tool, /, **arguments):
        return self.client(root, person_session).once(tool, **arguments)

    def manage(self, root, action):
        return self.call(root, "manage_index", action=action)

    def search(self, root, query):
        return self.call(root, "search_codebase", query=query)

    def answers(self, root):
        return {query: self.search(root, query)["results"][0]["symbolId"] for query in QUERIES}

    def folder(self, root):
        return catalog.index_folder(str(root), self.vector_config)


def new_repository(root, files=FILES):
    root.mkdir()
    git(root, "init", "-q")
    return write(root, files)


def make_sample(host, root):
    """Index the sample: a base stored in LanceDB, a delta with an edit and a new file, and one with a deletion."""
    host.manage(new_repository(root), "create")
    host.manage(write(root, EDIT), "sync")
    (root / "c.py").unlink()
    assert host.manage(root, "sync")["warnings"] == []
    host.stop()
    base, _, _ = manifest_of(host.folder(root)).segments
    assert base.names(Part.STORE)
    return root


def observed(host, root):
    """Return what a user sees of the sample."""
    status = host.manage(root, "status")
    return {name: status[name] for name in ("state", "files", "symbols", "warnings")} | {"best": host.answers(root)}


def fresh_contents(host, root):
    """Return the contents of a first build of a copy of the repository."""
    copy = new_repository(root.with_name(f"{root.name}-fresh-{len(os.listdir(root.parent))}"), {})
    shutil.copytree(root, copy, ignore=shutil.ignore_patterns(".git"), dirs_exist_ok=True)
    assert (status := host.manage(copy, "create"))["status"] == "ok", status
    found = contents(load(host.folder(copy)))
    host.manage(copy, "clear")
    return found


def index_of(state, root):
    (label,) = (p for p in state.glob("repos/*/index.json") if json.loads(p.read_text())["root"] == str(root))
    return label.parent


def manifest_of(folder):
    manifest, damage = Generations(folder).read()
    assert not damage
    return manifest


def verified(folder):
    """Return the manifest on disk, or None if there is none. Its files must be whole."""
    manifest = manifest_of(folder)
    for info in manifest.segments if manifest else ():
        assert damaged_files(folder / "segments" / info.id, info) == []
    return manifest


def load(folder):
    if manifest := verified(folder):
        segments = [Segment(folder / "segments" / info.id, info) for info in manifest.segments]
        return Snapshot(segments, manifest.generation)
    return None


def contents(snapshot):
    """Return each live file's symbols, chunks and vectors, however the segments are laid out."""
    found = {}
    for path in snapshot.paths(snapshot.live_files):
        file, chunks = snapshot.live_row(path), []
        for row in range(snapshot.first_chunk[file], snapshot.first_chunk[file + 1]):
            at, own = snapshot.chunks.locate(row)
            vectors = snapshot.segments[at].vectors
            vector = vectors and (vectors.keys[own], vectors.scales[own], vectors.codes[own].tobytes())
            chunks.append((snapshot.chunks.item("start_line", row), snapshot.chunk_text(row), vector))
        found[path] = snapshot.symbols_of(file), chunks
    return found


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in files_under(folder))


def identities(folder):
    """Return each file's inode by its name. Inode numbers are used again, so the time of writing goes with each."""
    return {name: ((status := (folder / name).stat()).st_ino, status.st_mtime_ns) for name in files_in(folder)}


def leftovers(folder):
    """List whatever is neither named by a manifest nor one of an index's own few files."""
    manifests, _ = Generations(folder).manifests()
    infos = [info for manifest in manifests for info in manifest.segments]
    named = {f"segments/{info.id}/{name}" for info in infos for name in info.files}
    named |= {"CURRENT", "PREVIOUS", "LOCK", "WRITER", "SERVED", catalog.LABEL}
    drafts = {path.name for path in folder.glob("segments/*")} - {info.id for info in infos}
    return [name for name in files_in(folder) if name not in named and not name.endswith(".lock")] + sorted(drafts)


class Backup:
    def __init__(self, folder, place):
        self._folder, self._copy = folder, folder.exists() and shutil.copytree(folder, place)

    def restore(self):
        shutil.rmtree(self._folder, ignore_errors=True)
        if self._copy:
            shutil.copytree(self._copy, self._folder)


def flip(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def halve(path):
    os.truncate(path, path.stat().st_size // 2)


def empty(path):
    os.truncate(path, 0)


def delete(path):
    path.unlink()


@contextmanager
def case(description):
    """Add to a failure which round of a loop it happened in."""
    try:
        yield
    except BaseException as error:
        error.add_note(f"Case: {description}")
        raise
