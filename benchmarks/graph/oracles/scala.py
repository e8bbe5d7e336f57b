"""Asks scalac's typed trees about Scala. `scalac/Oracle.scala` runs the compiler, and this module reads its rows.

A call is a method's name that the source spells, with or without brackets, or a construction. `Name(...)` counts when
it means `apply` or `unapply`. Reading a `val`, and what the compiler inserts by itself, count for precision alone.
"""

import os
import shutil
import subprocess
from hashlib import sha256
from pathlib import Path

from benchmarks.graph.truth import Defined, Place, Site, Subject, Truth

SUBJECTS = [
    Subject("scala-xml", "scala", "debsrc", "scala-xml/bookworm", "1.0.3-3.1"),
    Subject("json4s", "scala", "debsrc", "json4s/bookworm", "3.5.1+really3.2.10-1"),
    Subject("scala-reflect", "scala", "debsrc", "scala/bookworm", "2.11.12-5", subfolder="src/reflect"),
    Subject("scala-pickling", "scala", "debsrc", "scala-pickling/bookworm", "0.10.1+repack-2", held_out=True),
]

_PROGRAM = Path(__file__).with_name("scalac") / "Oracle.scala"
_OTHER_BUILDS = ("project", "scala-2.9", "scala-2.10", "scala-2.12")  # Folders that this compiler would not be given.


def truth(root: Path, tools: Path) -> Truth:
    compiler = shutil.which("scalac")
    if compiler is None:
        raise LookupError("the Scala oracle needs Scala 2.11, which is Debian's package `scala`")
    jars = Path(compiler).resolve().parents[1] / "lib"
    path = os.pathsep.join(map(str, (_built(tools), *sorted(jars.glob("scala-*.jar")))))
    command = ["java", "-Xss16m", "-Xmx3g", "-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8", "-cp", path, "Oracle"]
    sources = (each.relative_to(root) for each in root.rglob("*") if each.suffix in (".scala", ".java"))
    files = sorted(str(each) for each in sources if not set(each.parts).intersection(_OTHER_BUILDS))
    rows = subprocess.run(command, cwd=root, input="\n".join(files), stdout=subprocess.PIPE, check=True, text=True)
    found = Truth("scalac 2.11", [file for file in files if file.endswith(".scala")], [], [], [])
    failed = set()
    for row in dict.fromkeys(rows.stdout.splitlines()):
        match row.split("\t"):
            case ["defined", file, line, name, kind]:
                found.defined.append(Defined(file, int(line), name, "type" if kind == "type" else "function"))
            case ["site", file, line, name, call, bound, *targets]:
                found.sites.append(Site(file, int(line), name, _places(targets), bool(bound), bool(call)))
            case ["override", *fields]:
                method, base = _places(fields)
                found.overrides.append((method, base))
            case ["error", file, _]:
                failed.add(file)
    # After an error the compiler skips whole expressions, so such a file is not judged.
    found.files = [file for file in found.files if file not in failed]
    found.sites = [site for site in found.sites if site.file not in failed]
    found.defined = [defined for defined in found.defined if defined.file not in failed]
    return found


def _built(tools: Path) -> Path:
    """Compile the oracle, once for each version of its text."""
    folder = tools / f"scalac-{sha256(_PROGRAM.read_bytes()).hexdigest()[:8]}"
    if not (folder / "Oracle.class").exists():
        folder.mkdir(exist_ok=True)
        subprocess.run(["scalac", "-nobootcp", "-nowarn", "-d", folder, _PROGRAM], check=True)
    return folder


def _places(fields: list[str]) -> list[Place]:
    return [(file, int(line)) for file, line in zip(fields[::2], fields[1::2], strict=True)]
