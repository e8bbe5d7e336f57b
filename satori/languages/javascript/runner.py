"""Spells the commands for Vitest, Jest, Mocha, Playwright and the runners of Node, Bun and Deno."""

import re
from functools import cache

from satori.extract.facts import NO_SYMBOL
from satori.graph.files import ParsedFile
from satori.graph.resolving.project import upwards
from satori.graph.runners import Argv, Command, Holds, ProjectFiles, Run, as_argument, relative, text_of
from satori.languages.javascript.scripts import Script, read_package

# What comes before a script's options, and what comes between those and the files.
_ARGUMENTS: dict[str, tuple[Argv, Argv]] = {
    "vitest": (("vitest", "run"), ()),
    "react-scripts": (("react-scripts", "test"), ("--watchAll=false", "--runTestsByPath")),
    "jest": (("jest",), ("--runTestsByPath",)),
    "mocha": (("mocha",), ()),
    "playwright": (("playwright", "test"), ()),
    "node": (("node",), ("--test",)),
    "bun": (("bun", "test"), ()),
    "deno": (("deno", "test"), ()),
}
_RUNTIMES = ("node", "bun", "deno")  # They are not installed as packages.
_GIVE_GLOBALS = ("vitest", "react-scripts", "jest", "mocha", "bun")  # A test need not import these.
_BY_IMPORT = {"vitest": "vitest", "node:test": "node", "bun:test": "bun", "@playwright/test": "playwright"}
_OTHERS = frozenset(("ava", "tap", "tape", "uvu", "qunit"))
_LAUNCHERS = {"pnpm": ("pnpm", "exec"), "yarn": ("yarn", "run"), "bun": ("bun", "run")}
_LOCKS = {"pnpm-lock.yaml": "pnpm", "pnpm-workspace.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun"}
_NPX = ("npx", "--no-install")

_TEST_NAME = re.compile(r"[._-](?:tests?|spec|cy|e2e|test-d)\.[cm]?[jt]sx?$")
_CONFIG = re.compile(r"(vitest|jest|playwright)\.(?:config|workspace)\.\w+|\.(mocha)rc\.\w+")
_IMPORTED = re.compile(r"""(?:\bfrom|\brequire\()\s*["']([^"'\n]+)["']""")
_GLOB = re.compile(r"[][*?{}()!]")
_NOT_PLAIN = re.compile(r"[][\\^$.*+?(){}|]")


class JavaScriptRunner:
    def __init__(self, project: ProjectFiles) -> None:
        self._project = project
        self._package = cache(lambda folder: read_package(project.text(folder, "package.json")))

    def holds(self, file: ParsedFile) -> Holds:
        blocks = [at for at in range(file.symbol_count) if file.kind_of(at) == "test"]
        if _TEST_NAME.search(file.path) or any(file.parent_of(at) == NO_SYMBOL for at in blocks):
            return Holds.TESTS
        if blocks:
            return Holds.SHARED_TESTS
        return Holds.TESTS if file.path.rpartition("/")[2].startswith("test-") and _is_script(file) else Holds.NO_TESTS

    def run_of(self, file: ParsedFile) -> Run | None:
        text = text_of(file)
        imported = _IMPORTED.findall(text)
        if _OTHERS.intersection(imported) or ".cy." in file.path:
            return None
        own = "deno" if "Deno.test" in text else next(filter(None, map(_BY_IMPORT.get, imported)), "")
        runners = (own,) if own else self._likely_runners(file, imported)
        for folder in upwards(file.folder):
            if script := self._script_in(folder, file, runners):
                return self._run(file, folder, script)
        if not own:
            return None
        home = self._project.nearest(file.folder, "package.json", "deno.json", "deno.jsonc")
        return self._run(file, home or "", Script("", own))

    def _likely_runners(self, file: ParsedFile, imported: list[str]) -> Argv:
        """Return the runners that a file may be for, if it imports none."""
        if "@jest/globals" in imported:
            return "react-scripts", "jest"
        if "import.meta.vitest" in text_of(file):
            return ("vitest",)
        if re.search(r"\(\s*\{[^}]*\bpage\b", text_of(file)) and any("fixture" in name for name in imported):
            return ("playwright", *_GIVE_GLOBALS)
        return _GIVE_GLOBALS

    def _script_in(self, folder: str, file: ParsedFile, runners: Argv) -> Script | None:
        """Find how a folder starts one of these runners: by a script, or else as it configures or installs one."""
        package = self._package(folder)
        words = set(re.findall(r"[a-z\d]+", relative(file.path, folder))) - {"test", "tests"}
        if scripts := [script for script in package.scripts if script.runner in runners]:
            # `test:e2e` is for `app.e2e-spec.ts`, and `test` for what no other is named after.
            return max(
                scripts,
                key=lambda script: (
                    not words.isdisjoint(re.split(r"\W", script.name)),
                    script.name.startswith("test"),
                    -len(script.name),
                ),
            )
        configs = filter(None, map(_CONFIG.fullmatch, self._project.names_in(folder)))
        for known in ({config[1] or config[2] for config in configs}, package.names):
            if runner := next((each for each in runners if each in known), ""):
                return Script("", runner)
        return None

    def _run(self, file: ParsedFile, cwd: str, script: Script) -> Run:
        program, before_files = _ARGUMENTS[script.runner]
        launcher = () if script.runner in _RUNTIMES else self._launcher(cwd)
        if script.launcher == ("tsx",):
            launcher, program = self._launcher(cwd), script.launcher
        elif script.launcher:
            launcher, program = script.launcher, program[1:]
        variables = ("env", *script.variables) if script.variables else ()
        argv = (*variables, *launcher, *program, *script.options)
        target = as_argument(file.path, cwd)
        if script.runner == "node" and _GLOB.search(target):  # `--test` would expand it. The file runs by itself too.
            return Run(Command(cwd, (*argv, target)))
        if script.runner == "vitest" and ".test-d." in file.path and "--typecheck" not in argv:
            before_files = ("--typecheck",)
        elif script.runner == "playwright":  # It takes patterns, which it looks for in absolute paths.
            target = "/" + _NOT_PLAIN.sub(r"\\\g<0>", relative(file.path, cwd))
        elif script.runner == "bun":  # Without this, it is a filter.
            target = f"./{relative(file.path, cwd)}"
        return Run(Command(cwd, (*argv, *before_files)), [target])

    def _launcher(self, cwd: str) -> Argv:
        for folder in upwards(cwd):
            locked = (manager for lock, manager in _LOCKS.items() if self._project.has(folder, lock))
            if manager := self._package(folder).manager or next(locked, ""):
                return _LAUNCHERS.get(manager, _NPX)
            if self._project.has(folder, "package-lock.json"):
                break
        return _NPX


def _is_script(file: ParsedFile) -> bool:
    """Tell whether a file exports nothing, and so is there to be run."""
    return not re.search(r"\bexports?\b", text_of(file))
