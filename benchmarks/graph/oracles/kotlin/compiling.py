"""Runs kotlinc and javac on a subject, without the files that need a library which is not at hand."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

_JARS = Path("/usr/share/java")
_FOR_ALL = ("kotlin-stdlib.jar", "kotlin-test.jar", "junit4.jar", "hamcrest.jar", "org.jetbrains.annotations-java8.jar")
# Debian has no `kotlin-test-junit`, which is little more than this.
_JUNIT_ALIASES = """package kotlin.test
typealias Test = org.junit.Test
typealias Ignore = org.junit.Ignore
typealias BeforeTest = org.junit.Before
typealias AfterTest = org.junit.After
"""
_FAILED = re.compile(r"^(\S+?):\d+(?::\d+)?: error:", re.MULTILINE)


class Build(NamedTuple):
    folders: tuple[str, ...]
    jars: tuple[str, ...]  # Patterns among the system's.
    common: str = ""  # The folder of a multiplatform project's shared code.
    options: tuple[str, ...] = ()


class Output(NamedTuple):
    compilers: str
    files: list[str]  # Those that were compiled.
    classes: Path


def compiled(root: Path, build: Build, folder: Path) -> Output:
    """Compile a subject into a folder, unless that has been done."""
    if shutil.which("kotlinc") is None:
        raise LookupError("the Kotlin oracle needs Debian's kotlin")
    record, classes = folder / "compiled.txt", folder / "classes"
    if not record.exists():
        shutil.rmtree(folder, ignore_errors=True)
        classes.mkdir(parents=True)
        kotlinc = re.findall(r"kotlinc-jvm \S+", _run(["kotlinc", "-version"], root).stderr)[0]
        javac = _run(["javac", "--version"], root).stdout.strip()
        record.write_text("\n".join([f"the bytecode of {kotlinc} and {javac}", *_compile(root, build, classes)]))
    compilers, *files = record.read_text().splitlines()
    return Output(compilers, files, classes)


def _compile(root: Path, build: Build, classes: Path) -> list[str]:
    paths = (path for folder in build.folders for path in (root / folder).rglob("*"))
    files = sorted(str(path.relative_to(root)) for path in paths if path.suffix in (".kt", ".java"))
    jars = dict.fromkeys(jar.resolve() for pattern in (*_FOR_ALL, *build.jars) for jar in sorted(_JARS.glob(pattern)))
    class_path = os.pathsep.join(map(str, jars))
    aliases = classes.with_name("aliases.kt")
    aliases.write_text(_JUNIT_ALIASES)
    kotlinc = ["kotlinc", "-nowarn", "-jvm-target", "1.8", "-Xallow-kotlin-package", "-cp", class_path, *build.options]
    if build.common:
        shared = (file for file in files if file.startswith(f"{build.common}/"))
        kotlinc += ["-Xmulti-platform", f"-Xcommon-sources={','.join(shared)}"]
    files = _without_failures([*kotlinc, "-d", str(classes), str(aliases)], files, root)
    java = [file for file in files if file.endswith(".java")]
    javac = ["javac", "-g", "-proc:none", "-d", str(classes), "-cp", f"{classes}{os.pathsep}{class_path}"]
    return [file for file in files if file not in java] + _without_failures(javac, java, root)


def _without_failures(command: list[str], files: list[str], root: Path) -> list[str]:
    """Leave out the files that have errors until the rest compiles, and return that."""
    while files and (done := _run([*command, *files], root)).returncode:
        failed = set(_FAILED.findall(done.stderr)).intersection(files)
        if not failed:
            raise RuntimeError(f"{command[0]} failed: {done.stderr[-2000:]}")
        files = [file for file in files if file not in failed]
    return files


def _run(command: list[str], root: Path) -> subprocess.CompletedProcess[str]:
    environment = os.environ | {"JAVA_OPTS": "-Xmx3g -XX:TieredStopAtLevel=1"}
    return subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)
