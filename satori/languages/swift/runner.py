"""Spells the commands for `swift test`."""

import re
from collections.abc import Sequence

from satori.graph.files import ParsedFile
from satori.graph.runners import Command, Holds, ProjectFiles, Run, text_of
from satori.languages.swift import manifests

_MARKS_A_TEST = re.compile(r"\bfunc test\w*\(\)|@Test\b|:\s*(?:Quick|Async)Spec\b|\bclass \w+Tests?\s*:")


class SwiftRunner:
    def __init__(self, project: ProjectFiles) -> None:
        self._project = project

    def holds(self, file: ParsedFile) -> Holds:
        return Holds.TESTS if _MARKS_A_TEST.search(text_of(file)) else Holds.NO_TESTS

    def run_of(self, file: ParsedFile) -> Run | None:
        """Only a package's tests have a command. Xcode's needs a scheme and a device, which no file names."""
        home = self._project.nearest(file.folder, "Package.swift")
        if home is None:
            return None
        try:
            targets = manifests.package_targets(self._project.text(home, "Package.swift").encode(), home)
        except ValueError:
            return None
        target = manifests.target_of(file.path, targets)
        if target is None:
            return None
        # The outermost name of each symbol is a suite, or a test that stands alone. A raw name is not spelled as it is.
        names = dict.fromkeys(re.split(r"[.#]", symbol.qualified)[0] for symbol in file.symbols)
        patterns = [target.name] if "func `" in text_of(file) else [f"{target.name}.{name}" for name in names]
        return Run(
            Command(home, ("swift", "test"), _filters), [each for each in patterns if re.fullmatch(r"[\w.]+", each)]
        )


def _filters(patterns: Sequence[str]) -> list[str]:
    return ["--filter", "|".join(patterns)]
