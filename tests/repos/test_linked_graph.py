"""What the graph and the references say across a link, and beside one."""

import pytest
from harness import write
from side_by_side import SideBySide

from satori.graph import crowds

BASE = """from acme_core import Clock


class Job:
    def __init__(self):
        self.clock = Clock()

    def start(self):
        self.work()

    def work(self):
        self.clock.tick()
"""
JOB = """from jobs import Job as Base


class Mail(Base):
    def work(self):
        self.clock.tick()


def main(unknown):
    Mail().start()
    unknown.start()


def once(job: Base):
    job.work()
"""
CORE = "class Clock:\n    def tick(self):\n        pass\n"
FORKED = "class Store:\n    def save(self):\n        pass\n\n\ndef connect():\n    pass\n"
ON_FORKED = "from store import Store, connect as reach\n\n\nclass Disk(Store):\n    def save(self):\n        reach()\n"
REPOSITORIES = {
    "core": {"acme_core/__init__.py": CORE},
    "jobs": {
        "jobs/__init__.py": "from .base import Job\n",
        "jobs/base.py": BASE,
        "tests/test_jobs.py": "from jobs import Job\n\n\nclass Fake(Job):\n    def work(self):\n        pass\n",
        "go.mod": "module example.com/jobs\n",
        "jobs.go": "package jobs\n\ntype Worker interface{ Work() }\n\nfunc Run(w Worker) { w.Work() }\n\n"
        "type Pool struct{}\n\nfunc (p Pool) Drain() {}\n",
    },
    "mail": {
        "mail.py": JOB,
        "go.mod": "module example.com/mail\n\nrequire example.com/jobs v1.0.0\n",
        "mail.go": "package mail\n\ntype Mail struct{}\n\nfunc (m Mail) Work() {}\n\n"
        "type Drainer interface{ Drain() }\n\nfunc Stop(d Drainer) { d.Drain() }\n",
    },
    "unrelated": {
        "jobs.py": "class Job:\n    def start(self):\n        pass\n\n\ndef go(x):\n    Job().start()\n    x.start()\n",
        "page.js": "function show(x) { x.start() }\n",
        "go.mod": "module example.com/unrelated\n",
        "own.go": "package own\n\ntype Own struct{}\n\nfunc (o Own) Work() {}\n",
    },
    "store": {"store/__init__.py": FORKED},
    "store_fork": {"src/store/__init__.py": FORKED},
    "disk": {"disk.py": ON_FORKED},
}


@pytest.fixture(scope="module")
def joined(workers, tmp_path_factory):
    with SideBySide(workers, tmp_path_factory.mktemp("graph"), REPOSITORIES) as joined:
        yield joined


def test_a_service_inherits_and_overrides(joined):
    assert joined.callers("jobs/jobs/base.py::Job", "inherits")["mail/mail.py::Mail"] == "exact"
    assert joined.callees("mail/mail.py::Mail", "inherits") == {"jobs/jobs/base.py::Job": "exact"}
    assert joined.callers("jobs/jobs/base.py::Job.work", "inherits")["mail/mail.py::Mail.work"] == "exact"
    assert joined.callers("jobs/jobs/base.py::Job.__init__") == {"mail/mail.py::main": "exact"}
    assert joined.callers("mail/mail.py::Mail.work")["jobs/jobs/base.py::Job.start"] == "likely"
    # The library's tests do not run with a service.
    assert set(joined.callees("mail/mail.py::once")) == {"jobs/jobs/base.py::Job.work", "mail/mail.py::Mail.work"}
    assert joined.callees("jobs/jobs/base.py::Job.start")["mail/mail.py::Mail.work"] == "likely"


def test_a_type_fits_an_interface_on_either_side(joined):
    assert joined.callers("jobs/jobs.go::Worker", "inherits") == {"mail/mail.go::Mail": "likely"}
    assert joined.callees("jobs/jobs.go::Pool", "inherits") == {"mail/mail.go::Drainer": "likely"}
    assert joined.callees("jobs/jobs.go::Run") == {
        "jobs/jobs.go::Worker.Work": "exact",
        "mail/mail.go::Mail.Work": "likely",
    }
    assert joined.callers("jobs/jobs.go::Pool.Drain") == {"mail/mail.go::Stop": "likely"}
    assert joined.callers("unrelated/own.go::Own.Work") == {}


def test_a_chain_leads_from_a_service_through_a_library(joined):
    tick = "core/acme_core/__init__.py::Clock.tick"
    assert joined.callers(tick) == {"jobs/jobs/base.py::Job.work": "exact", "mail/mail.py::Mail.work": "exact"}
    reply = joined.ask("call_graph", "mail/mail.py::main", to=f"{joined.folder}/{tick}")
    assert [edge["to"].partition("::")[2] for edge in reply["paths"][0]] == [
        "Job.start",
        "Job.work",
        "Clock.tick",
    ]


def test_the_same_word_in_an_unrelated_repository_is_another(joined):
    assert joined.references("jobs/jobs/base.py::Job.start") == {
        "jobs/jobs/base.py:8": "exact",
        "mail/mail.py:10": "exact",
        "mail/mail.py:11": "possible",
        **{f"unrelated/{place}": "other" for place in ("jobs.py:2", "jobs.py:7", "jobs.py:8", "page.js:1")},
    }
    assert joined.references("jobs/jobs/base.py::Job")["mail/mail.py:4"] == "exact"  # It is called Base there.


def test_a_crowd_has_the_same_callers(joined, monkeypatch):
    monkeypatch.setattr(crowds, "MAX_WHOLE_FILES", 0)
    assert list(joined.callers("jobs/jobs/base.py::Job.start")) == ["mail/mail.py::main"]


@pytest.mark.parametrize("provider", ["store/store/__init__.py", "store_fork/src/store/__init__.py"])
def test_either_of_two_clones_is_only_likely(joined, provider):
    assert joined.callees("disk/disk.py::Disk.save")[f"{provider}::connect"] == "likely"
    assert joined.callers(f"{provider}::connect") == {"disk/disk.py::Disk.save": "likely"}
    assert joined.callers(f"{provider}::Store", "inherits") == {"disk/disk.py::Disk": "likely"}
    assert joined.callers(f"{provider}::Store.save", "inherits") == {"disk/disk.py::Disk.save": "likely"}
    assert joined.callers(provider, "imports") == {"disk/disk.py": "likely"}
    found = joined.references(f"{provider}::connect")
    assert (found["disk/disk.py:1"], found["disk/disk.py:6"]) == ("likely", "likely")


def test_an_edit_of_either_side_or_of_a_manifest_counts(joined):
    def callers():
        return joined.callers("core/utils/__init__.py::trim")

    write(joined.folder / "core", {"utils/__init__.py": "def trim():\n    pass\n"})
    write(joined.folder / "disk", {"names.py": "from utils import trim\n\ntrim()\n"})
    assert callers() == {}
    write(joined.folder / "disk", {"requirements.txt": "core==1\n"})
    assert callers() == {"disk/names.py": "exact"}
    write(joined.folder / "core", {"pyproject.toml": '[project]\nname = "renamed"\n'})
    assert callers() == {}


def test_a_broken_manifest_that_may_hide_a_link_is_named(joined):
    write(joined.folder / "core", {"package.json": '{"name": "clock",,', "index.js": "export function wind() {}\n"})
    write(joined.folder / "disk", {"use.js": "import { wind } from 'clock'\nwind()\n"})
    assert "core/package.json could not be parsed" in str(joined.ask("call_graph", "core/index.js::wind")["warnings"])
    write(joined.folder / "core", {"package.json": '{"name": "clock"}'})
    assert joined.callers("core/index.js::wind") == {"disk/use.js": "exact"}
