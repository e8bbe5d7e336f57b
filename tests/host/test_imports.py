import subprocess
import sys

from harness import SATORI


def test_a_host_starts_without_what_only_other_tools_need():
    code = "import sys, satori.host.server; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, *SATORI[1:2], "-c", code], capture_output=True, text=True, check=True)
    modules = set(loaded.stdout.split())
    assert "satori.api.search" in modules
    assert not {"asyncio", "satori.api.context", "satori.api.graph", "satori.api.impact"} & modules
    assert not {"satori.api.packages", "satori.packages.finding", "satori.packages.listing"} & modules
    assert "satori.graph.requests.edges" not in modules
