"""Compiles Kotlin and the Java beside it, and reads the calls from the bytecode.

The subjects are those that Debian builds, so the compiler and the libraries are Debian's too:

    apt-get install kotlin libkotlinx-atomicfu-java libgradle-kotlin-dsl-java libatinject-jsr330-api-java junit4
"""

from pathlib import Path

from benchmarks.graph.bytecode import read_classes
from benchmarks.graph.oracles.kotlin.compiling import Build, compiled
from benchmarks.graph.oracles.kotlin.sites import Program
from benchmarks.graph.truth import Subject, Truth

SUBJECTS = [
    Subject("kotlinx-coroutines", "kotlin", "debsrc", "kotlinx-coroutines/trixie", "1.0.1-2"),
    Subject("kotlin-core", "kotlin", "debsrc", "kotlin/trixie", "1.3.31+ds1-3", "core"),
    Subject("gradle-kotlin-dsl", "kotlin", "debsrc", "gradle-kotlin-dsl/bookworm", "0.13.2-5", held_out=True),
]

_OPTED_IN = (
    "kotlin.Experimental",
    "kotlin.experimental.ExperimentalTypeInference",
    *(f"kotlinx.coroutines.{kind}CoroutinesApi" for kind in ("Experimental", "Obsolete", "Internal")),
)
_FOR_GRADLE = "gradle-* kotlin-compiler kotlin-sam-with-receiver kotlin-reflect groovy-all asm-all slf4j-api guava"
_BUILDS = {
    "kotlinx-coroutines": Build(
        folders=("common", "core/kotlinx-coroutines-core"),
        jars=("atomicfu.jar",),
        common="common",
        options=tuple(f"-Xuse-experimental={name}" for name in _OPTED_IN),
    ),
    "kotlin-core": Build(
        folders=("descriptors/src", "descriptors.jvm/src", "deserialization/src", "util.runtime/src"),
        jars=("atinject-jsr330-api.jar", "kotlin-compiler.jar"),
    ),
    "gradle-kotlin-dsl": Build(
        folders=("provider/src", "test-fixtures/src", "tooling-builders/src", "tooling-models/src"),
        jars=(*(f"{name}.jar" for name in _FOR_GRADLE.split()), "atinject-jsr330-api.jar"),
    ),
}


def truth(root: Path, tools: Path) -> Truth:
    output = compiled(root, _BUILDS[root.name], tools / "kotlin-classes" / root.name)
    return Program(root, output.files, read_classes(output.classes)).truth(output.compilers)
