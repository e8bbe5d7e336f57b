"""After any edits, in any language and however broken they leave the code, the graph equals a fresh build's."""

import random
import re
import shutil
from pathlib import Path

import pytest
from edges import whole_graph

CASES = sorted(path for path in Path(__file__).with_name("fixtures").glob("*/*") if path.is_dir())


def edit(chance, path, original):
    words, lines = re.findall(rb"\w+", original) or [b""], original.split(b"\n")
    at = chance.randrange(len(lines))
    texts = [
        original,
        original[: chance.randrange(len(original) + 1)],
        b"\n".join(lines[:at] + lines[at + chance.randint(1, 3) :]),
        original.replace(chance.choice(words), chance.choice(words)),
        b"\n" + original.replace(b"\n", b"\r\n"),
    ]
    if path.exists() and chance.random() < 0.2:
        path.unlink()
    else:
        path.write_bytes(chance.choice(texts))


@pytest.mark.parametrize("case", CASES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_edits_equal_a_fresh_build(case, host, tmp_path, caplog):
    root, chance = shutil.copytree(case, tmp_path / "edited" / case.name), random.Random(case.name)
    files = sorted(str(path.relative_to(root)) for path in root.rglob("*") if path.is_file())
    client = host.client(root)
    client.call("manage_index", action="create")
    for _ in range(6):
        file = chance.choice(files)
        edit(chance, root / file, (case / file).read_bytes())
        for asked in files:  # What these resolve must not outlive the next edit.
            assert client.call("call_graph", symbol=asked, direction="callees")["status"] in ("ok", "not_found")
    fresh = host.client(shutil.copytree(root, tmp_path / "fresh" / case.name))
    fresh.call("manage_index", action="create")
    # In the other order, since no answer may depend on which came before.
    assert whole_graph(client, files, "both") == whole_graph(fresh, files[::-1], "both")
    assert [record.message for record in caplog.records if record.levelname != "INFO"] == []
