"""Reads a Python installation or virtual environment: where its packages are, and which standard library it uses.

The repository may have forged any link or `pyvenv.cfg`. So a folder counts only by where it really is, with its links
resolved: packages lie in `lib/pythonX.Y/site-packages`, and a standard library lies outside the repository.
"""

import os
import re

from msgspec import Struct

from satori.core.paths import is_inside
from satori.packages.manifests import names_in, parsed
from satori.packages.paths import real_folder
from satori.packages.records import Project

USUAL_NAMES = (".venv", "venv", "env", ".env")

_LIBRARY = re.compile(r"(?:python|pypy)(\d\.\d{1,3})t?")
_SITE = re.compile(r"/lib(?:64)?/(?:python|pypy)[\d.]*t?/(?:site|dist)-packages$")
_RELEASE = re.compile(r"\d\.\d{1,3}(?:\.\d{1,3})?")


class Interpreter(Struct, frozen=True):
    prefix: str
    library: str  # The folder of the standard library.
    minor: str  # Such as `3.12`.


class Environment(Struct, frozen=True):
    prefix: str
    sites: tuple[str, ...]  # The folders of packages, in the order of `sys.path`.
    interpreter: Interpreter | None
    release: str = ""  # Of Python, when the environment was made.
    is_borrowed: bool = False  # Nothing ties it to the project, so it may hold other versions than the project uses.


def is_environment(folder: str) -> bool:
    return os.path.isfile(f"{folder}/pyvenv.cfg") or os.path.isdir(f"{folder}/conda-meta")


def environment_at(project: Project, folder: str) -> Environment | None:
    """Read a virtualenv or a conda environment."""
    is_marked = is_environment(folder)
    is_named = os.path.basename(folder) in USUAL_NAMES or folder in activated(project)
    prefix = real_folder(folder) if is_marked or is_named else ""
    if not prefix:
        return None
    settings = parsed(f"{prefix}/pyvenv.cfg", _settings)
    if not settings and (interpreter := interpreter_at(project, prefix)):
        return installation(project, interpreter)
    written = _RELEASE.match(settings.get("version_info") or settings.get("version", ""))
    release = written[0] if written else ""
    libraries = _libraries(prefix, minor_of(release)) or _libraries(prefix, "")
    minor = libraries[0][1] if libraries else minor_of(release)
    folders = [f"{library}/site-packages" for library, each in libraries if each == minor]
    folders.append(f"{prefix}/Lib/site-packages")  # Made on Windows, and read from WSL.
    base = _base(project, prefix, settings.get("home", ""), minor)
    if base and settings.get("include-system-site-packages", "").lower() == "true":
        folders += installation(project, base).sites
    sites = _sites(project, folders)
    return (
        Environment(prefix, sites, base, release if minor_of(release) == minor else minor)
        if sites or is_marked
        else None
    )


def activated(project: Project) -> list[str]:
    written = (project.variables.get(name, "") for name in ("VIRTUAL_ENV", "CONDA_PREFIX"))
    return [os.path.realpath(each) for each in written if os.path.isabs(each)]


def installation(project: Project, interpreter: Interpreter) -> Environment:
    """Return what an interpreter imports from when no virtualenv is active."""
    prefix, minor = interpreter.prefix, interpreter.minor
    user = project.variables.get("PYTHONUSERBASE") or f"{project.home}/.local"
    of_user = [
        f"{user}/lib/python{minor}/site-packages",
        f"{project.home}/Library/Python/{minor}/lib/python/site-packages",
    ]
    folders = [
        *([] if project.variables.get("PYTHONNOUSERSITE") else of_user),
        f"{prefix}/local/lib/python{minor}/dist-packages",  # Debian
        f"{prefix}/local/lib64/python{minor}/site-packages",  # Fedora
        f"{prefix}/local/lib/python{minor}/site-packages",
        f"{interpreter.library}/site-packages",
        f"{prefix}/lib/python{minor}/site-packages",
        f"{prefix}/lib/python3/dist-packages",
    ]
    return Environment(prefix, _sites(project, folders), interpreter)


def interpreter_at(project: Project, prefix: str, minor: str = "") -> Interpreter | None:
    """Find the standard library below an installation's prefix, by the landmark that Python itself looks for."""
    for folder, found in _libraries(prefix, minor):
        library = real_folder(folder)
        if not (_LIBRARY.fullmatch(os.path.basename(library)) and os.path.isfile(f"{library}/os.py")):
            continue
        real_prefix = os.path.dirname(os.path.dirname(library))
        is_conda = os.path.isdir(f"{real_prefix}/conda-meta") and is_inside(real_prefix, project.root)
        if is_conda or not (is_inside(library, project.root) or is_inside(project.root, library)):
            return Interpreter(real_prefix, library, found)
    return None


def interpreter_of(project: Project, executable: str, minor: str = "") -> Interpreter | None:
    """Find the installation that a program such as `/usr/bin/python3` belongs to."""
    if not os.path.isfile(executable):
        return None
    folder, name = os.path.split(os.path.realpath(executable))
    named = _LIBRARY.fullmatch(name)
    return interpreter_at(project, os.path.dirname(folder), minor or (named[1] if named else ""))


def version_of(environment: Environment, interpreter: Interpreter) -> str:
    """Return the version of Python. Its header is asked first, since `pyvenv.cfg` misses later upgrades."""
    include = real_folder(f"{interpreter.prefix}/include/{os.path.basename(interpreter.library)}")
    defined = parsed(f"{include}/patchlevel.h", _defined_version) if include else ""
    fitting = [each for each in (defined, environment.release) if minor_of(each) == interpreter.minor]
    return fitting[0] if fitting else interpreter.minor


def minor_of(release: str) -> str:
    return ".".join(release.split(".")[:2])


def _base(project: Project, prefix: str, home: str, minor: str) -> Interpreter | None:
    """Find the installation from which a virtualenv was made."""
    if not minor:
        return None
    linked = interpreter_of(project, f"{prefix}/bin/python", minor)
    if linked or not os.path.isabs(home):
        return linked
    at_home = interpreter_of(project, f"{home}/python{minor}", minor)
    return at_home or interpreter_at(project, os.path.dirname(home), minor)


def _libraries(prefix: str, minor: str) -> list[tuple[str, str]]:
    """Return the folders such as `lib/python3.12`, each with its version. The newest come first."""
    found = []
    for lib in (f"{prefix}/lib", f"{prefix}/lib64"):
        if minor:
            names = [f"python{minor}", f"python{minor}t", f"pypy{minor}"]
        else:
            names = [] if os.path.islink(lib) else names_in(lib)
        for name in names:
            if (match := _LIBRARY.fullmatch(name)) and os.path.isdir(f"{lib}/{name}"):
                found.append((f"{lib}/{name}", match[1]))
    return sorted(found, key=lambda pair: [-int(number) for number in pair[1].split(".")])


def _sites(project: Project, folders: list[str]) -> tuple[str, ...]:
    return tuple(site for site in dict.fromkeys(map(real_folder, folders)) if _is_site(project, site))


def _is_site(project: Project, folder: str) -> bool:
    if is_inside(project.root, folder or "/"):
        return False
    below = folder.removeprefix(project.root) if is_inside(folder, project.root) else folder
    return bool(_SITE.search(below)) or below.endswith("/Lib/site-packages")


def _settings(text: str) -> dict[str, str]:
    pairs = (line.partition("=") for line in text.splitlines())
    return {key.strip().lower(): value.strip() for key, equals, value in pairs if equals}


def _defined_version(text: str) -> str:
    defined = re.search(r'#define PY_VERSION\s+"(\d[\w.]{1,20})', text)
    return defined[1] if defined else ""
