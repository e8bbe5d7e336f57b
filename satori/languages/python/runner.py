"""Spells the commands for pytest, unittest, `manage.py test` and a Django project's own `runtests.py`."""

import posixpath
import re
import sys
import tomllib
from collections.abc import Iterator
from fnmatch import fnmatchcase

from satori.extract.facts import NO_SYMBOL
from satori.graph.files import ParsedFile
from satori.graph.resolving.project import join, upwards
from satori.graph.runners import Argv, Command, Holds, ProjectFiles, Run, as_argument, as_program, relative, text_of

_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "tox.ini", "manage.py")
_OWN_CONFIGS = ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml")
_SHARED_CONFIGS = ("pyproject.toml", "tox.ini", "setup.cfg")
_LOCKS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile": "pipenv"}
_USUAL_NAMES = ("test*.py", "*_test.py")

_PYTEST_SECTION = re.compile(r"^\[(?:tool[.:])?pytest\b", re.MULTILINE)
_PYTEST_DJANGO = re.compile(r"pytest[-_]django|--ds\b")
_PYTHON_FILES = re.compile(r"^python_files\s*=(.*(?:\n[ \t]+.*)*)", re.MULTILINE)
_IMPORTS_PYTEST = re.compile(r"^(?:import|from) pytest\b", re.MULTILINE)
_PLAIN_TEST = re.compile(r"^(?:(?:async )?def test|class Test\w*(?:\(\))?:)", re.MULTILINE)
_TEST_CASE = re.compile(r"^class \w+\([^)]*Test", re.MULTILINE)
_MAKES_TESTS = re.compile(r"^(?:from \S+ import \*|test\w* *=|Test\w* *=|class \w+\(|def load_tests)", re.MULTILINE)
_DJANGO_RUNNER = re.compile(r"get_runner|DiscoverRunner|execute_from_command_line|call_command")
_TAKES_LABELS = re.compile(r"\bargv\b|argparse|optparse")
_IMPORTED = re.compile(r"^(?:import|from) (\w+)", re.MULTILINE)
_MODULE_NAME = re.compile(r"\w+\.py")
_PLAIN_PATH = re.compile(r"\w[\w-]*(?:/[\w-]+)*\.py")
_SELECTOR = re.compile(r"::|\[")  # pytest reads what follows as a test's name or its parameters.


class PythonRunner:
    def __init__(self, project: ProjectFiles) -> None:
        self._project = project

    def holds(self, file: ParsedFile) -> Holds:
        name = posixpath.basename(file.path)
        if name == "conftest.py" or not name.endswith(".py"):
            return Holds.NO_TESTS
        kinds = {file.kind_of(at) for at in range(file.symbol_count) if _is_test(file, at)}
        if any(fnmatchcase(name, pattern) for pattern in self._collected_names(file.folder)):
            return Holds.TESTS if kinds or _MAKES_TESTS.search(text_of(file)) else Holds.NO_TESTS
        # Where nothing collects functions, one such as `test_view` is an ordinary helper.
        defines_tests = "method" in kinds or ("function" in kinds and self._has_pytest(file.folder))
        return Holds.SHARED_TESTS if defines_tests else Holds.NO_TESTS

    def run_of(self, file: ParsedFile) -> Run | None:
        needs_pytest = self._needs_pytest(file)
        is_module = bool(_MODULE_NAME.fullmatch(posixpath.basename(file.path)))  # Only pytest runs any other file.
        if (
            is_module
            and not needs_pytest
            and not self._has_pytest_django(file.folder)
            and (run := self._by_django(file))
        ):
            return run
        if needs_pytest or self._has_pytest(file.folder):
            return self._by_pytest(file)
        return self._by_unittest(file) if is_module else None

    def _needs_pytest(self, file: ParsedFile) -> bool:
        """Tell whether a file has tests that only pytest finds. Beside a TestCase, a plain class may be a mixin."""
        text = text_of(file)
        if _IMPORTS_PYTEST.search(text):
            return True
        return bool(_PLAIN_TEST.search(text)) and (not _TEST_CASE.search(text) or self._has_pytest(file.folder))

    def _by_pytest(self, file: ParsedFile) -> Run:
        homes = (self._pytest_home(file.folder), self._project.nearest(file.folder, *_LOCKS))
        cwd = homes[0] if homes[0] is not None else self._home(file)
        cwd = max(cwd, homes[1] or "", key=len)
        path = next(each for each in upwards(file.path) if not _SELECTOR.search(relative(each, cwd)))
        return Run(Command(cwd, (*self._python(cwd, "pytest"), "-m", "pytest")), [as_argument(path, cwd)])

    def _by_django(self, file: ParsedFile) -> Run | None:
        project = self._project
        for folder in upwards(file.folder):
            script = project.text(folder, "runtests.py")
            if "django" in script and _DJANGO_RUNNER.search(script) and "pytest" not in script:
                cwd = next((each for each in upwards(folder) if not project.has(each, "__init__.py")), "")
                argv = (*self._python(cwd), as_argument(join(folder, "runtests.py"), cwd))
                has_label = _TAKES_LABELS.search(script) and _label(file, cwd)
                return Run(Command(cwd, argv), [_label(file, cwd)] if has_label else [])
            if "django" in project.text(folder, "manage.py"):
                argv = (*self._python(folder), "manage.py", "test")
                if label := _label(file, folder):
                    return Run(Command(folder, argv), [label])
                return Run(Command(folder, (*argv, _pattern(file), as_argument(file.folder, folder))))
        return None

    def _by_unittest(self, file: ParsedFile) -> Run:
        cwd = self._home(file)
        if relative(file.path, cwd).startswith("src/"):
            cwd = join(cwd, "src")
        argv = (*self._python(cwd), "-m", "unittest")
        label = _label(file, cwd)
        if label and not (file.folder != cwd and self._imports_a_neighbour(file)):
            return Run(Command(cwd, argv), [label])
        return Run(Command(cwd, (*argv, "discover", "-s", as_argument(file.folder, cwd), _pattern(file))))

    def _imports_a_neighbour(self, file: ParsedFile) -> bool:
        """Tell whether a file needs its own folder on the path, where only discovery puts it."""
        if self._project.has(file.folder, "__init__.py"):
            return False
        return self._project.has(file.folder, *(f"{name}.py" for name in _IMPORTED.findall(text_of(file))))

    def _home(self, file: ParsedFile) -> str:
        """Return the folder of the nearest manifest. With none, it is the one from which the file's imports work."""
        project = self._project
        if (home := project.nearest(file.folder, *_MANIFESTS)) is not None:
            return home
        imported = set(_IMPORTED.findall(text_of(file))) - sys.stdlib_module_names
        above = [each for each in upwards(file.folder) if not each or not project.has(each, "__init__.py")]
        return max(reversed(above), key=lambda folder: sum(self._has_module(folder, name) for name in imported))

    def _has_module(self, folder: str, name: str) -> bool:
        project = self._project
        if project.has(folder, f"{name}.py"):
            return True
        return any(each.endswith(".py") for each in project.names_in(join(folder, name)))

    def _pytest_home(self, folder: str) -> str | None:
        """Return the nearest folder that configures pytest."""
        project = self._project
        for each in upwards(folder):
            if project.has(each, *_OWN_CONFIGS) or _PYTEST_SECTION.search(project.text(each, *_SHARED_CONFIGS)):
                return each
        return None

    def _pytest_config(self, folder: str) -> str:
        home = self._pytest_home(folder)
        return "" if home is None else self._project.text(home, *_OWN_CONFIGS, *_SHARED_CONFIGS)

    def _collected_names(self, folder: str) -> list[str]:
        configured = _PYTHON_FILES.search(self._pytest_config(folder))
        patterns = re.findall(r"[\w*?/.-]+\.py", configured[1]) if configured else []
        return [*_USUAL_NAMES, *map(posixpath.basename, patterns)]

    def _has_pytest(self, folder: str) -> bool:
        if self._pytest_home(folder) is not None or self._project.nearest(folder, "conftest.py") is not None:
            return True
        return any("pytest" in text for text in self._requirements(folder))

    def _has_pytest_django(self, folder: str) -> bool:
        if "DJANGO_SETTINGS_MODULE" in self._pytest_config(folder):
            return True
        return any(map(_PYTEST_DJANGO.search, self._requirements(folder)))

    def _requirements(self, folder: str) -> Iterator[str]:
        """Yield the text of the files that may list what the tests in a folder need."""
        project = self._project
        for each in upwards(folder):
            lists = [name for name in project.names_in(each) if "requirements" in name and name.endswith(".txt")]
            yield project.text(each, *_MANIFESTS, *_OWN_CONFIGS, *lists)
            yield project.text(join(each, "requirements"), *project.names_in(join(each, "requirements")))

    def _python(self, cwd: str, package: str = "") -> Argv:
        """Return what starts the project's interpreter, with this package installed."""
        project = self._project
        for folder in upwards(cwd):
            manifest = project.text(folder, "pyproject.toml")
            tool = next((tool for lock, tool in _LOCKS.items() if project.has(folder, lock)), "")
            if tool == "uv":
                own = project.text(project.nearest(cwd, "pyproject.toml") or "", "pyproject.toml")
                return "uv", "run", *_uv_options(own, package), "python"
            if tool or "[tool.poetry]" in manifest:
                return tool or "poetry", "run", "python"
            for interpreter in (".venv/bin/python", "venv/bin/python"):
                if project.has(folder, interpreter):
                    return (as_program(join(folder, interpreter), cwd),)
        return ("python3",)


def _is_test(file: ParsedFile, symbol: int) -> bool:
    """Tell whether a symbol is a function or a method that a runner would take for a test."""
    if not file.name_of(symbol).startswith("test") or file.kind_of(symbol) not in ("function", "method"):
        return False
    parent = file.parent_of(symbol)
    return parent == NO_SYMBOL or file.kind_of(parent) == "class"


def _label(file: ParsedFile, cwd: str) -> str:
    """Return a file's dotted name, or nothing if its path cannot be written as one."""
    path = relative(file.path, cwd)
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".") if _PLAIN_PATH.fullmatch(path) else ""


def _pattern(file: ParsedFile) -> str:
    return f"--pattern={posixpath.basename(file.path)}"


def _uv_options(manifest: str, package: str) -> Argv:
    """Name the group or the extra that has a package, unless uv installs it anyway."""
    try:
        toml = tomllib.loads(manifest)
        project = toml.get("project", {})
        groups, extras = toml.get("dependency-groups", {}), project.get("optional-dependencies", {})
        if not package or package in str((project.get("dependencies"), groups.get("dev"))):
            return ()
        options = [f"--group={name}" for name, listed in groups.items() if package in str(listed)]
        options += [f"--extra={name}" for name, listed in extras.items() if package in str(listed)]
    except (ValueError, AttributeError, RecursionError):  # uv says what is wrong with it.
        return ()
    return tuple(sorted(options, key=lambda option: "test" not in option)[:1])
