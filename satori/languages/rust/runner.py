"""Spells the commands for `cargo test`. It runs in the package's folder, from where cargo finds any workspace."""

import posixpath
import re
from collections.abc import Sequence
from functools import cache

from satori.graph.files import ParsedFile
from satori.graph.resolving.project import join, upwards
from satori.graph.resolving.tables import Table
from satori.graph.runners import Argv, Command, Holds, ProjectFiles, Run, relative, text_of
from satori.languages.rust.cargo import parse_toml

_FOLDERS = {"tests": "test", "benches": "bench", "examples": "example", "src/bin": "bin"}
_EVERY = {"test": "--tests", "bench": "--benches", "example": "--examples", "bin": "--bins"}
# An attribute or a macro that makes tests: `#[test]`, `#[tokio::test]`, `#[rstest]`, `proptest!`.
_MAKES_TESTS = re.compile(r"^[ \t]*(?:#\[[\w:]*(?:test|quickcheck)|\w*test\w*!)", re.MULTILINE)
_CONDITION = re.compile(r"#!?\[cfg\(([^\]]*)\]")
_NEGATED = re.compile(r"\bnot\((?:[^()]|\([^()]*\))*\)")
_FEATURE = re.compile(r'feature\s*=\s*"([\w+.-]+)"')
_PLAIN_NAME = re.compile(r"\w[\w-]*")


class RustRunner:
    def __init__(self, project: ProjectFiles) -> None:
        self._project = project
        self._manifest = cache(lambda folder: _manifest(project.text(folder, "Cargo.toml")))

    def holds(self, file: ParsedFile) -> Holds:
        home = self._project.nearest(file.folder, "Cargo.toml")
        is_target = home is not None and re.fullmatch(r"tests/[^/]+(?:/main\.rs)?", relative(file.path, home))
        text = text_of(file)
        has_modules = re.search(r"^(?:mod \w+;|\w+!)", text, re.MULTILINE)
        return Holds.TESTS if _MAKES_TESTS.search(text) or (is_target and has_modules) else Holds.NO_TESTS

    def run_of(self, file: ParsedFile) -> Run | None:
        cwd = self._project.nearest(file.folder, "Cargo.toml")
        if cwd is None:
            return None
        manifest = self._manifest(cwd)
        path = relative(file.path, cwd)
        features = _features_asked(text_of(file))
        filters: list[str] = []
        target = self._target(cwd, path)
        if target:
            kind, entry = target
            name = str(entry.get("name", ""))
            selection: Argv = (f"--{kind}={name}",) if _PLAIN_NAME.fullmatch(name) else (_EVERY[kind],)
            features |= set(map(str, _list(entry.get("required-features"))))
        elif path.startswith("src/"):
            selection = self._crates(cwd, path)
            filters, asked = self._module(cwd, path)
            features |= asked
        else:
            selection = (_EVERY[_FOLDERS.get(path.partition("/")[0], "test")],)
        defined = manifest.get("features")
        wanted = sorted(features.intersection(defined)) if isinstance(defined, dict) else []
        options = [f"--features={','.join(wanted)}"] if wanted else []
        argv = ("cargo", "test", "--no-fail-fast", *options)
        if target:
            return Run(Command(cwd, argv), selection)
        return Run(Command(cwd, (*argv, *selection), _filters, may_run_all=True), filters)

    def _target(self, cwd: str, path: str) -> tuple[str, Table] | None:
        """Return the kind and the entry of the test, bench, example or program that a file is part of."""
        manifest = self._manifest(cwd)
        entries = [(kind, each) for kind in _EVERY for each in _list(manifest.get(kind)) if isinstance(each, dict)]
        for kind, entry in entries:
            if posixpath.normpath(str(entry.get("path", ""))) == path:
                return kind, entry
        for folder, kind in _FOLDERS.items():
            if not path.startswith(f"{folder}/"):
                continue
            name, is_below, _ = path.removeprefix(f"{folder}/").partition("/")
            if is_below and not self._project.has(cwd, f"{folder}/{name}/main.rs"):
                return kind, {}
            name = name.removesuffix(".rs")
            listed = next((entry for each, entry in entries if (each, entry.get("name")) == (kind, name)), None)
            package = manifest.get("package")
            is_found = not isinstance(package, dict) or package.get(f"auto{posixpath.basename(folder)}", True)
            return kind, listed or ({"name": name} if is_found else {})
        return None

    def _crates(self, cwd: str, path: str) -> Argv:
        has_library = "lib" in self._manifest(cwd) or self._project.has(cwd, "src/lib.rs")
        if path == "src/main.rs" or not has_library:
            return ("--bins",)
        return ("--lib", "--bins") if path != "src/lib.rs" and self._project.has(cwd, "src/main.rs") else ("--lib",)

    def _module(self, cwd: str, path: str) -> tuple[list[str], set[str]]:
        """Return the filter for a module's tests, and the features that its declarations ask for.

        There is a filter only if each `mod` on the way is plain, since a wrong one would run nothing and pass.
        """
        module = path.removeprefix("src/").removesuffix(".rs").removesuffix("/mod")
        features: set[str] = set()
        for each in filter(None, upwards(module)):
            outer, _, name = each.rpartition("/")
            parents = (f"{outer}.rs", f"{outer}/mod.rs") if outer else ("lib.rs", "main.rs")
            declaration = rf"^((?:#\[.*\n)*)(?:pub\S* )?mod {re.escape(name)};"
            found = re.search(declaration, self._project.text(join(cwd, "src"), *parents), re.MULTILINE)
            if not found or "path" in found[1] or not name.isidentifier():
                return [], features
            features |= _features_asked(found[1])
        return [f"{module.replace('/', '::')}::"], features


def _manifest(text: str) -> Table:
    try:
        return parse_toml(text.encode())
    except (ValueError, RecursionError):  # cargo says what is wrong with it.
        return {}


def _list(value: object) -> list[object]:
    return value if isinstance(value, list) else []


def _features_asked(text: str) -> set[str]:
    """Return the features without which some of this code is left out, in silence."""
    return {name for condition in _CONDITION.findall(text) for name in _FEATURE.findall(_NEGATED.sub("", condition))}


def _filters(modules: Sequence[str]) -> list[str]:
    return ["--", *modules]
