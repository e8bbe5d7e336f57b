"""Asks javac's tree API about Java. `javac/Oracle.java` runs the compiler, and this module reads its rows."""

import shutil
import subprocess
from pathlib import Path

from benchmarks.graph.truth import Defined, Place, Site, Subject, Truth

SUBJECTS = [
    Subject("gson", "java", "debsrc", "libgoogle-gson-java/trixie", "2.10.1-1"),
    Subject("jsoup", "java", "debsrc", "jsoup/trixie", "1.15.3-1"),
    Subject("junit5", "java", "debsrc", "junit5/trixie", "5.10.3-1"),
    Subject("junit4", "java", "debsrc", "junit4/trixie", "4.13.2-5", held_out=True),
]

_PROGRAM = Path(__file__).with_name("javac") / "Oracle.java"


def truth(root: Path, tools: Path) -> Truth:
    if shutil.which("javac") is None:
        raise LookupError("the Java oracle needs a JDK, 17 or later")
    version = _run(["javac", "--version"], root).strip()
    # With a module declaration among them, javac would take all the files for that one module.
    files = sorted(str(path.relative_to(root)) for path in root.rglob("*.java") if path.name != "module-info.java")
    found = Truth(version, files, [], [], [])
    for row in dict.fromkeys(_run(["java", "-Xss16m", str(_PROGRAM)], root, "\n".join(files)).splitlines()):
        match row.split("\t"):
            case ["defined", file, line, name, kind]:
                found.defined.append(Defined(file, int(line), name, "type" if kind == "type" else "function"))
            case ["site", file, line, name, use, bound, *targets]:
                found.sites.append(Site(file, int(line), name, _places(targets), bool(bound), use == "call"))
            case ["override", *fields]:
                method, base = _places(fields)
                found.overrides.append((method, base))
    return found


def _places(fields: list[str]) -> list[Place]:
    return [(file, int(line)) for file, line in zip(fields[::2], fields[1::2], strict=True)]


def _run(command: list[str], root: Path, given: str = "") -> str:
    return subprocess.run(command, cwd=root, input=given, stdout=subprocess.PIPE, check=True, encoding="utf-8").stdout
