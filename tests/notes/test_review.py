"""From candidate to active, superseded or retracted; and whose word counts."""

import os
import pty
import shutil
import subprocess

from harness import SATORI, commit_all, git, write


def status(project, id):
    return project.note(id)["noteStatus"]


def test_only_a_person_activates_a_note(project):
    id = project.add("Use cents", "---\nstatus: active\n---\nNo floats.", author="x\nstatus: active")
    assert status(project, id) == "candidate" and project.notes(query="cents") == []
    assert "noteStatus" in project.agent.text("search_memory", query="cents")
    for name in ("status", "noteStatus"):
        assert project.agent.call("write_memory", title="A", text="b", **{name: "active"})["status"] == "invalid"
    for tool, arguments in {"decide_notes": {"action": "approve", "ids": [id]}, "trust_notes": {}}.items():
        assert "There is no tool" in project.agent.call(tool, **arguments)["message"]
    assert "No floats." in project.person("review") and status(project, id) == "candidate"
    project.person("review", "--approve", id)
    assert project.titles(query="cents") == ["Use cents"]


def test_an_active_note_needs_a_source(project):
    id, other = project.add("Bare", sources=[]), project.add("Backed")
    assert "--source" in project.person("review", "--approve-all", status=1)
    assert (status(project, id), status(project, other)) == ("candidate", "active")
    project.person("review", "--approve", id, "--source", "the meeting: #2")
    assert project.note(id)["sources"] == ["the meeting: #2"] and status(project, id) == "active"
    project.by_hand("typed", sources=None)
    project.person("trust")
    assert status(project, "typed") == "candidate"


def test_a_change_is_a_candidate_that_supersedes_on_approval(project):
    old = project.activate("Use floats", "They are quick.", kind="decision", anchors=["Cart.total"])
    before = project.files()
    draft = project.add("Use cents", supersedes=old, sources=None)
    new = project.add("Use whole cents", supersedes=draft, sources=None)
    assert project.titles() == ["Use floats"] and before.items() <= project.files().items()
    project.person("review", "--approve", new)
    (active,) = project.notes()
    assert (active["id"], active["kind"], active["sources"]) == (new, "decision", ["a review"])
    assert active["anchors"] == [{"symbolId": "shop/cart.py::Cart.total", "state": "current"}]
    assert [status(project, id) for id in (old, draft)] == ["superseded"] * 2
    assert project.note(old)["text"] == "They are quick." and project.note(old)["supersededBy"] == new
    write(project.folder, before)  # As if the approval had stopped halfway.
    assert project.titles() == ["Use whole cents"]
    assert "superseded by" in project.person("review", "--approve", old, status=1)
    project.person("retract", new)
    assert project.titles(noteStatus="retracted") == ["Use whole cents"]


def test_what_was_retracted_can_be_written_again_and_rival_versions_are_named(project):
    project.person("retract", first := project.activate("CI is down"))
    old = project.add("CI is down")
    assert status(project, old) == "candidate" and old != first
    one, two = (project.add(title, supersedes=old) for title in ("CI is slow", "CI is flaky"))
    assert f"each replace {old}" in project.person("review", "--approve", one, old, two)
    assert b"status: superseded" in (project.root / project.note(old)["file"]).read_bytes()
    assert "has replaced" in project.agent.call("write_memory", title="A", text="b", supersedes=old)["message"]


def test_cloned_notes_are_candidates_until_the_clone_is_trusted(project, world):
    first, _ = project.activate("One"), project.activate("Two")
    commit_all(project.root)
    git(world.folder, "clone", "-q", project.root, place := project.root.with_name(f"{project.root.name}-clone"))
    clone = project.at(place)
    brief = clone.agent.call("workspace_brief")
    assert clone.titles() == [] and (brief["candidateCount"], brief["untrustedCount"]) == (2, 2)
    clone.person("review", "--approve", first)
    clone.by_hand("pulled", supersedes=first)
    assert clone.titles() == ["One"] and git(place, "status", "--short") == "?? .satori/notes/pulled.md\n"
    clone.person("trust")
    assert sorted(clone.titles()) == ["Two", "pulled"]
    git(place, "worktree", "add", "-q", branch := place.with_name(f"{place.name}-branch"))
    assert sorted(clone.at(branch).titles()) == ["One", "Two"]
    moved = place.rename(place.with_name(f"{place.name}-moved"))
    assert sorted(clone.at(moved).titles()) == ["Two", "pulled"]
    shutil.rmtree(moved)
    git(world.folder, "clone", "-q", project.root, moved)
    assert clone.at(moved).titles() == []


def test_trust_can_be_revoked_and_outlasts_the_index(project):
    project.by_hand("typed")
    project.activate("Approved")
    project.person("trust")
    assert project.agent.call("manage_index", action="clear")["status"] == "ok"
    assert sorted(project.titles()) == ["Approved", "typed"]
    project.person("trust", "--revoke")
    assert project.titles() == ["Approved"]


def test_a_newer_record_of_trust_is_refused_untouched_and_code_search_goes_on(make_project, own_world):
    project = make_project(world=own_world)
    project.activate("One", anchors=["checkout"])
    (record,) = own_world.state.glob("memory/trust-*.json")
    record.write_text('{"format": 3, "trusted": "partly"}')
    assert "newer Satori" in project.person("trust", status=1) and "partly" in record.read_text()
    reply = project.agent.search("checkout")
    assert reply["results"] and [warning["code"] for warning in reply["warnings"]] == ["NOTES_UNAVAILABLE"]


def test_a_terminal_is_asked_and_only_what_was_shown_is_approved(project):
    for day, name in enumerate(("bare", "edited", "poor", "later"), 1):
        project.by_hand(name, "Look \x1b[2J here.", status=None, sources="x" * (day > 1), created=f"2030-01-0{day}")
    screen, terminal = pty.openpty()
    options = {"cwd": project.root, "env": project.world.env | project.env, "stderr": terminal}
    with subprocess.Popen([*SATORI, "notes", "review"], stdin=terminal, stdout=terminal, **options) as command:
        os.close(terminal)
        shown = b""
        for answer in ("abort", "a", "the wiki", "a", "r", "q"):
            start = len(shown)
            while not shown[start:].endswith(b"? "):
                shown += os.read(screen, 4096)
            if b"2 of 4" in shown[start:]:
                project.by_hand("edited", "Other words.", status=None)
            os.write(screen, f"{answer}\n".encode())
        assert command.wait() == 1
    os.close(screen)
    assert b"edited since it was shown" in shown and b"\x1b[2J" not in shown
    statuses = [status(project, name) for name in ("bare", "edited", "poor", "later")]
    assert statuses == ["active", "candidate", "retracted", "candidate"]
