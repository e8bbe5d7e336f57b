"""Finds the installed copies of an npm package, whichever of npm, pnpm, Yarn and Bun installed them.

The repository may have forged any link. So a package counts only by where it really is, with its links resolved.
"""

import os
import re
from collections.abc import Iterator

from satori.core.paths import is_inside
from satori.languages.javascript.specifiers.formats import Json, table
from satori.packages.ecosystems.npm import pnp
from satori.packages.manifests import json_of, names_in, string
from satori.packages.paths import ancestors, is_plain_path, real_folder
from satori.packages.records import Archive, Dependency, Editable, Found, Installed, Project, Tree

PACKAGE_NAME = re.compile(r"(@[\w~-][\w.~-]{0,213}/)?[\w~-][\w.~-]{0,213}")
VERSION = re.compile(r"\w[\w.+-]{0,99}")

# The second form is that of Yarn, when it links as pnpm does.
_INSTALLED = re.compile(r"/node_modules/(?:(?:@[^/]+/)?[^/.@][^/]*|\.store/[^/]+/package)$")
_IN_ZIP = re.compile(r"(.+\.zip)/(node_modules/(.+))")
_YARN_ZIP = re.compile(r"-[0-9a-f]{10}(?:-\w+)?\.zip$")
_SIGNS_OF_A_PACKAGE = ("package.json", "index.js", "index.d.ts")  # Node needs no manifest.
_STORES = (".pnpm", ".bun", ".deno")  # Each holds `name@version/node_modules/name`.


def manifest_of(folder: str) -> Json:
    return json_of(f"{folder}/package.json")


def seen_from(project: Project, folder: str, name: str) -> Found | None:
    """Return the copy that a folder's code imports."""
    for above in _searched(project, folder):
        if found := package_at(project, f"{above}/node_modules/{name}", name):
            return found
        if located := pnp.seen_from(above, folder, name):
            return _located(project, located, name)
    return None


def every_copy(project: Project, name: str) -> Iterator[Found]:
    """Yield the copies that the project's code can import, and then those that only other packages can."""
    searched = dict.fromkeys(above for folder in project.folders for above in _searched(project, folder))
    holders = [f"{above}/node_modules" for above in searched if os.path.isdir(f"{above}/node_modules")]
    yield from filter(None, (package_at(project, f"{holder}/{name}", name) for holder in holders))
    yield from filter(None, (package_at(project, place, name) for each in holders for place in _inner(each, name)))
    yield from filter(None, (_located(project, each, name) for above in searched for each in pnp.copies(above, name)))


def package_at(project: Project, place: str, name: str) -> Found | None:
    folder = real_folder(place)
    manifest = manifest_of(folder) if folder else {}
    if not manifest and not (folder and any(os.path.isfile(f"{folder}/{file}") for file in _SIGNS_OF_A_PACKAGE)):
        return None
    dependency = _dependency(name, string(manifest.get("version")))
    own_name = string(manifest.get("name"))
    is_in_project = is_inside(folder, project.root)
    below = folder.removeprefix(project.root) if is_in_project else folder
    if _INSTALLED.search(below) and not is_inside(project.root, folder):
        tree = Tree(folder, f"{name}/", without=("node_modules",))
        return Installed(dependency, (tree,), _on_alias(name, own_name))
    return Editable(dependency, folder) if is_in_project or own_name == name else None


def _located(project: Project, located: pnp.Located, name: str) -> Found | None:
    in_zip = _IN_ZIP.fullmatch(located.path)
    if not in_zip:
        return package_at(project, located.path, name)
    file = os.path.realpath(in_zip[1]) if os.path.isfile(in_zip[1]) else ""
    if not (_YARN_ZIP.search(file) and PACKAGE_NAME.fullmatch(in_zip[3])):
        return None
    archive = Archive(file, f"{name}/", folder=f"{in_zip[2]}/")
    return Installed(_dependency(name, located.version), (archive,), _on_alias(name, in_zip[3]))


def _dependency(name: str, version: str) -> Dependency:
    return Dependency(name, version if VERSION.fullmatch(version) else "unknown", "npm")


def _on_alias(name: str, own_name: str) -> str:
    return f"It is an alias of {own_name}." if own_name != name and PACKAGE_NAME.fullmatch(own_name) else ""


def _searched(project: Project, folder: str) -> list[str]:
    """Return where Node looks. What is above the root is no business of a folder that has no `package.json`."""
    is_node = os.path.isfile(f"{folder}/package.json")
    return list(ancestors(folder, "/" if is_node else project.root))


def _inner(holder: str, name: str) -> Iterator[str]:
    """Yield where a `node_modules` may keep a package that was installed for another's sake."""
    names = names_in(holder) if real_folder(holder).endswith("/node_modules") else []
    for store in (f"{holder}/{each}" for each in _STORES if each in names):
        yield f"{store}/node_modules/{name}"
        start = name.replace("/", "+") + "@"
        entries = [] if os.path.islink(store) else names_in(store)
        yield from (f"{store}/{entry}/node_modules/{name}" for entry in reversed(entries) if entry.startswith(start))
    if noted := table(json_of(f"{holder}/.package-lock.json").get("packages")):
        nested = (path for path in noted if path.endswith(f"/node_modules/{name}") and is_plain_path(path))
        yield from (f"{os.path.dirname(holder)}/{path}" for path in nested)
        return
    for entry in (each for each in names if not each.startswith(".")):
        is_scope = entry.startswith("@") and not os.path.islink(f"{holder}/{entry}")
        owners = [f"{entry}/{each}" for each in names_in(f"{holder}/{entry}")] if is_scope else [entry]
        yield from (f"{holder}/{owner}/node_modules/{name}" for owner in owners)
