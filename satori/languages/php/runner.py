"""Spells the commands for PHPUnit and Pest."""

import re

from satori.graph.files import ParsedFile
from satori.graph.resolving.project import join, upwards
from satori.graph.runners import Command, Holds, ProjectFiles, Run, as_argument, as_program, text_of

_CONFIGS = ("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml")
_MARKS_A_TEST = re.compile(r"function test|@test\b|#\[[\w\\]*Test\b")
_VERSIONS = re.compile(r'"phpunit/phpunit"\s*:\s*"([^"]*)"')
_MAJOR = re.compile(r"(?<![\d.])\d{1,3}")
_BIN_FOLDER = re.compile(r'"bin-dir"\s*:\s*"([\w./-]+)"')
_TAKES_SEVERAL_FILES = 11  # An older major version may run the first file, and pass over the others in silence.


class PhpRunner:
    def __init__(self, project: ProjectFiles) -> None:
        self._project = project

    def holds(self, file: ParsedFile) -> Holds:
        classes = [symbol for symbol in file.symbols if symbol.kind == "class"]
        concrete = [symbol for symbol in classes if "abstract " not in symbol.signature]
        if file.has_blocks or (file.path.endswith("Test.php") and (concrete or not classes)):
            return Holds.TESTS
        if not (file.path.endswith("Cest.php") or _MARKS_A_TEST.search(text_of(file))):
            return Holds.NO_TESTS
        return Holds.TESTS if concrete else Holds.SHARED_TESTS

    def run_of(self, file: ParsedFile) -> Run | None:
        project = self._project
        cwd = project.nearest(file.folder, *_CONFIGS)
        home = next((each for each in upwards(file.folder) if _has_runner(project.text(each, "composer.json"))), None)
        if file.path.endswith("Cest.php") or (cwd is None and home is None and "PHPUnit" not in text_of(file)):
            return None
        cwd = cwd if cwd is not None else home or ""
        composer = "" if home is None else project.text(home, "composer.json")
        name = "pest" if '"pestphp/pest"' in composer else "phpunit"
        folder = _BIN_FOLDER.search(composer)
        if home is None:
            program = name
        elif "symfony/phpunit-bridge" in composer and project.has(home, "bin/phpunit"):
            program = as_program(join(home, "bin/phpunit"), cwd)
        else:
            program = as_program(join(home, folder[1] if folder else "vendor/bin", name), cwd)
        versions = _VERSIONS.search(composer)
        oldest = min(map(int, _MAJOR.findall(versions[1])), default=0) if versions else 0
        target = as_argument(file.path, cwd)
        if oldest >= _TAKES_SEVERAL_FILES:
            return Run(Command(cwd, (program,)), [target])
        return Run(Command(cwd, (program, target)))


def _has_runner(composer: str) -> bool:
    return "phpunit" in composer or '"pestphp/pest"' in composer
