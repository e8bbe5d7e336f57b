"""Gets a suite and its coverage, which is measured once, on a copy."""

import json
import shutil
import tempfile
from pathlib import Path

from benchmarks.graph.download import download
from benchmarks.test_selection.oracles import go, python, typescript
from benchmarks.test_selection.suites import Coverage, Suite

_ORACLES = {"python": python.measure, "typescript": typescript.measure, "go": go.measure}


def fetch(suite: Suite, work: Path) -> Path:
    root = download(suite.subject, work / "suites")
    for path in root.iterdir():
        if path.name in suite.dropped or (suite.kept and path.name not in suite.kept):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    return root


def coverage_of(suite: Suite, root: Path, work: Path) -> Coverage:
    cached = work / f"{suite.subject.name}.coverage.json"
    if not cached.exists():
        with tempfile.TemporaryDirectory(dir=work) as scratch:
            copy = shutil.copytree(root, Path(scratch, "copy"), symlinks=True)
            tools = Path(scratch, "tools")
            tools.mkdir()
            cached.write_text(json.dumps(_ORACLES[suite.subject.language](suite, copy, tools)))
    return dict(json.loads(cached.read_text()))
