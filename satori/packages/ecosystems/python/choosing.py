"""Chooses the environment in which a folder's code runs.

An agent often starts without the project's environment activated, or with an unrelated one. So an environment that is
tied to the project wins: one within it, or one that its tool keeps for it elsewhere. Only where there is none is one
*borrowed*: the active one, or else the Python on PATH.
"""

import base64
import hashlib
import os
import re
from collections.abc import Iterator

from msgspec.structs import replace

from satori.core.paths import is_inside
from satori.packages.ecosystems.python import requirements
from satori.packages.ecosystems.python.environments import (
    USUAL_NAMES,
    Environment,
    Interpreter,
    activated,
    environment_at,
    installation,
    interpreter_at,
    interpreter_of,
    is_environment,
    minor_of,
)
from satori.packages.manifests import names_in, text_of
from satori.packages.paths import ancestors, below, is_plain_path, real_folder
from satori.packages.records import Project

_HOLDERS = (".pixi/envs", ".direnv", ".venvs", ".conda/envs", "envs", ".hatch")  # Of several environments.
_TOOL_RECEIPTS = ("uv-receipt.toml", "pipx_metadata.json")
_TOOL_CACHES = re.compile(r"/(?:archive|environments|builds)-v\d+/")  # Where uvx keeps environments.
_CONDA_ROOTS = ("miniforge3", "mambaforge", "miniconda3", "anaconda3", "micromamba", ".conda", ".local/share/mamba")
_MINORS = tuple(f"3.{minor}" for minor in range(30, 5, -1))
_MAX_FOLDERS = 500  # Of one folder's entries, that are tried for an environment of an unusual name.


class Chooser:
    """Answers for one look-up, in which many folders share an environment."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._tied: dict[str, Environment | None] = {}
        self._borrowed: dict[str, Environment | None] = {}

    def environment_for(self, folder: str) -> Environment | None:
        folders = list(self._around(folder))
        if tied := next(filter(None, map(self.tied_to, folders)), None):
            return tied
        pinned = next(filter(None, map(_python_version, folders)), "")
        if pinned not in self._borrowed:
            found = _first(self._project, _active(self._project)) or _installed(self._project, pinned)
            self._borrowed[pinned] = replace(found, is_borrowed=True) if found else None
        return self._borrowed[pinned]

    def tied_to(self, folder: str) -> Environment | None:
        if folder not in self._tied:
            self._tied[folder] = _first(self._project, _tied_to(self._project, folder))
        return self._tied[folder]

    def _around(self, folder: str) -> Iterator[str]:
        """Yield the projects that hold a folder. The root may itself be a member of a workspace."""
        for each in ancestors(folder):
            is_outside = not is_inside(each, self._project.root)
            if is_outside and is_inside(self._project.home, each):
                return
            is_checkout = os.path.lexists(f"{each}/.git")
            if not is_outside or is_checkout or requirements.has_manifest(each):
                yield each
            if is_checkout and is_inside(self._project.root, each):
                return


def _first(project: Project, folders: Iterator[str]) -> Environment | None:
    found = next(filter(None, (environment_at(project, folder) for folder in folders)), None)
    if found and found.release and not found.interpreter:  # It may have been made in a container.
        minor = minor_of(found.release)
        return replace(found, interpreter=next(filter(None, _of_release(project, minor)), None), release=minor)
    return found


def _tied_to(project: Project, folder: str) -> Iterator[str]:
    """Yield where a project's environment may be, the likeliest first."""
    names = names_in(folder)
    if "uv.lock" in names and (chosen := project.variables.get("UV_PROJECT_ENVIRONMENT")):
        yield os.path.join(folder, chosen)
    active = activated(project)
    yield from (each for each in active if is_inside(each, folder) and _owner(each) == folder)
    yield from (f"{folder}/{name}" for name in USUAL_NAMES if name in names)
    kept = [*_kept_by_tools(project, folder, names)]
    yield from sorted(kept, key=lambda each: real_folder(each) not in active)
    for holder in _HOLDERS:
        if holder.partition("/")[0] in names and below(folder, holder):
            held = sorted(names_in(f"{folder}/{holder}"), key=lambda name: name != "default")
            yield from (f"{folder}/{holder}/{name}" for name in held[:_MAX_FOLDERS])
    if "pyvenv.cfg" in names:
        yield folder
    if is_inside(folder, project.root):
        yield from (f"{folder}/{name}" for name in _folders_in(folder))


def _folders_in(folder: str) -> list[str]:
    """Return the folders and links in a folder, those named like an environment first."""
    try:
        with os.scandir(folder) as entries:
            names = [entry.name for entry in entries if not entry.is_file(follow_symlinks=False)]
    except OSError:
        return []
    return sorted(names, key=lambda name: ("env" not in name, name))[:_MAX_FOLDERS]


def _owner(prefix: str) -> str:
    """Return the project that an environment lies in, if it lies directly in one."""
    holder = os.path.dirname(prefix)
    for name in (*_HOLDERS, ".tox", ".nox"):
        holder = holder.removesuffix(f"/{name}")
    return holder


def _kept_by_tools(project: Project, folder: str, names: list[str]) -> Iterator[str]:
    if "pyproject.toml" in names:
        yield from _of_poetry(project, folder)
        yield from _of_hatch(project, folder)
    if "Pipfile" in names:
        yield from _of_pipenv(project, folder)
    if conda_name := requirements.conda_name(folder, names):
        yield from _of_conda(project, conda_name)
    if ".python-version" in names and is_plain_path(pinned := _python_version(folder)):
        yield f"{_pyenv(project)}/versions/{pinned}"  # With pyenv-virtualenv, it names an environment.
    if ".venv" in names and is_plain_path(named := text_of(f"{folder}/.venv").strip()):
        yield f"{_workon_home(project)}/{named}"  # A file of that name holds the environment's name.
    for home in dict.fromkeys((_workon_home(project), f"{project.home}/.virtualenvs")):
        for name in names_in(home):
            if text_of(f"{home}/{name}/.project").strip() == folder:
                yield f"{home}/{name}"


def _of_poetry(project: Project, folder: str) -> Iterator[str]:
    variables = project.variables
    config = variables.get("POETRY_CONFIG_DIR") or f"{_user_folder(project, 'CONFIG')}/pypoetry"
    configs = [f"{folder}/poetry.toml", f"{config}/config.toml"]
    cache = variables.get("POETRY_CACHE_DIR") or requirements.setting(configs, "cache-dir")
    cache = cache or f"{_user_folder(project, 'CACHE')}/pypoetry"
    path = variables.get("POETRY_VIRTUALENVS_PATH") or requirements.setting(configs, "virtualenvs", "path")
    path = (path or "{cache-dir}/virtualenvs").replace("{cache-dir}", cache)
    home = os.path.join(folder, re.sub("^~", lambda _: project.home, path))
    if not os.path.isdir(home):
        return
    # The repository may have chosen that folder, so it is not listed.
    stem = f"{(requirements.project_name(folder) or 'non-package-mode')[:42]}-{_short_hash(folder)}"
    minors = [minor for minor in _MINORS if os.path.isdir(f"{home}/{stem}-py{minor}")]
    in_use = requirements.setting([f"{home}/envs.toml"], stem, "minor") if len(minors) > 1 else ""
    yield from (f"{home}/{stem}-py{minor}" for minor in sorted(minors, key=lambda minor: minor != in_use))


def _of_hatch(project: Project, folder: str) -> Iterator[str]:
    if name := requirements.project_name(folder):
        data = project.variables.get("HATCH_DATA_DIR") or f"{_user_folder(project, 'DATA')}/hatch"
        home = f"{data}/env/virtual/{name}/{_short_hash(folder)}"
        yield from (f"{home}/{each}" for each in sorted(names_in(home), key=lambda each: each != name))


def _of_pipenv(project: Project, folder: str) -> Iterator[str]:
    home = _workon_home(project)
    mark = f"-{_short_hash(f'{folder}/Pipfile')}"
    return (f"{home}/{each}" for each in names_in(home) if mark in each)


def _of_conda(project: Project, name: str) -> Iterator[str]:
    variables = project.variables
    known = [*activated(project), *text_of(f"{project.home}/.conda/environments.txt").splitlines()]
    yield from (each for each in known if os.path.isabs(each) and os.path.basename(each) == name)
    roots = [variables.get("MAMBA_ROOT_PREFIX"), *(f"{project.home}/{each}" for each in _CONDA_ROOTS)]
    chosen = variables.get("CONDA_ENVS_PATH") or variables.get("CONDA_ENVS_DIRS", "")
    homes = [*chosen.split(os.pathsep), *(f"{root}/envs" for root in roots if root)]
    if is_plain_path(name):
        yield from (f"{home}/{name}" for home in homes if os.path.isabs(home))


def _short_hash(path: str) -> str:
    """Return what Poetry, Hatch and Pipenv all put in an environment's name."""
    return base64.urlsafe_b64encode(hashlib.sha256(os.fsencode(path)).digest()).decode()[:8]


def _user_folder(project: Project, kind: str) -> str:
    """Return where tools keep a user's CACHE, CONFIG or DATA."""
    if os.uname().sysname == "Darwin":
        return f"{project.home}/Library/{'Caches' if kind == 'CACHE' else 'Application Support'}"
    usual = {"CACHE": ".cache", "CONFIG": ".config", "DATA": ".local/share"}[kind]
    return project.variables.get(f"XDG_{kind}_HOME") or f"{project.home}/{usual}"


def _shared(project: Project) -> str:
    return project.variables.get("XDG_DATA_HOME") or f"{project.home}/.local/share"


def _workon_home(project: Project) -> str:
    return project.variables.get("WORKON_HOME") or f"{_shared(project)}/virtualenvs"


def _pyenv(project: Project) -> str:
    return project.variables.get("PYENV_ROOT") or f"{project.home}/.pyenv"


def _python_version(folder: str) -> str:
    return _first_word(f"{folder}/.python-version")


def _first_word(path: str) -> str:
    word = re.search(r"^[ \t]*([^#\s]+)", text_of(path), re.MULTILINE)
    return word[1] if word else ""


def _active(project: Project) -> Iterator[str]:
    """Yield the activated environments, but for a tool's own and another project's."""
    on_path = [os.path.dirname(folder) for folder in _path(project)]
    for prefix in (*activated(project), *filter(is_environment, on_path)):
        is_tool = _TOOL_CACHES.search(prefix) or any(os.path.exists(f"{prefix}/{name}") for name in _TOOL_RECEIPTS)
        if not is_tool and not _is_for_another(project, prefix):
            yield prefix


def _is_for_another(project: Project, prefix: str) -> bool:
    owner = text_of(f"{prefix}/.project").strip() or _owner(prefix)
    if is_inside(project.root, owner) or is_inside(owner, project.root):
        return False
    return "/pypoetry/virtualenvs/" in prefix or requirements.has_manifest(owner) or os.path.lexists(f"{owner}/.git")


def _path(project: Project) -> list[str]:
    folders = project.variables.get("PATH", "").split(os.pathsep)
    return [folder.rstrip("/") for folder in dict.fromkeys(folders) if os.path.isabs(folder)]


def _installed(project: Project, pinned: str) -> Environment | None:
    """Return the Python that `.python-version` asks for, or else the first on PATH."""
    release = re.search(r"\d\.\d+(?:\.\d+)?", pinned)
    found = _of_release(project, release[0]) if release else _on_path(project, "")
    interpreter = next(filter(None, found), None)
    return installation(project, interpreter) if interpreter else None


def _of_release(project: Project, release: str) -> Iterator[Interpreter | None]:
    of_uv = project.variables.get("UV_PYTHON_INSTALL_DIR") or f"{_shared(project)}/uv/python"
    for home in (f"{_pyenv(project)}/versions", of_uv):
        fitting = [name for name in names_in(home) if re.match(rf"(cpython-)?{re.escape(release)}(?!\d)", name)]
        for name in sorted(fitting, key=_numbers, reverse=True):
            yield interpreter_at(project, f"{home}/{name}", minor_of(release))
    yield from _on_path(project, minor_of(release))


def _on_path(project: Project, minor: str) -> Iterator[Interpreter | None]:
    for folder in _path(project):
        if folder == f"{_pyenv(project)}/shims" and not minor:
            chosen = project.variables.get("PYENV_VERSION") or _first_word(f"{_pyenv(project)}/version")
            yield interpreter_at(project, f"{_pyenv(project)}/versions/{chosen.partition(':')[0]}")
        elif not os.path.isfile(f"{os.path.dirname(folder)}/pyvenv.cfg"):
            yield interpreter_of(project, f"{folder}/python{minor or 3}", minor)


def _numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", text)]
