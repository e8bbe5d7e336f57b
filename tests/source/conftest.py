import pytest


@pytest.fixture
def verdicts():
    """Each file's `reason` as `status` gives it, checked against what a search finds and `read_file` serves."""

    def ask(client, paths):
        assert client.call("manage_index", action="sync")["status"] == "ok"
        reasons = {}
        for path in paths:
            status = client.call("manage_index", action="status", file=path)
            reasons[path] = status["reason"]
            assert status["indexed"] == (status["reason"] in ("admitted", "included")), status
            assert (client.call("read_file", file=path)["status"] == "ok") == status["indexed"], path
            found = client.search(path, groupBy="file", limit=200, disclosureLimit=50)["results"]
            assert (path in [result["file"] for result in found]) == status["indexed"], path
        return reasons

    return ask
