"""Reads where a project keeps its packages, from the settings of its build tool and of pytest.

Each parser takes a file's text, and raises ValueError if that is broken. Folders are relative to the file.
"""

import configparser
import re
import shlex
import tomllib
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from posixpath import basename
from typing import Any, NamedTuple

from satori.graph.resolving.project import join

_NAMED = re.compile(rb"""\b(?:name|NAME)\s*=\s*["']([\w.-]+)["']""")


class Root(NamedTuple):
    """A folder from which modules are imported."""

    folder: str
    package: str = ""  # The dotted name that the folder itself has, if it is not at the top.
    only: tuple[str, ...] = ()  # Patterns for the dotted names that it offers, if not all.
    is_installed: bool = True  # Other projects can import from it, which they cannot from pytest's paths.

    def path_of(self, name: str) -> str | None:
        """Return the path that a module would have here, without a suffix."""
        if self.package and not f"{name}.".startswith(f"{self.package}."):
            return None
        top = name.partition(".")[0]
        if self.only and not any(fnmatchcase(top, pattern.partition(".")[0]) for pattern in self.only):
            return None
        return join(self.folder, name[len(self.package) :].strip(".").replace(".", "/"))


class Layout(NamedTuple):
    roots: tuple[Root, ...] = ()
    paths: tuple[str, ...] = ()  # The folders of the projects that it depends on by path.
    members: tuple[str, ...] = ()  # Patterns for the folders of its workspace.
    excluded: tuple[str, ...] = ()
    name: str = ""  # Of its distribution.


def _pyproject(text: bytes) -> Layout:
    data = tomllib.loads(text.decode("utf-8-sig"))
    tool = _table(data, "tool")
    names = _strings(_table(data, "project").get("name") or _table(tool, "poetry").get("name"))
    name = re.sub(r"[-.]", "_", names[0].lower()) if names else ""
    roots = [
        *_setuptools(_table(tool, "setuptools")),
        *_poetry(_table(tool, "poetry")),
        *_hatch(_table(tool, "hatch", "build", "targets", "wheel")),
        *_hatch(_table(tool, "hatch", "build")),
        *map(Root, _strings(_table(tool, "pdm", "build").get("package-dir"))),
        *map(Root, _strings(_table(tool, "uv", "build-backend").get("module-root"))),
        *map(Root, _strings(_table(tool, "maturin").get("python-source"))),
    ]
    if name and not roots:  # Every tool then looks in `src`, or for a package of the project's name.
        own = _strings(_table(tool, "flit", "module").get("name")) or [name, name.partition("_")[0]]
        roots = [Root("src"), Root("", only=tuple(own))]
    for_tests = [*_pytest(_table(tool, "pytest")), *_pytest(_table(tool, "pytest", "ini_options"))]
    workspace = _table(tool, "uv", "workspace")
    members, excluded = (tuple(_strings(workspace.get(key))) for key in ("members", "exclude"))
    return Layout((*for_tests, *roots), tuple(_path_dependencies(tool)), members, excluded, name)


def _setuptools(settings: dict[str, Any]) -> Iterator[Root]:
    folders = _table(settings, "package-dir")
    for package in sorted(folders, key=len, reverse=True):
        yield from (Root(folder, package) for folder in _strings(folders[package]))
    packages = settings.get("packages")
    if isinstance(packages, dict):
        find = _table(packages, "find")
        where = _strings(find.get("where")) or ([] if "" in folders else [""])
        yield from (Root(folder, only=tuple(_strings(find.get("include")))) for folder in where)
    elif "" not in folders and (listed := _strings(packages) + _strings(settings.get("py-modules"))):
        yield Root("", only=tuple(listed))


def _poetry(settings: dict[str, Any]) -> Iterator[Root]:
    for package in _tables(settings.get("packages")):
        folder, to = ("".join(_strings(package.get(key))) for key in ("from", "to"))
        tops = (join(pattern).partition("/")[0].removesuffix(".py") for pattern in _strings(package.get("include")))
        yield Root(folder, to.replace("/", "."), () if to else tuple(tops))


def _hatch(settings: dict[str, Any]) -> Iterator[Root]:
    for key in ("sources", "force-include"):
        for folder, target in _table(settings, key).items():
            yield from (Root(folder, join(each).replace("/", ".")) for each in _strings(target))
    if not isinstance(settings.get("sources"), dict):
        yield from map(Root, _strings(settings.get("sources")))
    yield from (Root(folder, basename(join(folder))) for folder in _strings(settings.get("packages")))
    yield from map(Root, _strings(settings.get("dev-mode-dirs")))


def _pytest(settings: dict[str, Any]) -> Iterator[Root]:
    written = settings.get("pythonpath")
    folders = shlex.split(written) if isinstance(written, str) else _strings(written)
    return (Root(folder, is_installed=False) for folder in folders)


def _path_dependencies(tool: dict[str, Any]) -> Iterator[str]:
    poetry = _table(tool, "poetry")
    groups = [_table(poetry, "group", name, "dependencies") for name in _table(poetry, "group")]
    for table in (_table(tool, "uv", "sources"), _table(poetry, "dependencies"), *groups):
        for source in table.values():
            yield from (path for each in _tables(source) for path in _strings(each.get("path")))


def _pytest_toml(text: bytes) -> Layout:
    return Layout(roots=tuple(_pytest(_table(tomllib.loads(text.decode("utf-8-sig")), "pytest"))))


def _ini(text: bytes) -> Layout:
    """Read `setup.cfg`, `pytest.ini` or `tox.ini`."""
    named = re.search(rb"^\[metadata\]\s*\n(?:[^\[\n].*\n|\n)*?name *[=:] *([\w.-]+)", text, re.MULTILINE)
    name = named[1].decode() if named else ""
    if not re.search(rb"^(?:pythonpath|package_dir|packages|py_modules)\b", text, re.MULTILINE):
        return Layout(name=name)
    parser = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes=("#",))
    try:
        parser.read_string(text.decode("utf-8-sig"))
    except configparser.Error as error:
        raise ValueError(str(error)) from None

    def listed(section: str, key: str) -> list[str]:
        return [each.strip() for each in re.split(r"[,\n]", parser.get(section, key, fallback="")) if each.strip()]

    pairs = (line.rpartition("=") for line in listed("options", "package_dir"))
    packages = listed("options", "packages")
    find = {key: listed("options.packages.find", key) for key in ("where", "include")}
    setuptools = {
        "package-dir": {package.strip(): folder.strip() for package, _, folder in pairs},
        "packages": {"find": find} if packages in (["find:"], ["find_namespace:"]) else packages,
        "py-modules": listed("options", "py_modules"),
    }
    paths = " ".join(listed("pytest", "pythonpath") + listed("tool:pytest", "pythonpath"))
    return Layout(roots=(*_pytest({"pythonpath": paths}), *_setuptools(setuptools)), name=name)


def _setup_script(text: bytes) -> Layout:
    """Read the `name`, `package_dir` and `py_modules` that are written out. The script is never run."""
    written = re.search(rb"\bpackage_dir\s*=\s*\{([^{}]*)\}", text)
    pairs = re.findall(r"""["']([\w.]*)["']\s*:\s*["']([^"']*)["']""", written[1].decode()) if written else []
    named = _NAMED.search(text, max(text.rfind(b"setup("), 0)) or _NAMED.search(text)
    modules = re.search(rb"\bpy_modules\s*=\s*[\[(]([^\])]*)", text)
    listed = re.findall(r"""["'](\w+)["']""", modules[1].decode()) if modules else []
    roots = _setuptools({"package-dir": dict(pairs), "py-modules": listed})
    return Layout(roots=tuple(roots), name=named[1].decode() if named else "")


def _table(data: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        data = data.get(key, {})
        if not isinstance(data, dict):
            return {}
    found: dict[str, Any] = data
    return found


def _tables(value: object) -> list[dict[str, Any]]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]


def _strings(value: object) -> list[str]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]


# By the name of the file. pytest puts its paths before what is installed.
PARSERS: dict[str, Callable[[bytes], Layout]] = {
    "pytest.toml": _pytest_toml,
    "pytest.ini": _ini,
    "tox.ini": _ini,
    "pyproject.toml": _pyproject,
    "setup.cfg": _ini,
    "setup.py": _setup_script,
}
