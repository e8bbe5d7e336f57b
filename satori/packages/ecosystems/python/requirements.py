"""Reads which distributions a project asks for, and which tool installs them. `setup.py` is parsed, never run."""

import ast
import configparser
import os
import re
import tomllib
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from satori.languages.javascript.specifiers.formats import Json, strings, table
from satori.packages.manifests import MAX_SLOWLY_PARSED, json_in, listed, names_in, parsed, string
from satori.packages.paths import ancestors, resolved
from satori.packages.withheld import is_readable

Wanted = dict[str, tuple[str, str]]  # By normalised name: the name as written, and a specifier such as `>=2,<3`.

_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*+)\s*+(?:\[[^\]]*+\])?\s*+(?:\(?([<>=!~][^;#)\\]*+)|[;@#\\]|--|$)")
_REQUIREMENTS_FILE = re.compile(r"(?:[\w.-]*[-_.])?requirements[\w.-]*\.(?:txt|in)")
_INCLUDE = re.compile(r"^[ \t]*(?:-r|--requirement)[ \t=]*(\S+)", re.MULTILINE)
_EGG = re.compile(r"[#&]egg=([A-Za-z0-9][\w.-]*)")
_LOCKED = re.compile(r'^\[\[packages?\]\]\r?\nname = "([^"]+)"\r?\nversion = "([^"]+)"', re.MULTILINE)
_CONDA_FILES = ("environment.yml", "environment.yaml")
_MAX_REQUIREMENTS_FILES = 200
_COMMANDS = {
    "uv.lock": "uv sync",
    "poetry.lock": "poetry install",
    "pdm.lock": "pdm install",
    "Pipfile": "pipenv install --dev",
    "pixi.toml": "pixi install",
    "pixi.lock": "pixi install",
    **{name: f"conda env update -f {name}" for name in _CONDA_FILES},
}


def normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def has_manifest(folder: str) -> bool:
    return any(name in _READERS or name == "requirements" or _is_requirements(name) for name in names_in(folder))


def wanted_by(folder: str, root: str) -> Wanted:
    """Return the direct dependencies that a folder's manifests name."""
    return {key: value for _, wanted in reversed(list(_by_file(folder, root))) for key, value in wanted.items()}


def locked(folder: str, root: str, name: str) -> list[str]:
    """Return the versions of a distribution that the nearest lock file allows."""
    for above in ancestors(folder, root):
        for file in ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "Pipfile.lock"):
            if versions := parsed(f"{above}/{file}", _pipfile_lock if file == "Pipfile.lock" else _lock):
                return versions.get(name, [])
    return []


def install_command(folder: str, root: str, name: str) -> str:
    """Return the command that installs a dependency of a folder. A workspace keeps its lock file further up."""
    pyproject = _pyproject_of(folder)
    for above in ancestors(folder, root):
        for file, command in _COMMANDS.items():
            if os.path.isfile(f"{above}/{file}"):
                is_member = command == "uv sync" and above != folder
                return command + (" --all-packages" if is_member else "") + _extra_for(pyproject, name, command)
    for tool, command in (("poetry", "poetry install"), ("uv", "uv sync")):
        if tool in table(pyproject.get("tool")):
            return command + _extra_for(pyproject, name, command)
    for file, wanted in _by_file(folder, root):
        if name in wanted and file not in _READERS and re.fullmatch(r"\w[\w./-]*", file):
            return f"pip install -r {file}"
    required = _wanted(listed(_at(pyproject, "project", "dependencies")))
    return "pip install -e ." if name in required else f"pip install {name}"


def project_name(folder: str) -> str:
    data = _pyproject_of(folder)
    name = string(_at(data, "project", "name") or _at(data, "tool", "poetry", "name"))
    return normalised(name) if re.fullmatch(r"[\w.-]+", name) else ""


def conda_name(folder: str, names: list[str]) -> str:
    files = (parsed(f"{folder}/{name}", _yaml) for name in _CONDA_FILES if name in names)
    return next((string(file.get("name")) for file in files), "")


def setting(files: Iterable[str], *keys: str) -> str:
    """Return a setting from the first of some TOML files that has it."""
    values = (string(_at(parsed(file, tomllib.loads), *keys)) for file in files)
    return next(filter(None, values), "")


def _extra_for(pyproject: Json, name: str, command: str) -> str:
    """Return the option that a dependency needs if only an extra or an unusual group asks for it."""
    options = {"uv sync": ("--extra", "--group"), "poetry install": ("--extras", "--with")}.get(command)
    usual = [*listed(_at(pyproject, "project", "dependencies")), *listed(_at(pyproject, "dependency-groups", "dev"))]
    if not options or name in _wanted(usual):
        return ""
    tables = (_at(pyproject, "project", "optional-dependencies"), pyproject.get("dependency-groups"))
    for option, groups in zip(options, tables, strict=True):
        for group, lines in table(groups).items():
            if name in _wanted(listed(lines)) and re.fullmatch(r"\w[\w.-]*", group):
                return f" {option} {group}"
    return ""


def _is_requirements(name: str) -> bool:
    return "requirements" in name and bool(_REQUIREMENTS_FILE.fullmatch(name))


def _by_file(folder: str, root: str) -> Iterator[tuple[str, Wanted]]:
    names = names_in(folder)
    yield from ((name, parsed(f"{folder}/{name}", read)) for name, read in _READERS.items() if name in names)
    files = sorted(filter(_is_requirements, names), key=lambda name: (not name.endswith(".txt"), len(name)))
    if "requirements" in names and not os.path.islink(f"{folder}/requirements"):
        files += [f"requirements/{name}" for name in names_in(f"{folder}/requirements") if name.endswith(".txt")]
    for file in files:
        real = resolved(folder, file)
        is_manifest = real == f"{folder}/{file}" and _is_requirements(file)
        if not is_manifest and not is_readable(root, real):  # Any line of any file would pass for a requirement.
            continue
        wanted, included = parsed(real, _requirements_file)
        yield file, wanted
        for each in included:
            path = os.path.normpath(os.path.join(os.path.dirname(file), each))
            if path.endswith((".txt", ".in", ".pip")) and path not in files and len(files) < _MAX_REQUIREMENTS_FILES:
                files.append(path)


def _wanted(lines: Iterable[object]) -> Wanted:
    found: Wanted = {}
    for line in lines:
        match = _REQUIREMENT.match(string(line))
        if match and not match[1].endswith((".whl", ".zip", ".tar.gz")):
            # One with a marker may be meant for another platform or Python.
            specifier = "" if ";" in match.string else (match[2] or "").partition(" --")[0].strip()
            found.setdefault(normalised(match[1]), (match[1], specifier))
    return found


def _requirements_file(text: str) -> tuple[Wanted, list[str]]:
    """Read the requirements and the included files. pip-compile notes which lines only other packages need."""
    entries = re.split(r"\n(?=\S)", text.replace("\r\n", "\n"))
    lines = []
    for entry in entries:
        _, via, sources = entry.partition("# via")
        if not via or re.search(r"-r |\.(?:in|toml|py|cfg)\b", sources):
            lines += [line for line in entry.splitlines() if not line.lstrip().startswith("#")]
    eggs = [egg for line in lines for egg in _EGG.findall(line)]
    return _wanted([*lines, *eggs]), _INCLUDE.findall(text)


def _at(data: object, *keys: str) -> Any:
    for key in keys:
        data = table(data).get(key)
    return data


def _pyproject_of(folder: str) -> Json:
    return parsed(f"{folder}/pyproject.toml", tomllib.loads)


def _pyproject(text: str) -> Wanted:
    data = tomllib.loads(text)
    tool = table(data.get("tool"))
    lists = [
        _at(data, "project", "dependencies"),
        *table(_at(data, "project", "optional-dependencies")).values(),
        *table(data.get("dependency-groups")).values(),
        _at(tool, "uv", "dev-dependencies"),
        *table(_at(tool, "pdm", "dev-dependencies")).values(),
        *(_at(each, "dependencies") for each in table(_at(tool, "hatch", "envs")).values()),
    ]
    tables = [
        _at(tool, "poetry", "dependencies"),
        _at(tool, "poetry", "dev-dependencies"),
        *(_at(group, "dependencies") for group in table(_at(tool, "poetry", "group")).values()),
        *_pixi_tables(tool.get("pixi")),
    ]
    found = _wanted([*(line for each in lists for line in listed(each)), *_lines_of(tables)])
    found.pop(normalised(string(_at(data, "project", "name"))), None)  # An extra may name the project's other extras.
    return found


def _lines_of(tables: Iterable[object]) -> Iterator[str]:
    """Turn tables from names to versions into requirements."""
    for each in tables:
        for name, value in table(each).items():
            if name != "python":
                yield name + _specifier(string(value))


def _specifier(written: str) -> str:
    """Spell Poetry's `^1.2`, `~1.2` and `1.2` as pip does."""
    match = re.fullmatch(r"([~^]?)(\d+(?:\.\d+)*)", written)
    if not match:
        return written if written.startswith(tuple("<>=!~")) else ""
    sign, numbers = match[1], match[2].split(".")
    if not sign:
        return f"=={written}"
    fixed = 2 if sign == "~" else next((at + 1 for at, number in enumerate(numbers) if number != "0"), len(numbers))
    return f">={match[2]},=={'.'.join(numbers[:fixed])}.*"


def _pixi_tables(data: object) -> list[object]:
    features = [data, *table(_at(data, "feature")).values()]
    return [_at(feature, key) for feature in features for key in ("dependencies", "pypi-dependencies")]


def _pixi(text: str) -> Wanted:
    return _wanted(_lines_of(_pixi_tables(tomllib.loads(text))))


def _pipfile(text: str) -> Wanted:
    data = tomllib.loads(text)
    return _wanted(_lines_of([data.get("packages"), data.get("dev-packages")]))


def _setup_cfg(text: str) -> Wanted:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text)
    except configparser.Error:
        return {}
    values = [parser.get("options", "install_requires", fallback="")]
    if parser.has_section("options.extras_require"):
        values += parser["options.extras_require"].values()
    return _wanted("\n".join(values).splitlines())


def _setup_script(text: str) -> Wanted:
    """Read the lists that are written out in the call, or in a variable that it names."""
    try:
        with warnings.catch_warnings(action="ignore"):  # A warning would quote the source in the log.
            nodes = list(ast.walk(ast.parse(text[:MAX_SLOWLY_PARSED])))
    except (SyntaxError, MemoryError):
        return {}
    assignments = (node for node in nodes if isinstance(node, ast.Assign))
    variables = {name.id: each.value for each in assignments for name in each.targets if isinstance(name, ast.Name)}
    keywords = (node for node in nodes if isinstance(node, ast.keyword))
    values = [each.value for each in keywords if each.arg in ("install_requires", "extras_require", "tests_require")]
    lines = []
    for value in values:
        match value:
            case ast.Name() if value.id in variables:
                values.append(variables.pop(value.id))
            case ast.List() | ast.Tuple():
                values += value.elts
            case ast.Dict():
                values += value.values
            case ast.BinOp(op=ast.Add()):
                values += [value.left, value.right]
            case ast.Constant():
                lines += string(value.value).splitlines()
    return _wanted(lines)


def _yaml(text: str) -> Json:
    import yaml  # It is slow to import, and few projects need it.

    try:
        # This loader merges no anchors, with which a small file can fill the memory.
        return table(yaml.load(text[:MAX_SLOWLY_PARSED], yaml.BaseLoader))
    except yaml.YAMLError:
        return {}


def _conda_file(text: str) -> Wanted:
    lines: list[object] = []
    for entry in listed(_yaml(text).get("dependencies")):
        lines += listed(table(entry).get("pip"))
        match = re.match(r"([\w.-]+)\s*(?:==?(\d[\w.]*+)\*?(?:=|$)|([<>!].*))?", string(entry).rpartition("::")[2])
        if match and match[1] not in ("python", "pip"):
            lines.append(match[1] + (f"=={match[2].rstrip('.')}.*" if match[2] else match[3] or ""))
    return _wanted(lines)


def _lock(text: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name, version in _LOCKED.findall(text):
        found.setdefault(normalised(name), []).append(version)
    return found


def _pipfile_lock(text: str) -> dict[str, list[str]]:
    data = json_in(text)
    entries = {**table(data.get("develop")), **table(data.get("default"))}
    pins = ((name, pin) for name, entry in entries.items() for pin in strings(table(entry).get("version")))
    return {normalised(name): [pin.lstrip("=")] for name, pin in pins}


_READERS: dict[str, Callable[[str], Wanted]] = {
    "pyproject.toml": _pyproject,
    "setup.cfg": _setup_cfg,
    "setup.py": _setup_script,
    "Pipfile": _pipfile,
    "pixi.toml": _pixi,
    **dict.fromkeys(_CONDA_FILES, _conda_file),
}
