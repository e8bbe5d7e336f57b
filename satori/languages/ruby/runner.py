"""Spells the commands for RSpec, and for Minitest with or without Rails."""

import re

from satori.graph.files import ParsedFile
from satori.graph.resolving.project import join, upwards
from satori.graph.runners import Command, Holds, ProjectFiles, Run, as_argument, relative, text_of
from satori.languages.ruby.terms import TEST_FILE

_MINITEST = re.compile(r"(?i)minitest|maxitest|test[/-]unit")
_SHARED = re.compile(r"(?:RSpec\.)?shared_")


class RubyRunner:
    def __init__(self, project: ProjectFiles) -> None:
        self._project = project

    def holds(self, file: ParsedFile) -> Holds:
        has_tests = file.has_blocks or any(symbol.name.startswith("test_") for symbol in file.symbols)
        if TEST_FILE.search(file.path) and (has_tests or file.path.endswith(("_spec.rb", "_test.rb"))):
            return Holds.TESTS
        return Holds.SHARED_TESTS if has_tests else Holds.NO_TESTS

    def run_of(self, file: ParsedFile) -> Run | None:
        project = self._project
        cwd = next(filter(self._is_home, upwards(file.folder)), "")
        bundler = ("bundle", "exec") if project.nearest(cwd, "Gemfile", "gems.rb") is not None else ()
        target = as_argument(file.path, cwd)
        if self._is_for_rspec(file, cwd):
            argv = ("bin/rspec",) if project.has(cwd, "bin/rspec") else (*bundler, "rspec")
            # Shared examples run in the groups that include them by their title, which no edge shows.
            only_shares = not TEST_FILE.search(file.path) and _SHARED.search(text_of(file))
            return Run(Command(cwd, argv), [] if only_shares else [target])
        if project.has(cwd, "bin/rails"):
            return Run(Command(cwd, ("bin/rails", "test")), [target])
        folder = "spec" if relative(file.path, cwd).startswith("spec/") else "test"
        return Run(Command(cwd, (*bundler, "ruby", "-Ilib", f"-I{folder}", target)))

    def _is_home(self, folder: str) -> bool:
        names = self._project.names_in(folder)
        return self._project.has(folder, ".rspec", "Gemfile") or any(name.endswith(".gemspec") for name in names)

    def _is_for_rspec(self, file: ParsedFile, cwd: str) -> bool:
        text = text_of(file)
        if "RSpec" in text:
            return True
        if not (file.path.endswith("_spec.rb") or relative(file.path, cwd).startswith("spec/")):
            return False
        helper = self._project.text(join(cwd, "spec"), "spec_helper.rb", "helper.rb")
        return self._project.has(cwd, ".rspec") or "RSpec" in helper or not _MINITEST.search(text + helper)
