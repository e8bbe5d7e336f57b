import os

import deadlines
import pytest
from harness import World
from hypothesis import settings
from local_host import LocalHost
from mock_voyage import MockVoyage
from tiny_lateon import make_lateon
from tiny_model import make_model
from warm_lance import serving_lance

from satori.index.workers import Workers

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # For tests that import onnxruntime themselves.
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=100)
settings.load_profile("seeded")
deadlines.extend_here()


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="count a skipped test or module as a failure")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _failed_if_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _failed_if_skipped((yield), collector.config)


def _failed_if_skipped(report, config):
    if report.skipped and config.getoption("--fail-on-skip") and not hasattr(report, "wasxfail"):
        _, _, reason = report.longrepr
        report.outcome = "failed"
        report.longrepr = f"{reason}, which --fail-on-skip forbids"
    return report


@pytest.fixture(autouse=True)
def scratch_environment(tmp_path_factory, monkeypatch):
    """Hide the real user's home and settings from code that runs inside the test's process."""
    home = tmp_path_factory.mktemp("home")
    for name in [name for name in os.environ if name.startswith(("SATORI_", "XDG_", "GIT_", "HF_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("SATORI_HOME", str(home / "state"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


@pytest.fixture(scope="session")
def dense(tmp_path_factory):
    """Return the variable that gives a session the tiny model in place of Potion. Worlds and hosts have it."""
    folder = tmp_path_factory.mktemp("model")
    make_model(folder)
    return {"SATORI_EMBEDDING_MODEL": str(folder)}


@pytest.fixture(scope="session")
def warm_lance(tmp_path_factory):
    """Return the variable that spares a host's children the seconds that LanceDB takes to load.

    The same variable extends the host's deadlines.
    """
    folder = tmp_path_factory.mktemp("warm")
    with serving_lance(folder) as env:
        deadlines.extend_in_processes(folder)
        yield env


@pytest.fixture(scope="session")
def _shared_world(tmp_path_factory, dense, warm_lance):
    world = World(tmp_path_factory.mktemp("shared"), **dense, **warm_lance)
    yield world
    world.close()


@pytest.fixture
def world(_shared_world):
    """Give the world that most tests share.

    One host serves them, as it serves a user's sessions, and each test makes its own repositories.
    """
    yield _shared_world
    _shared_world.close_clients()


@pytest.fixture
def own_world(tmp_path, dense, warm_lance):
    """Give a new world, for a test that starts, stops or counts hosts, or changes the home folder."""
    world = World(tmp_path, **dense, **warm_lance)
    yield world
    world.close()


@pytest.fixture(scope="module")
def workers():
    """Give the parse workers that hosts inside the test's process share."""
    workers = Workers()
    yield workers
    workers.retire()


@pytest.fixture
def start_host(workers, dense, warm_lance, monkeypatch):
    """Give a function that starts a host inside this process, for a test that looks inside one or sets its clock.

    Such hosts share a state root.
    """
    hosts = []
    monkeypatch.setenv("PYTHONPATH", warm_lance["PYTHONPATH"])

    def start():
        hosts.append(LocalHost(workers, **dense))
        return hosts[-1]

    yield start
    for host in hosts:
        host.close()


@pytest.fixture
def host(start_host):
    return start_host()


@pytest.fixture
def repository(tmp_path):
    return World(tmp_path).repository


@pytest.fixture(scope="session")
def lateon_folder(tmp_path_factory):
    return make_lateon(tmp_path_factory.mktemp("lateon"))


@pytest.fixture
def voyage():
    with MockVoyage() as server:
        yield server
