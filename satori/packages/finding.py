"""Asks all ecosystems for a package: by its name, by an import, or by a path in a traceback."""

import difflib
import importlib
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import cast

from msgspec import Struct
from msgspec.structs import replace

from satori.core.errors import Ambiguous, Invalid, NotFound
from satori.packages.flaws import unread_manifests
from satori.packages.paths import ancestors
from satori.packages.records import Dependency, Ecosystem, Found, Installed, Project, Unavailable

# The modules of `ecosystems/`, each named as its `NAME`, with the languages whose imports lead there.
ECOSYSTEMS: dict[str, tuple[str, ...]] = {
    "python": ("python",),
    "npm": ("javascript", "typescript", "tsx", "vue", "svelte", "astro"),
    "composer": ("php",),
    "go": ("go",),
    "cargo": ("rust",),
    "maven": ("java", "kotlin", "scala"),
}

_MAX_NAMES_OFFERED = 3


class _Answer(Struct, frozen=True):
    """What one ecosystem says of a name."""

    ecosystem: Ecosystem
    outcome: Found | Unavailable | Ambiguous


def dependencies(project: Project, only: str = "") -> list[Dependency]:
    """Return the project's direct dependencies, by ecosystem and name. They may be those of `only` one ecosystem."""
    listed = {each for ecosystem in _ecosystems(only) for each in ecosystem.dependencies(project)}
    return sorted(listed, key=lambda each: (each.ecosystem, each.name.lower(), each.version))


def named(project: Project, written: str) -> Found:
    """Find the package that a request's `package` means. That is `[ecosystem:]name[@version]`."""
    try:
        return _named(project, written)
    except NotFound as error:
        if unread := unread_manifests(project):
            raise type(error)(f"{error} {unread}") from None
        raise


def _named(project: Project, written: str) -> Found:
    prefix, name, version = _parts_of(written)
    project = replace(project, version=version)
    answers = [answer for each in _ecosystems(prefix) if (answer := _answer_of(each, project, name))]
    if not answers:
        raise _absent(project, name)
    if len(answers) > 1:
        direct = [answer for answer in answers if _is_direct(project, name, answer)]
        installed = [answer for answer in answers if not isinstance(answer.outcome, Exception)]
        # A stray script must not make `os` ambiguous in a project of another language.
        declared = [answer for answer in installed if answer.ecosystem.dependencies(project)]
        answers = direct or declared or installed or answers[:1]
    if len(answers) > 1:
        choices = " or ".join(f"`{answer.ecosystem.NAME}:{name}`" for answer in answers)
        raise Ambiguous(f"This project has {len(answers)} packages called {name}. Give `package` as {choices}.")
    outcome = answers[0].outcome
    if isinstance(outcome, Exception):
        raise outcome
    return _at_version(answers[0].ecosystem, project, name, version) if version else outcome


def imported(project: Project, written: str, language: str = "") -> Found | None:
    """Find the package that an import leads to. It raises Unavailable if one is meant and none is there."""
    unavailable = None
    for ecosystem in _ecosystems(language=language):
        try:
            if found := ecosystem.imported(project, written):
                return found
        except Unavailable as error:
            unavailable = unavailable or error
    if unavailable:
        raise unavailable
    return None


def holding(project: Project, path: str) -> tuple[Installed, str] | None:
    """Find the package, and the name of its file, that a traceback's path means."""
    return next(filter(None, (ecosystem.holding(project, path) for ecosystem in _ecosystems())), None)


def spelling(project: Project, dependency: Dependency) -> str:
    """Return the shortest `package` that leads to this copy."""
    prefixed = f"{dependency.ecosystem}:{dependency.name}"
    for written in (dependency.name, prefixed):
        with suppress(NotFound, Ambiguous, Invalid):
            if _named(project, written).dependency == dependency:
                return written
    return f"{prefixed}@{dependency.version}" if dependency.version else prefixed


def _ecosystems(name: str = "", language: str = "") -> Iterator[Ecosystem]:
    for each, languages in ECOSYSTEMS.items():
        if name in ("", each) and language in ("", *languages):
            yield cast(Ecosystem, importlib.import_module(f"satori.packages.ecosystems.{each}"))


def _parts_of(written: str) -> tuple[str, str, str]:
    """Return the ecosystem, the name and the version. Maven's names hold a colon, and npm's may begin with `@`."""
    prefix, colon, name = written.strip().partition(":")
    if not colon or prefix not in ECOSYSTEMS:
        prefix, name = "", written.strip()
    at = name.find("@", 1)
    name, version = (name[:at], name[at + 1 :]) if at > 0 else (name, "")
    is_path = not {"", ".", ".."}.isdisjoint(name.split("/")) or name.startswith("~")
    if is_path or not name.isprintable() or "\\" in name:
        raise Invalid("Give `package` as a dependency's name, such as `httpx` or `npm:zod@4`. A folder is a `path`.")
    return prefix, name, version


def _answer_of(ecosystem: Ecosystem, project: Project, name: str) -> _Answer | None:
    try:
        found = ecosystem.named(project, name)
    except (Unavailable, Ambiguous) as error:
        return _Answer(ecosystem, error)
    return _Answer(ecosystem, found) if found else None


def _is_direct(project: Project, name: str, answer: _Answer) -> bool:
    own_name = name if isinstance(answer.outcome, Exception) else answer.outcome.dependency.name
    return any(_plain(each.name) == _plain(own_name) for each in answer.ecosystem.dependencies(project))


def _plain(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name.lower())


def _at_version(ecosystem: Ecosystem, project: Project, name: str, version: str) -> Found:
    """Find the copy whose version is or begins with this one. Each folder of a monorepo may have its own."""
    others: dict[str, None] = {}
    for folder in project.folders:
        around = tuple(ancestors(folder, project.root))
        answer = _answer_of(ecosystem, replace(project, folders=around), name)
        if answer is None or isinstance(answer.outcome, Exception):
            continue
        installed = answer.outcome.dependency.version
        if project.accepts(installed):
            return answer.outcome
        others[installed] = None
    raise NotFound(
        f"This project has {name} {' and '.join(others)}, and not {version}. Only installed copies are read. "
        "Leave the version out, or install that one."
    )


def _absent(project: Project, name: str) -> NotFound:
    names = {_plain(each.name): each.name for each in dependencies(project)}
    wanted = _plain(name)
    near = [each for each in names if wanted in re.split(r"[/:]", each)]
    near += difflib.get_close_matches(wanted, names, _MAX_NAMES_OFFERED, 0.7)
    offered = [names[each] for each in dict.fromkeys(near)][:_MAX_NAMES_OFFERED]
    guess = f" Did you mean {' or '.join(offered)}?" if offered else ""
    return NotFound(
        f"No package {name} is installed for {project.folders[0]}.{guess} Nothing is downloaded: add it to the "
        "project with its package manager, or give the `path` of the folder that uses it."
    )
