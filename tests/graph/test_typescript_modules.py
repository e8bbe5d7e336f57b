"""Imports lead where the TypeScript compiler resolves them, in projects that use its settings at random.

`python -m benchmarks.modules WORK --record tests/graph/fixtures/resolved_modules.txt` asks the compiler again.
"""

from functools import partial
from pathlib import Path

from benchmarks.modules.compare import FAULTS, Import, Verdict, judge
from benchmarks.modules.projects import write_projects

RECORDED = Path(__file__).with_name("fixtures") / "resolved_modules.txt"


def test_imports_lead_to_the_files_that_the_compiler_finds(host, tmp_path):
    root = tmp_path / "repository"
    rows = [line.split() for line in RECORDED.read_text().splitlines()]
    for compiler, seed in {(compiler, int(file.partition("/")[0][1:])) for compiler, file, _, _ in rows}:
        write_projects(root, [seed], compiler)
    imports = [Import(file, 1, specifier, target) for _, file, specifier, target in rows]
    assert all(f'"{each.specifier}"' in (root / each.file).read_text() for each in imports), "record them again"
    client = host.client(root)
    assert client.call("manage_index", action="create")["status"] == "ok"

    verdicts = list(judge(imports, partial(client.call, "call_graph")))

    assert [each for each in verdicts if each[0] in FAULTS] == []
    assert sum(verdict is Verdict.SAME for verdict, _, _ in verdicts) > 250
