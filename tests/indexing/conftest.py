import pytest
from harness import World
from indexing.local_host import LocalHost


@pytest.fixture
def start_host(workers):
    """Hosts inside this process, for a test that looks inside one or sets its clock. They share a state root."""
    hosts = []

    def start():
        hosts.append(LocalHost(workers))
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
