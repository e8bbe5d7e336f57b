"""What is known of a dependency, and what each ecosystem answers."""

import os
from collections.abc import Mapping
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from satori.core.errors import NotFound


class Project(Struct, frozen=True):
    """Whose dependencies are meant. All within `root` is untrusted, and `variables` are the user's own."""

    root: str
    folders: tuple[str, ...]  # Absolute, and within the root. They may hold a manifest; the likeliest come first.
    variables: Mapping[str, str]  # Of the session, such as VIRTUAL_ENV and PATH.
    home: str
    version: str = ""  # What the request asks for, if anything. It chooses where one folder has several copies.

    def accepts(self, version: str) -> bool:
        """Tell whether a version is the one asked for, or begins with it."""
        return not self.version or f"{version.removeprefix('v')}.".startswith(f"{self.version.removeprefix('v')}.")

    def command_in(self, folder: str, command: str) -> str:
        """Tell the user to run a command in one of the project's folders."""
        where = "" if folder == self.root else f" in {os.path.relpath(folder, self.root)}"
        return f"Run `{command}`{where}."


class Dependency(Struct, frozen=True):
    name: str
    version: str  # Of the installed copy. It is empty if there is none.
    ecosystem: str


class Tree(Struct, frozen=True):
    """Some or all of the files below a folder. Links below it are never followed."""

    folder: str  # Absolute, with no links in it.
    prefix: str = ""  # What the files' names begin with, such as `zod/`.
    only: tuple[str, ...] | None = None  # The files and folders that belong to the package, from `folder`.
    without: tuple[str, ...] = ()  # Those that do not.


class Archive(Struct, frozen=True):
    """A zip file of source, such as a source jar."""

    file: str
    prefix: str = ""
    folder: str = ""  # If given, as in `java.base/`, only the entries below it belong, and `prefix` takes its place.
    only: tuple[str, ...] | None = None  # The entries that belong to the package, from `folder`.


class Installed(Struct, frozen=True):
    """The installed copy of a dependency."""

    dependency: Dependency
    parts: tuple[Tree | Archive, ...]
    remark: str = ""  # What a reader must know, such as that part of it is compiled and has no source.


class Editable(Struct, frozen=True):
    """A dependency that is a link to a folder of source. That is a repository, to which the usual rules apply."""

    dependency: Dependency
    folder: str


Found = Installed | Editable


def with_remark(found: Found, remark: str) -> Found:
    return replace(found, remark=f"{found.remark} {remark}".strip()) if isinstance(found, Installed) else found


def with_other_versions(project: Project, package: Found, by_folder: dict[str, str]) -> Found:
    """Name the other versions of a package that the folders of a monorepo have."""
    name, own = package.dependency.name, package.dependency.version
    others = {version: folder for folder, version in by_folder.items() if version not in ("", own)}
    uses = [f"{name}@{version} (in {os.path.relpath(folder, project.root)})" for version, folder in others.items()]
    return with_remark(package, f"The project also has {', '.join(uses)}. Give that as `package`.") if uses else package


class Unavailable(NotFound):
    """The project names the package, but it is not installed or has no source. The message says how to get it."""


class Ecosystem(Protocol):
    """One way of installing packages. A module of `ecosystems/` with these functions is one."""

    NAME: str

    def dependencies(self, project: Project) -> list[Dependency]:
        """Return the direct dependencies that the project's manifests name, installed or not."""

    def named(self, project: Project, name: str) -> Found | None:
        """Find a package by its own name, or by a name under which it is imported. It may raise Unavailable."""

    def imported(self, project: Project, written: str) -> Found | None:
        """Find the package that an import leads to, such as `httpx._client`. It may raise Unavailable."""

    def holding(self, project: Project, path: str) -> tuple[Installed, str] | None:
        """Find the package and its file that a traceback's path means. The path may be from another machine.

        It may raise Unavailable, as when the path names another version than the project has.
        """
