"""Spells the commands for Maven and Gradle, for tests in Java, Kotlin and Scala."""

import posixpath
import re
from collections.abc import Sequence

from satori.extract.facts import NO_SYMBOL
from satori.graph.files import ParsedFile
from satori.graph.resolving.project import join, upwards
from satori.graph.runners import Command, Holds, ProjectFiles, Run, as_argument, as_program, relative, text_of

_GRADLE_SETTINGS = ("settings.gradle", "settings.gradle.kts")
_GRADLE_BUILDS = ("build.gradle", "build.gradle.kts")
_MARKS_A_TEST = re.compile(
    r"@(?:[\w.]+\.)?(?:\w*Test|Test(?:Factory|Template)|Theory|Property|Suite|RunWith)\b|void test"
)
_TEST_NAME = re.compile(r"Test\w*|\w*(?:Tests?|TestCase|IT|Spec|Suite)")
_HAS_A_BASE = re.compile(r"\bextends\b|\bimplements\b|:")
_PACKAGE = re.compile(r"^package\s+([\w.]+)", re.MULTILINE)
_SOURCE_SET = re.compile(r"(?:(.*?)/)??src/([A-Za-z]\w*)/")
_INTEGRATION_TEST = re.compile(r"IT[A-Z]\w*|\w*IT(?:Case)?")
_NESTS_TESTS = re.compile(r"@Nested\b|\bEnclosed\b")
_PLAIN_MODULE = re.compile(r"\w[\w./-]*")


class JvmRunner:
    def __init__(self, project: ProjectFiles) -> None:
        self._project = project

    def holds(self, file: ParsedFile) -> Holds:
        types = [each for each in file.symbols if each.parent == NO_SYMBOL and each.kind in ("class", "interface")]
        inherits = any(_TEST_NAME.fullmatch(each.name) and _HAS_A_BASE.search(each.signature) for each in types)
        if not (inherits or file.has_blocks or _MARKS_A_TEST.search(text_of(file))):
            return Holds.NO_TESTS
        is_concrete = any(each.kind == "class" and "abstract " not in each.signature for each in types)
        return Holds.TESTS if is_concrete else Holds.SHARED_TESTS

    def run_of(self, file: ParsedFile) -> Run | None:
        module = self._project.nearest(file.folder, "pom.xml", *_GRADLE_BUILDS, *_GRADLE_SETTINGS)
        if module is None:
            return None
        return self._by_maven(file, module) if self._project.has(module, "pom.xml") else self._by_gradle(file, module)

    def _by_maven(self, file: ParsedFile, module: str) -> Run:
        project = self._project
        cwd = module
        for folder in upwards(module):
            listed = re.findall(r"<module>\s*(.*?)\s*</module>", project.text(folder, "pom.xml"))
            if cwd in (join(folder, each).removesuffix("/pom.xml") for each in listed):
                cwd = folder
        argv = [self._wrapper(cwd, "mvnw") or "mvn"]
        if cwd != module and _PLAIN_MODULE.fullmatch(path := as_argument(module, cwd)):
            argv += "-pl", path, "-am"
        classes = _classes(file)
        uses_failsafe = "failsafe" in project.text(module, "pom.xml") + project.text(cwd, "pom.xml")
        # The modules that it depends on are built too, and have none of these tests.
        if uses_failsafe and _INTEGRATION_TEST.fullmatch(posixpath.basename(file.path).partition(".")[0]):
            argv += "verify", "-Dfailsafe.failIfNoSpecifiedTests=false", "-Dit.failIfNoSpecifiedTests=false"
            return Run(Command(cwd, tuple(argv), _for_failsafe), classes)
        argv += ("test", "-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false")[
            : 3 if cwd != module else 1
        ]
        return Run(Command(cwd, tuple(argv), _for_surefire), classes)

    def _by_gradle(self, file: ParsedFile, module: str) -> Run | None:
        project = self._project
        layout = _SOURCE_SET.match(relative(file.path, module))
        module = join(module, layout[1] or "") if layout else module  # A module needs no build file of its own.
        task = _task(layout[2] if layout else "test", project.text(module, *_GRADLE_BUILDS))
        if not task:
            return None
        root = project.nearest(module, *_GRADLE_SETTINGS)
        cwd = module if root is None else root
        settings = project.text(cwd, *_GRADLE_SETTINGS)
        name = relative(module, cwd).replace("/", ":")
        if module == cwd:
            task = f":{task}"
        elif re.search(rf"""["']:?{re.escape(name)}["']""", settings) and not re.search(r"\.name\b", _own(settings)):
            task = f":{name}:{task}"
        else:  # The settings give it another name, and Gradle finds it by its folder.
            cwd = module
        argv = (self._wrapper(cwd, "gradlew") or "gradle", task)
        return Run(Command(cwd, argv, _for_gradle), [] if task.endswith("allTests") else _classes(file))

    def _wrapper(self, cwd: str, name: str) -> str:
        folder = self._project.nearest(cwd, name)
        return "" if folder is None else as_program(join(folder, name), cwd)


def _own(settings: str) -> str:
    """Leave out the root's name, which is no part of a task's path."""
    return settings.replace("rootProject.name", "")


def _task(source_set: str, build: str) -> str:
    """Return the task that runs a source set. Tests that need a device have none."""
    if source_set in ("androidTest", "androidInstrumentedTest", "testFixtures", "main"):
        return ""
    if source_set == "commonTest":
        return "allTests"
    is_android = re.search(r"^android\s*\{", build, re.MULTILINE)
    return "testDebugUnitTest" if is_android and source_set in ("test", "androidUnitTest") else source_set


def _classes(file: ParsedFile) -> list[str]:
    """Return a pattern for each class of a file, and for those nested in it. With an odd name, return none."""
    package = _PACKAGE.search(text_of(file))
    classes = [each for each in file.symbols if each.kind == "class"]
    patterns = []
    for symbol in (each for each in classes if each.parent == NO_SYMBOL):
        if not symbol.name.replace("$", "_").isidentifier():
            return []
        name = f"{package[1]}.{symbol.name}" if package else symbol.name
        has_nested = any(each.qualified.startswith(f"{symbol.qualified}.") for each in classes)
        patterns += [name, f"{name}$*"] if has_nested and _NESTS_TESTS.search(text_of(file)) else [name]
    return patterns


def _for_surefire(classes: Sequence[str]) -> list[str]:
    return [f"-Dtest={','.join(classes)}"]


def _for_failsafe(classes: Sequence[str]) -> list[str]:
    return [f"-Dit.test={','.join(classes)}"]


def _for_gradle(classes: Sequence[str]) -> list[str]:
    return [word for name in classes for word in ("--tests", name)]
