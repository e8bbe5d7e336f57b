"""`status` of one file answers for the file as it is saved."""

import time

from harness import write

from satori.api import indexes
from satori.index import writer


def test_a_file_that_was_just_saved_is_waited_for(host, repository, monkeypatch):
    root = repository({"a.py": ""})
    client = host.client(root)
    client.call("manage_index", action="sync")
    build = writer.build

    def slow_build(*arguments):
        segment = build(*arguments)
        time.sleep(0.6)  # After the scan, which every call waits for.
        return segment

    monkeypatch.setattr(writer, "build", slow_build)
    monkeypatch.setattr(indexes, "STATUS_SECONDS", 0)
    write(root, {"new.py": "def new(): ...\n"})
    status = client.call("manage_index", action="status", file="new.py")
    assert (status["indexed"], status["reason"]) == (True, "admitted")
