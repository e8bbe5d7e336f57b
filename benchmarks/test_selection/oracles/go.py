"""Runs the tests of each Go test file with the toolchain's own coverage. It needs `go` on the PATH."""

import os
import re
import subprocess
import sys
from pathlib import Path

from benchmarks.test_selection.suites import Coverage, Suite

_TEST = re.compile(r"^func ((?:Test|Example|Fuzz)\w*)\(", re.MULTILINE)
_COVERED = re.compile(r"^(\S+:\d+):\s+\S+\s+(?!0\.0%)[\d.]+%$", re.MULTILINE)


def measure(_suite: Suite, root: Path, scratch: Path) -> Coverage:
    """Leave out the functions that initialising a package runs, since a profile does not say who else runs them."""
    module = _go(root, "list", "-m").strip()
    binary = scratch / "tests"
    profile = scratch / "profile"

    def run(folder: Path, tests: list[str]) -> set[str]:
        command = [str(binary), f"-test.run=^({'|'.join(tests)})$", f"-test.coverprofile={profile}"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        print(folder.name, len(tests), "tests, exit status", done.returncode, file=sys.stderr)
        report = _go(root, "tool", "cover", f"-func={profile}")
        return {place.removeprefix(f"{module}/") for place in _COVERED.findall(report)}

    coverage = {}
    at_start: set[str] = set()
    listing = "{{.Dir}}{{range .TestGoFiles}} {{.}}{{end}}{{range .XTestGoFiles}} {{.}}{{end}}"
    for package in _go(root, "list", "-f", listing, "./...").splitlines():
        directory, *names = package.split()
        folder = Path(directory)
        if names:
            _go(folder, "test", "-c", "-vet=off", f"-coverpkg={module}/...", "-o", str(binary))
            at_start |= run(folder, [])
        for name in names:
            if tests := _TEST.findall((folder / name).read_text()):
                coverage[str((folder / name).relative_to(root))] = run(folder, tests)
    return {test_file: sorted(places - at_start) for test_file, places in coverage.items()}


def _go(folder: Path, *arguments: str) -> str:
    env = os.environ | {"GOPROXY": "off", "GOTOOLCHAIN": "local", "CGO_ENABLED": "0"}
    return subprocess.run(["go", *arguments], cwd=folder, env=env, check=True, stdout=subprocess.PIPE, text=True).stdout
