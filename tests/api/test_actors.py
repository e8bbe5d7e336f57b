"""The API itself decides what an actor may do, whichever front end calls it."""

import pytest
from harness import git, write

from satori.api.actor import AGENT, HOOK, PERSON, Actor
from satori.api.folders import OpenFolders
from satori.api.indexes import ManageRequest, manage_index
from satori.api.notes.folder import ExportRequest, ImportRequest, export_notes, import_notes
from satori.api.notes.leases import LeaseRequest, work_lease
from satori.api.notes.review import DecideRequest, TrustRequest, decide_notes, trust_notes
from satori.api.notes.search import NoteSearchRequest, search_memory
from satori.api.notes.writing import WriteRequest, write_memory
from satori.api.operations import perform
from satori.api.replies import Failure
from satori.api.repos import locate_with

NOTE = {".satori/notes/one.md": "---\nsources: a review\n---\nA claim.\n", "outside/two.md": "Another.\n"}
FOR_A_PERSON = [
    (decide_notes, DecideRequest(action="approve", ids=["one"])),
    (trust_notes, TrustRequest()),
    (import_notes, ImportRequest(source="outside", author="someone")),
    (export_notes, ExportRequest(target="copy")),
]
FOR_AN_AGENT = [
    (write_memory, WriteRequest(title="Title", text="Text.")),
    (work_lease, LeaseRequest(action="acquire", scope=["."], holder="someone")),
    (manage_index, ManageRequest(action="clear")),
]


def actor_in(session, role, has_memory=True):
    return Actor(role, OpenFolders(session.folders.main), session.settings, has_memory)


def status_of(reply):
    return reply.error.status if isinstance(reply, Failure) else "ok"


@pytest.mark.parametrize(("operation", "asked"), FOR_A_PERSON + FOR_AN_AGENT)
def test_each_role_gets_only_what_it_may_do(host, repository, operation, asked):
    session = host.client(repository(NOTE)).session
    statuses = [
        status_of(perform(operation, session.workspace, actor_in(session, role), asked))
        for role in (HOOK, AGENT, PERSON)
    ]
    assert statuses == ["denied", "ok" if (operation, asked) in FOR_AN_AGENT else "denied", "ok"]


def test_notes_are_denied_while_memory_is_off(host, repository):
    session = host.client(repository(NOTE)).session
    reply = perform(search_memory, session.workspace, actor_in(session, PERSON, False), NoteSearchRequest())
    assert status_of(reply) == "denied" and "Memory is off" in str(reply.error)


def test_a_view_holds_a_fresh_snapshot_of_each_repository(host, tmp_path):
    roots = [write(tmp_path / name, {f"{name}.py": "x = 1\n"}) for name in ("one", "two")]
    for root in roots:
        git(root, "init", "-q")
    session = host.client(roots[0]).session
    host.client(roots[1])
    actor = actor_in(session, PERSON)

    def view():
        return session.workspace.view(actor, locate_with(actor, str(roots[0]), [str(roots[1])]))

    def paths(joined):
        return sorted(joined.snapshot.paths(joined.snapshot.live_files))

    before = view()
    write(roots[1], {"new.py": "y = 2\n"})
    assert paths(view()) == ["one/one.py", "two/new.py", "two/two.py"]
    assert paths(before) == ["one/one.py", "two/two.py"]
