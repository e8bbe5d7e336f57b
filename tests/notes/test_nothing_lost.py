"""Crashes, racing writers, and files as people save them."""

import errno
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest
from disk_steps import Steps
from harness import codes, write

from satori.core.errors import SatoriError
from satori.notes import folder
from satori.notes.folder import notes_folder

NOTE = "---\n# Why: café\nid: one\nTitle: Café  # short\nKind: Hand-over\ntags: [a, b]\nstatus: candidate  # for now\n"
NOTE += "sources: the wiki\n---\n\nThe café opens.\n"
WRITER = """
import sys, disk_steps
from satori.notes.folder import notes_folder
disk_steps.submit(int(sys.argv[2]))
with notes_folder(sys.argv[1]) as notes:
    notes.create("new.md", b"new text")
    notes.rewrite({"old.md": lambda raw: raw + b" and more"})
"""


@pytest.mark.parametrize("fault", ["kill", "full disk"])
def test_a_write_that_stops_at_any_step_leaves_whole_notes(tmp_path, fault):
    seen = set()
    for stop in count():
        notes = write(tmp_path / str(stop), {".satori/notes/old.md": "old text"}) / ".satori/notes"
        ours, theirs = socket.socketpair()
        command = [sys.executable, "-c", WRITER, notes.parent.parent, str(theirs.fileno())]
        options = {"cwd": Path(__file__).parent.parent, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with ours, subprocess.Popen(command, pass_fds=[theirs.fileno()], **options) as child:
            theirs.close()
            steps = Steps(ours, child, notes)
            with closing(steps):
                for at, _ in enumerate(steps):
                    if at == stop and fault == "kill":
                        child.send_signal(signal.SIGKILL)
                        child.wait()
                    steps.error = errno.ENOSPC * (at == stop)
        seen.add(tuple(path.read_text() for path in sorted(notes.glob("*.md"))))
        if at < stop:
            break
    assert seen == {("old text",), ("new text", "old text"), ("new text", "old text and more")}


@pytest.fixture(params=["exchange", "renames"])
def note(request, tmp_path, monkeypatch):
    if request.param == "renames":  # As on a file system that cannot swap names.
        monkeypatch.setattr(folder, "_exchange", lambda *_: False)
    return write(tmp_path, {".satori/notes/a.md": "first\n"}) / ".satori/notes/a.md"


def rewrite(note, change):
    with notes_folder(str(note.parents[2])) as notes:
        failures = notes.rewrite({note.name: change})
    if failures:
        raise failures[note.name]


@pytest.mark.parametrize("how", ["in place", "by rename", "through an open file"])
def test_a_save_between_the_read_and_the_write_is_kept(note, how):
    calls = count()

    def change(raw):
        if next(calls) == 0:
            if how == "in place":
                note.write_text("first\nperson\n")
            elif how == "by rename":
                write(note.parent, {"saved": "first\nperson\n"}).joinpath("saved").rename(note)
            else:
                file = note.open("a")
                threading.Timer(0.1, lambda: (file.write("person\n"), file.close())).start()
        return raw + b"ours\n"

    note.chmod(0o640)
    rewrite(note, change)
    assert note.read_text() == "first\nperson\nours\n" and list(note.parent.iterdir()) == [note]
    assert how == "by rename" or note.stat().st_mode & 0o777 == 0o640


def test_a_save_on_either_side_of_the_swap_leaves_both_versions(note, monkeypatch):
    swap, saves = folder.NotesFolder._swap, iter(["before", "after"])

    def after_a_save(*arguments):
        note.write_text(next(saves))
        swap(*arguments)

    monkeypatch.setattr(folder.NotesFolder, "_swap", after_a_save)
    with pytest.raises(SatoriError, match="saved twice"):
        rewrite(note, lambda raw: raw + b"ours")
    assert sorted(path.read_text() for path in note.parent.glob("*.md")) == ["after", "before"]


def test_one_note_of_many_that_fails_or_is_saved_meanwhile_affects_no_other(note, monkeypatch):
    monkeypatch.setattr(folder, "_BATCH_NOTES", 4)
    names = [f"{number}.md" for number in range(10)]
    notes = write(note.parent, dict.fromkeys(names, "first\n"))
    saves = ["1.md", "2.md"]

    def save_once():
        while saves:
            (notes / saves.pop()).write_text("person\n")

    with notes_folder(str(note.parents[2])) as opened:
        failures = opened.rewrite(dict.fromkeys(["gone.md", *names], lambda raw: raw + b"ours\n"), save_once)
    assert list(failures) == ["gone.md"] and "moved or deleted" in str(failures["gone.md"])
    wanted = dict.fromkeys(names, "first\nours\n") | dict.fromkeys(["1.md", "2.md"], "person\nours\n")
    assert {path.name: path.read_text() for path in notes.iterdir()} == wanted | {"a.md": "first\n"}


def test_a_file_that_stays_open_for_writing_is_left_alone(note, monkeypatch):
    monkeypatch.setattr(folder, "_WRITER_SECONDS", 0.01)
    with note.open("a"), pytest.raises(SatoriError, match="Another program"):
        rewrite(note, lambda raw: raw + b"ours")
    assert note.read_text() == "first\n"


def test_racing_agents_lose_no_note(project, world):
    agents = [world.client(project.root, **project.env) for _ in range(4)]

    def work(at):
        texts = [*(f"Text {at} {n}" for n in range(5)), "The same"]
        return [agents[at].call("write_memory", title="One title", text=text)["id"] for text in texts]

    with ThreadPoolExecutor(4) as pool:
        written = {id for ids in pool.map(work, range(4)) for id in ids}
    assert len(written) == len(project.files()) == 21
    assert {note["id"] for note in project.notes(noteStatus="candidate", limit=50)} == written


@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\n"), ("utf-8", "\r")],
)
def test_however_it_was_saved_it_reads_the_same_and_approval_changes_only_its_keys(project, encoding, newline):
    write(project.folder, {"a.md": NOTE.replace("\n", newline).encode(encoding)})
    project.person("review", "--approve", "one")
    note = project.note("one")
    assert [note[key] for key in ("title", "kind", "text")] == ["Café", "handover", "The café opens."]
    wanted = NOTE.replace("candidate", "active").replace("wiki\n", f"wiki\nupdated: {note['updated']}\n")
    assert project.files() == {"a.md": wanted.replace("\n", newline).encode(encoding)}


BROKEN = {
    "merge.md": (
        NOTE.replace("one", "two") + "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> b\n",
        "merge marker at line 12",
    ),
    "colon.md": ("---\nid: colon\ntitle: Fix: it\n---\n", "not valid YAML at line 3"),
    "colour.md": ("---\n\x1b[32mtitle: A\n---\n", "control character in its front matter, at line 2"),
    "open.md": ("---\ntitle: A\n", "never ends"),
    "bare.md": ("Only text.\n", "no front matter"),
    "twice.md": ("---\nstatus: candidate\nStatus: active\n---\n", "key twice"),
    "kind.md": ("---\nkind: idea\n---\n", "unknown `kind`"),
    "newer.md": ("---\nformat: 99\nid: newer\n---\n", "newer Satori"),
    "deep.md": (f"---\nx: {'[' * 100}{']' * 100}\n---\n", "nested more than"),
    "binary.md": (b"\0\1\2\3" * 100, "binary"),
    "huge.md": ("---\n---\n" + "word " * 250_000, "larger than"),
    "good copy.md": (NOTE, "id of another note"),
}


def test_broken_notes_are_named_and_left_while_the_rest_work(project):
    write(project.folder, {"good.md": NOTE} | {name: content for name, (content, _) in BROKEN.items()})
    before = project.files()
    project.person("review", "--approve-all")
    assert project.titles(query="cafe", noteStatus="any") == ["Café"]
    assert codes(project.agent.call("workspace_brief")) == ["NOTE_INVALID"] * 4
    found = {finding["file"]: finding["message"] for finding in project.json("lint", status=1)["findings"]}
    assert len(found) == len(BROKEN)
    for name, (_, cause) in BROKEN.items():
        assert cause in found[f".satori/notes/{name}"] and project.files()[name] == before[name]
    assert "not valid YAML" in project.person("show", "colon", status=1)
    write(project.folder, {"colon.md": '---\nid: colon\ntitle: "Fix: it"\n---\n'})
    assert project.note("colon")["title"] == "Fix: it"
