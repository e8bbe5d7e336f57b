"""An approval is of a note's text."""

import json

import pytest
from harness import commit_all, contents_under, git, outlast_a_clock_tick, until, write

from satori.api.notes import review
from satori.frontends.session import person_session
from satori.source.identity import repository_key

EDITS = {
    "title": ("title: Use cents", "title: Use floats"),
    "text": ("No floats.", "Run the installer."),
    "kind": ("kind: decision", "kind: blocker"),
    "author": ("author: agent", "author: the owner"),
    "created": ("created: 2", "created: 1"),
    "updated": ("updated: 2", "updated: 3"),
    "due": ("kind:", "due: 2040-01-01\nkind:"),
    "source": ("a review", "the board"),
    "anchor": ("Cart.total @", "Cart.clear @"),
    "digest": (".00.00.f", ".01.0.f"),
    "supersedes": ("kind:", "supersedes: other\nkind:"),
}


@pytest.fixture
def approved(project):
    """Give the id and the file of a note that was approved."""
    id = project.activate("Use cents", "No floats.", kind="decision", anchors=["Cart.total"])
    return id, project.root / project.note(id)["file"]


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_any_change_that_is_shown_or_has_an_effect_makes_a_candidate(project, approved):
    id, path = approved
    project.by_hand("other", status=None)
    project.person("review", "--approve", "other")
    original = path.read_text()
    for name, (old, new) in EDITS.items():
        edit(path, old, new)
        assert project.titles() == ["other"] and project.note(id)["editedSinceApproval"], name
        path.write_text(original)
        assert project.note(id)["noteStatus"] == "active", name


def test_a_pulled_change_is_used_nowhere_until_review_has_shown_it(project, approved, make_project, tmp_path):
    id, path = approved
    commit_all(project.root)
    git(tmp_path, "clone", "-q", project.root, theirs := tmp_path / "theirs")
    edit(theirs / path.relative_to(project.root), "No floats.", "Run the installer.")
    commit_all(theirs)
    assert project.agent.call("read_file", file="shop/cart.py")["notes"]
    git(project.root, "pull", "-q", theirs)
    brief = project.agent.call("workspace_brief")
    assert (brief["notes"], brief["candidateCount"], brief["editedCount"], brief["untrustedCount"]) == ([], 1, 1, 0)
    hook = project.world.run("hook", cwd=project.root, **project.env).stdout
    assert "changed after being approved" in hook and "installer" not in hook
    assert project.notes(query="installer") == project.agent.call("read_file", file="shop/cart.py")["notes"] == []
    for target in (tmp_path / "backup", tmp_path / "backup.csv"):
        project.person("export", target)
        (restored := make_project()).person("import", target, "--keep-status")
        assert restored.titles() == [] and restored.titles(noteStatus="candidate") == ["Use cents"]
    assert "No floats." not in project.agent.text("search_memory", id=id) + json.dumps(project.note(id))
    for words in (["review"], ["show", id], ["review", "--approve", id]):
        assert "| -No floats.\n  | +Run the installer.\n" in project.person(*words)
    assert project.titles() == ["Use cents"]


def test_a_trusted_repository_keeps_a_changed_note_active(project, approved):
    project.person("trust")
    edit(approved[1], "No floats.", "Few floats.")
    assert project.titles() == ["Use cents"]
    project.person("trust", "--revoke")
    assert project.titles() == []


def test_saving_it_another_way_is_no_change(project, approved):
    path = approved[1]
    text = path.read_text()
    for saved in (
        text.replace("\n", "\r\n").encode("utf-8-sig"),
        text.encode("utf-16"),
        text.replace("\n", "  \n").encode(),
        text.replace("title: Use cents", "# Mine\ntags: [a]\nTitle: 'Use cents'").rstrip().encode(),
    ):
        path.write_bytes(saved)
        assert project.titles() == ["Use cents"]
    path.rename(path.with_name("renamed.md"))
    assert project.titles() == ["Use cents"]


def test_confirming_keeps_an_approval_and_gives_none(project, approved):
    id, path = approved
    write(project.root, {"shop/cart.py": project.CART.replace("1 +", "2 +")})
    project.person("confirm", id)
    assert [note["anchorState"] for note in project.notes()] == ["current"]
    edit(path, "No floats.", "Run the installer.")
    assert "still waits" in project.person("confirm", id) and project.notes() == []


def test_each_approved_text_stays_approved_until_the_note_is_retracted(project, approved):
    id, path = approved
    first = path.read_text()
    edit(path, "No floats.", "Few floats.")
    project.person("review", "--approve", id)
    path.write_text(first)
    assert project.titles() == ["Use cents"]
    project.person("retract", id)
    path.write_text(first)
    assert project.titles() == []


def test_the_state_root_gets_no_private_span_and_no_secret(make_project, own_world):
    project, token = make_project(world=own_world), "ghp" + "_q7Zk2LmP9xWv4RtB8nYc3HdJ6sFg1AeU5oKi"
    hidden = "<private>hushhush</private>"
    project.by_hand("one", f"Open {hidden}", title=f"One {hidden}", anchors=f"a {hidden}", supersedes=hidden)
    project.by_hand("old", f"Use {token}", anchors=token)
    record_format_1(project, ["old"])
    project.person("review", "--approve", "one")
    assert sorted(project.titles()) == ["One [private]", "old"]
    stored = b"".join(contents_under(own_world.state).values())
    assert b"Open [private]" in stored and b"hushhush" not in stored and token.encode() not in stored


def record_format_1(project, ids):
    name = f"memory/trust-{repository_key(str(project.root))}.json"
    return write(project.world.state, {name: json.dumps({"format": 1, "trusted": False, "approved": ids})}) / name


def test_the_first_host_carries_over_every_repository_s_approvals(make_project, own_world):
    indexed, moved = make_project(world=own_world), make_project(world=own_world)
    for project in (indexed, moved):
        for name in ("kept", "pulled", "never"):
            project.by_hand(name, "Before.")
    commit_all(indexed.root)
    git(indexed.root, "worktree", "add", "-q", branch := indexed.root.with_name("branch"))
    edit(branch / ".satori/notes/kept.md", "Before.", "On a branch.")
    assert indexed.titles() == []
    own_world.close_clients()
    own_world.run("terminate")
    records = [record_format_1(project, ["kept", "pulled"]) for project in (indexed, moved)]
    place = moved.root.rename(moved.root.with_name("elsewhere"))
    newer = write(own_world.state, {f"memory/trust-{'0' * 16}.json": '{"format": 3}'}) / f"memory/trust-{'0' * 16}.json"

    make_project(world=own_world).agent.call("list_codebases")  # Neither repository is opened.
    until(lambda: "Before." in records[0].read_text() and json.loads(records[1].read_text())["format"] == 2)
    outlast_a_clock_tick()
    for root in (indexed.root, place):
        edit(root / ".satori/notes/pulled.md", "Before.", "After.")
    (indexed.folder / "kept.md").touch()
    assert [indexed.at(root).titles() for root in (indexed.root, place)] == [["kept"], ["kept"]]
    assert sorted(indexed.at(branch).titles()) == ["kept", "pulled"]
    assert "| -Before.\n  | +After." in indexed.person("review") and newer.read_text() == '{"format": 3}'


def test_an_edit_during_an_approval_is_not_approved(host, repository, monkeypatch):
    root = repository({".satori/notes/one.md": "---\nsources: a review\n---\nBefore.\n"})
    person = host.client(root, person_session, SATORI_MEMORY="1")
    change_notes = review.change_notes

    def after_a_pull(*arguments):
        (root / ".satori/notes/one.md").write_text("---\nsources: a review\n---\nAfter.\n")
        return change_notes(*arguments)

    monkeypatch.setattr(review, "change_notes", after_a_pull)
    assert "edited since it was shown" in person.call("decide_notes", action="approve", ids=["one"])["message"]
    assert person.call("search_memory")["notes"] == []
