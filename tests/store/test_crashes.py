"""Each way of publishing a generation is run once for each of its steps on disk, and is interrupted there.

A kill at one sync leaves the same files as a kill at the next, so only the first is tried; and of the twenty or so
writes that make one table, only those that leave it empty, begun and whole. Of what remains, a kill is tried on both
sides of each rename, at the first step of each kind, and at every third. With EVERY_STEP=1 nothing is left out, which
takes minutes.
"""

import errno
import os
import signal
import socket
from collections import Counter
from contextlib import closing, contextmanager
from itertools import count, islice
from pathlib import Path

import pytest
import victim
from disk_steps import Steps
from harness import git, write
from stored import Backup, case, contents, fresh_contents, leftovers, load, make_sample, manifest_of, new_repository

from satori.store.manifest import Part, decode

SCENES = ["first build", "edit", "worktree", "merging", "compacting", "storing", "reading"]
EVERY_STEP = bool(os.environ.get("EVERY_STEP"))


class Scene:
    """A repository, and its index as it is before the work."""

    def __init__(self, name, host, fork_server, folder):
        self._host, self._fork_server = host, fork_server
        self.root, self.job, self.sibling = folder / "repo", name if name.endswith("ing") else "", None
        if name in ("first build", "storing", "reading"):
            new_repository(self.root)
        else:
            make_sample(host, self.root)
        if name in ("storing", "reading"):
            self.open_and_catch_up(for_search=name == "reading")
        elif name == "worktree":
            git(self.root, "add", ".")
            git(self.root, "commit", "-qm", "All")
            git(self.root, "worktree", "add", "-q", folder / "branch")
            self.root, self.sibling = folder / "branch", host.folder(self.root)
        if name in ("edit", "worktree"):
            write(self.root, {"a.py": "def soar():\n    purchase(hound)\n"})
            (self.root / "d.py").unlink()
        self.folder = host.folder(self.root)
        self.before = (snapshot := load(self.folder)) and contents(snapshot)
        self.number = snapshot.number if snapshot else 0
        self.fresh = fresh_contents(host, self.root)
        self._backup = Backup(self.folder, folder / "backup")

    @contextmanager
    def running(self):
        """Afterwards the victim and its compactor are dead, and `reports` has what it said."""
        self._backup.restore()
        self._host.workers.warm()
        ours, theirs = socket.socketpair()
        lent = [theirs.fileno(), self._host.workers._idle[-1]._socket.fileno()]
        arguments = (str(self.root), self._host.vector_config, self.job)
        with ours, self._fork_server.start(victim.main, *arguments, descriptors=lent) as child:
            theirs.close()
            steps = Steps(ours, child, self.folder)
            with closing(steps):
                try:
                    yield steps
                finally:
                    os.killpg(child.pid, signal.SIGKILL)
                    steps.wait_for_the_end()
            self.reports, self.status = list(victim.reports(child)), child.wait()

    def said(self, kind):
        return [value for each, value in self.reports if each == kind]

    def open_and_catch_up(self, for_search=False):
        writer = victim.open_writer(self.root, self._host.vector_config, self._host.workers)
        writer.is_search_waiting = for_search
        with closing(writer.tracker.scanner):
            victim.work(writer)
        writer.generations.resign()
        return writer

    def check_the_next_open(self):
        stored = load(self.folder)
        assert (stored and contents(stored)) in (self.before, self.fresh)
        assert (stored.number if stored else 0) >= self.number
        manifest, stored = stored and stored.manifest, None
        writer = self.open_and_catch_up()
        assert writer.unreported_damage == [] and not writer.generations.was_interrupted()
        assert contents(writer.snapshot) == self.fresh
        assert manifest_of(self.folder) == writer.snapshot.manifest
        # A number that a client has seen is never given to anything else.
        number, served = writer.snapshot.number, max(self.said("served"), default=0)
        assert number > served or (number == served and manifest == writer.snapshot.manifest)
        assert writer.lacks_references or writer.snapshot.files["uses"].any()
        assert leftovers(self.folder) == []
        assert self.sibling is None or load(self.sibling)


@pytest.fixture(params=SCENES)
def scene(request, host, fork_server, tmp_path, monkeypatch):
    monkeypatch.setattr("satori.index.writer._MIN_DEFERRING_BYTES", 0)
    return Scene(request.param, host, fork_server, tmp_path)


def distinct(steps):
    """Those before which a kill leaves something new on disk."""
    writes, changed = Counter(), True
    for step in steps:
        writes[step.path] += step.kind == "write"
        if step.kind == "write" and writes[step.path] > 2 and not EVERY_STEP:
            changed = True
            continue
        is_empty = os.path.isfile(step.path) and not os.path.getsize(step.path)  # Opening another may truncate it.
        idle = {"sync": True, "mkdir": os.path.isdir(step.path), "create": is_empty}.get(step.kind)
        if changed or step.kind == "rename" or EVERY_STEP:
            yield step
        changed = not idle


def sampled(steps):
    seen, last = set(), None
    for at, step in enumerate(steps):
        if "rename" in (step.kind, last) or step.kind not in seen or at % 3 == 0 or EVERY_STEP:
            yield step
        seen.add(last := step.kind)


def test_a_kill_at_every_step(scene):
    def kill_before(choose):
        with scene.running() as steps:
            step = next(choose(distinct(steps)), None)
        with case(f"killed before {step}"):
            assert scene.status == (-signal.SIGKILL if step else 0) and not scene.said("failed")
            scene.check_the_next_open()
        return step

    kinds, nth = set(), count()
    while step := kill_before(lambda steps: islice(sampled(steps), next(nth), None)):
        kinds.add(step.kind)
    # Only now is the folder as a whole run leaves it: the open after a kill does not redo the job.
    segments = manifest_of(scene.folder).segments
    assert len(segments) == {"merging": 2, "compacting": 1}.get(scene.job, len(segments))
    assert not segments[0].lacks_references
    assert scene.job != "storing" or segments[0].names(Part.STORE)
    assert not scene.sibling or len(segments) == len(manifest_of(scene.sibling).segments) + 1
    # LanceDB's threads do not keep one order, so a step can slip between two runs.
    for kind in {"mkdir", "create", "write", "sync", "rename"} - kinds:
        assert kill_before(lambda steps, kind=kind: (step for step in steps if step.kind == kind))


def test_no_space_for_each_file_in_turn(scene):
    """The cause is named, whichever library met it, and the same process succeeds at its next try."""
    for nth in count():
        written, full = [], None
        with scene.running() as steps:
            for step in steps:
                if step.kind == "write" and step.path not in written:
                    written.append(step.path)
                    if len(written) == nth + 1:
                        full, steps.error = step.path, errno.ENOSPC
        if full is None:
            break
        with case(f"no space for {full}"):
            assert scene.status == 0
            assert all(os.strerror(errno.ENOSPC) in message for message in scene.said("failed")), scene.reports
            assert contents(load(scene.folder)) == scene.fresh
            scene.check_the_next_open()
    assert nth > (4 if scene.job == "reading" else 5)


class Cache:
    """What a power cut could lose, by the least that POSIX promises. What was there before the first step is safe."""

    def __init__(self):
        self.unsynced_data, self.unsynced_names = set(), set()

    def take(self, step):
        path = Path(step.path)
        if step.kind == "sync":
            self.unsynced_data.discard(path)
            self.unsynced_names = {name for name in self.unsynced_names if name.parent != path}
        elif step.kind == "write":
            self.unsynced_data.add(path)
        elif step.kind in ("rename", "link"):
            self.unsynced_names.add(path)
            self.unsynced_data.discard(path)
            if Path(step.source) in self.unsynced_data:
                self.unsynced_data.add(path)
        elif step.kind != "remove" and not path.exists():
            self.unsynced_names.add(path)

    def could_lose(self, path, top):
        names = {name for name in (path, *path.parents) if top in name.parents}
        return path in self.unsynced_data or bool(names & self.unsynced_names)


def test_no_manifest_names_what_a_power_cut_could_lose(scene):
    def named_by(path):
        infos = decode(path.read_bytes(), path).segments if path.exists() else []
        return {scene.folder / "segments" / info.id / name for info in infos for name in info.files}

    cache, renames = Cache(), Counter()
    manifests = [scene.folder / "CURRENT", scene.folder / "PREVIOUS"]
    with scene.running() as steps:
        needed = set()  # By any manifest that a cut could leave in place.
        for step in steps:
            if not cache.unsynced_names.intersection(manifests):
                needed = set().union(*map(named_by, manifests))
            if step.kind == "rename" and Path(step.path) in manifests:
                assert Path(step.source) not in cache.unsynced_data
                needed |= named_by(Path(step.source))
                renames[Path(step.path).name] += 1
            elif step.kind != "sync":
                assert Path(step.path) not in {*needed, *manifests}, step
            cache.take(step)
            assert not [path for path in needed if cache.could_lose(path, scene.folder)], step
    assert scene.status == 0 and renames["CURRENT"] and renames["PREVIOUS"]
    assert not cache.could_lose(manifests[0], scene.folder)
