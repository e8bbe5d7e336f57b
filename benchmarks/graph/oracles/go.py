"""Asks `go/types` about Go. Third-party packages are not fetched: what comes from them is outside, or not judged."""

import os
import shutil
import subprocess
from pathlib import Path

import msgspec

from benchmarks.graph.truth import Subject, Truth

_SOURCES = "usr/share/gocode/src/"

SUBJECTS = [
    Subject(
        "gin", "go", "deb", "golang-github-gin-gonic-gin-dev/trixie", "1.8.1-3", _SOURCES + "github.com/gin-gonic/gin"
    ),
    Subject("zap", "go", "deb", "golang-go.uber-zap-dev/trixie", "1.26.0-1", _SOURCES + "go.uber.org/zap"),
    Subject(
        "go-git",
        "go",
        "deb",
        "golang-github-go-git-go-git-dev/trixie",
        "5.14.0-1",
        _SOURCES + "github.com/go-git/go-git",
    ),
    Subject(
        "prometheus-client",
        "go",
        "deb",
        "golang-github-prometheus-client-golang-dev/trixie",
        "1.21.1-1",
        _SOURCES + "github.com/prometheus/client_golang",
        held_out=True,
    ),
]


def truth(root: Path, tools: Path) -> Truth:
    go = shutil.which("go")
    if go is None:
        raise LookupError("the Go oracle needs `go`, 1.23 or later, on PATH")
    environment = {
        **os.environ,
        "GOCACHE": str(tools.resolve() / "go-cache"),
        "CGO_ENABLED": "0",
        "GOTOOLCHAIN": "local",
    }
    program = Path(__file__).with_name("go_types")
    done = subprocess.run(
        [go, "run", ".", root.resolve()], cwd=program, env=environment, check=True, stdout=subprocess.PIPE
    )
    return msgspec.json.decode(done.stdout, type=Truth)
