import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from harness import commit_all, git, until

RACER = """
import sys
from satori.notes.leases import Leases
print(flush=True)
sys.stdin.readline()
print(*(n for n in range(25) if Leases("key").acquire("same", [f"file{n}"], "", 60)[0]))
"""


def acquire(agent, *scope, holder="one", **arguments):
    return agent.call("work_lease", action="acquire", scope=scope, holder=holder, **arguments)


@pytest.mark.parametrize(
    ("held", "overlapping", "apart"),
    [
        ("shop", ["./shop/", "shop/**", "shop/new.py", "Cart.total", "."], ["shopping/a.py", "docs"]),
        (
            "Cart",
            ["shop/cart.py", "shop/cart.py:2-4", "Cart.total", "shop/cart.py::Cart.new", "shop/cart.py:3"],
            ["checkout", "send"],
        ),
        ("shop/cart.py::total", ["Cart.total", "Cart", "shop"], ["Cart.clear", "shop/cart.py::Cart.totals"]),
    ],
)
def test_an_overlap_names_the_holder(project, held, overlapping, apart):
    assert acquire(project.agent, held)["granted"]
    for scope in overlapping:
        reply = acquire(project.agent, "free.py", scope, holder="two")
        assert (reply["status"], reply["granted"], reply["leaseId"]) == ("ok", False, None), scope
        assert [lease["holder"] for lease in reply["leases"]] == ["one"]
    assert acquire(project.agent, "free.py", *apart, holder="two")["granted"]


def test_a_lease_is_renewed_released_or_runs_out(project):
    def act(action, lease, **arguments):
        return project.agent.call("work_lease", action=action, leaseId=lease["leaseId"], **arguments)

    short, long = acquire(project.agent, "docs", seconds=1), acquire(project.agent, "shop", seconds=100)
    assert act("renew", long, seconds=200)["leases"][0]["expires"] > long["leases"][0]["expires"]
    until(lambda: acquire(project.agent, "docs", holder="two")["granted"])
    assert act("renew", short)["status"] == "expired" and act("release", short)["status"] == "ok"
    assert act("release", long)["status"] == "ok" and act("renew", {"leaseId": "' OR 1 --"})["status"] == "not_found"
    assert [lease["holder"] for lease in project.agent.call("work_lease", action="list")["leases"]] == ["two"]
    assert "Did you mean shop/cart.py?" in acquire(project.agent, "cart.py")["warnings"][0]["message"]
    for scope, status in {"../x": "denied", "shop/*.py": "invalid", "nothing": "not_found", " ": "invalid"}.items():
        assert acquire(project.agent, scope)["status"] == status


def test_worktrees_share_leases_across_restarts_and_other_repositories_do_not(make_project, own_world):
    project, other = make_project(world=own_world), make_project(world=own_world)
    commit_all(project.root)
    git(project.root, "worktree", "add", "-q", branch := own_world.folder / "branch")
    assert acquire(project.agent, "shop")["granted"]
    own_world.close()
    reply = acquire(project.at(branch).agent, branch.as_posix() + "/shop/cart.py", holder="two")
    assert not reply["granted"] and reply["leases"][0]["worktree"] == str(project.root)
    assert acquire(other.at(other.root).agent, "shop")["granted"]


def test_of_racing_sessions_exactly_one_wins(project, world):
    agents = [world.client(project.root, **project.env) for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        for n in range(10):
            assert sum(pool.map(lambda agent, n=n: acquire(agent, f"new{n}/a.py")["granted"], agents)) == 1


def test_of_racing_hosts_exactly_one_wins():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    racers = [subprocess.Popen([sys.executable, "-c", RACER], **pipes) for _ in range(3)]
    for racer in racers:
        racer.stdout.readline()
    with ThreadPoolExecutor(3) as pool:
        won = " ".join(pool.map(lambda racer: racer.communicate("\n")[0], racers))
    assert sorted(map(int, won.split())) == list(range(25)) and not any(racer.returncode for racer in racers)


def test_a_newer_or_damaged_database_is_left_and_the_brief_goes_on(make_project, own_world):
    project = make_project(world=own_world)
    acquire(project.agent, "shop")
    with closing(sqlite3.connect(path := own_world.state / "memory/leases.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    for content, remedy in {path.read_bytes(): "Upgrade Satori", b"no database" * 100: "Delete it"}.items():
        path.write_bytes(content)
        assert remedy in acquire(project.agent, "docs")["message"] and path.read_bytes() == content
        assert remedy in project.agent.call("workspace_brief")["warnings"][0]["message"]
