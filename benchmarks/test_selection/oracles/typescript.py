"""Runs a suite under vitest, which isolates each file, with every function made to note that it ran."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.test_selection.suites import Coverage, Suite


def measure(suite: Suite, root: Path, scratch: Path) -> Coverage:
    install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", str(scratch)]
    subprocess.run([*install, "vitest@2.1.9", "typescript@5.9.3", *suite.requirements], check=True)
    (root / "node_modules").symlink_to(scratch / "node_modules")
    for name in ("vitest.config.mjs", "note-calls.mjs"):
        shutil.copy(Path(__file__).with_name(name), root)
    subprocess.run(["node_modules/.bin/vitest", "run"], cwd=root, stdout=sys.stderr)
    return dict(map(json.loads, (root / "calls.jsonl").read_text().splitlines()))
