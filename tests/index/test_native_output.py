from harness import ids, write

# In the host and its children, every file that is opened puts a line on descriptor 1, past Python's own streams.
NOISE = """
import os, sys
from contextlib import suppress

def shout(event, _):
    if event == "open":
        with suppress(OSError):
            os.write(1, b"a native library says hello\\n")

for word in sys.orig_argv:
    if word.startswith(("satori.host.", "satori.index.", "satori.store.")):
        open(os.path.join(os.path.dirname(__file__), word), "w").close()
        sys.addaudithook(shout)
"""


def test_what_a_library_writes_to_descriptor_1_reaches_no_client(own_world):
    hooks = write(own_world.folder / "hooks", {"sitecustomize.py": NOISE})
    root = own_world.repository({"a.py": "def fly(): pass\n"})
    client = own_world.client(root, PYTHONPATH=str(hooks))  # It fails on a line that is not JSON.
    status = client.call("manage_index", action="sync")
    assert (status["symbols"], status["vectors"]["embedded"], status["warnings"]) == (1, 1, [])
    write(root, {"a.py": "def fly_high(): pass\n"})
    assert ids(client.search("fly")) == ["a.py::fly_high"]
    noisy = {path.name for path in hooks.glob("satori.*")}
    assert noisy == {"satori.host.main", "satori.index.worker", "satori.store.vector_stores.lance.child"}
