"""Spells the command for sbt. Scala that Maven or Gradle builds is tested as Java is."""

from collections.abc import Sequence

from msgspec import Struct

from satori.extract.facts import NO_SYMBOL
from satori.graph.files import ParsedFile
from satori.graph.resolving.project import is_within, join, upwards
from satori.graph.runners import Command, Run
from satori.languages.java.runner import JvmRunner
from satori.languages.scala.builds import sbt_modules


class _TestOnly(Struct, frozen=True):
    """Spells suites as one argument, since sbt takes each argument for a command."""

    module: str

    def __call__(self, suites: Sequence[str]) -> list[str]:
        return [f"{self.module}testOnly {' '.join(suites)}"]


class ScalaRunner(JvmRunner):
    def run_of(self, file: ParsedFile) -> Run | None:
        builds = [folder for folder in upwards(file.folder) if self._project.has(folder, "build.sbt")]
        if not builds:
            return super().run_of(file)
        root = builds[-1]  # One further down only adds settings to a module.
        module = self._module(root, file)
        declared = file.module.scope.extra or ""
        package = f"{declared}." if declared and declared.replace(".", "_").isidentifier() else "*"
        names = [each.name for each in file.symbols if each.kind == "class" and each.parent == NO_SYMBOL]
        if not names or not all(name.isidentifier() for name in names):
            return Run(Command(root, ("sbt", f"{module}test")))
        return Run(Command(root, ("sbt",), _TestOnly(module)), [package + name for name in names])

    def _module(self, root: str, file: ParsedFile) -> str:
        """Return what puts a task into the file's module, or nothing if the root must hand it on."""
        try:
            modules = sbt_modules(self._project.text(root, "build.sbt").encode())
        except ValueError:
            return ""
        holding = [name for name, each in modules.items() if is_within(file.folder, join(root, each.folder))]
        name = max(holding, key=lambda name: len(modules[name].folder), default="")
        return f"{name}/" if name.isidentifier() and modules[name].has_its_name else ""
