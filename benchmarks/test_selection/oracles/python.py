"""Traces the calls of each file of a pytest suite, in a process of its own."""

import subprocess
import sys
from pathlib import Path

from benchmarks.test_selection.suites import Coverage, Suite

_TRACER = Path(__file__).with_name("trace_calls.py")


def measure(suite: Suite, root: Path, scratch: Path) -> Coverage:
    python = scratch / "venv/bin/python"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", scratch / "venv"], check=True)
    install = [sys.executable, "-m", "pip", "--python", str(python), "install", "--quiet", "--no-compile"]
    subprocess.run([*install, "--editable", str(root), *suite.requirements], check=True)
    coverage = {}
    output = scratch / "called"
    for path in sorted(root.glob("tests/**/test_*.py")):
        test_file = str(path.relative_to(root))
        output.unlink(missing_ok=True)
        done = subprocess.run([python, "-P", _TRACER, output, test_file], cwd=root, capture_output=True, text=True)
        print(test_file, *done.stdout.splitlines()[-1:], file=sys.stderr)
        coverage[test_file] = output.read_text().split()
    return coverage
