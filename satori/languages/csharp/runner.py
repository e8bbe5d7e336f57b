"""Spells the commands for `dotnet test`."""

import re
from collections.abc import Sequence

from satori.graph.files import ParsedFile
from satori.graph.resolving.project import upwards
from satori.graph.runners import Command, Holds, ProjectFiles, Run, as_argument, text_of

_MARKS_A_TEST = re.compile(r"[\[,]\s*(?:[\w.]+\.)?(?:\w*(?:Fact|Theory|TestMethod)|Test(?:Case\w*|Fixture|Class)?)\b")
_INHERITS_TESTS = re.compile(r"\bclass \w+Tests?\b[^:]*:")


class DotnetRunner:
    def __init__(self, project: ProjectFiles) -> None:
        self._project = project

    def holds(self, file: ParsedFile) -> Holds:
        signatures = [symbol.signature for symbol in file.symbols if symbol.kind == "class"]
        if not (_MARKS_A_TEST.search(text_of(file)) or any(map(_INHERITS_TESTS.search, signatures))):
            return Holds.NO_TESTS
        outermost = signatures[0] if signatures else ""
        is_shared = "abstract " in outermost and not any(map(_INHERITS_TESTS.search, signatures[1:]))
        return Holds.SHARED_TESTS if is_shared else Holds.TESTS

    def run_of(self, file: ParsedFile) -> Run | None:
        project = self._project
        for folder in upwards(file.folder):
            if name := next((each for each in project.names_in(folder) if each.endswith(".csproj")), ""):
                settings = project.text(project.nearest(folder, "global.json") or "", "global.json")
                if "Microsoft.Testing.Platform" in settings:  # There, each framework has its own filters.
                    return Run(Command(folder, ("dotnet", "test", "--project", as_argument(name, ""))))
                return Run(Command(folder, ("dotnet", "test", as_argument(name, "")), _filter), _classes(file))
        return None


def _classes(file: ParsedFile) -> list[str]:
    """Return the outermost classes. A nested one has their name in its own, so the filter takes it in."""
    symbols = file.symbols
    classes = (each for each in symbols if each.kind == "class")
    return [each.name.lstrip("@") for each in classes if each.parent < 0 or symbols[each.parent].kind == "module"]


def _filter(classes: Sequence[str]) -> list[str]:
    return ["--filter", "|".join(f"FullyQualifiedName~{name}" for name in classes)]
