"""Finds the npm package that a name, an import or a stack frame means, with its types."""

import os
import re

from msgspec.structs import replace

from satori.core.paths import is_inside
from satori.languages.javascript.specifiers import versions
from satori.languages.javascript.specifiers.formats import Json, split_package, table
from satori.packages.ecosystems.npm.copies import PACKAGE_NAME, every_copy, manifest_of, package_at, seen_from
from satori.packages.manifests import string
from satori.packages.paths import ancestors, is_plain_path
from satori.packages.records import (
    Dependency,
    Found,
    Installed,
    Project,
    Tree,
    Unavailable,
    with_other_versions,
    with_remark,
)

NAME = "npm"

# As in pnpm's `zod@4.1.0_peer@1.0.0/` and Yarn's `zod-npm-4.1.0-0123456789-10c0.zip/`.
_VERSION_IN_PATH = re.compile(
    r"/\.(?:pnpm|bun|deno)/@?[^/@]+@(\d[A-Za-z\d.-]*)[^/]*$|-npm-(\d[\w.-]*?)-[0-9a-f]{10}(?:-[^/]*)?$"
)
_FIELDS = ("peerDependencies", "optionalDependencies", "devDependencies", "dependencies")
_NOT_BARE = ("index", "globals", "sea", "sqlite", "test")  # Files of @types/node that no bare name imports.
_MAX_PATH = 4096
_TOOLS = {
    "pnpm-lock.yaml": "pnpm",
    "pnpm-workspace.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
}


def dependencies(project: Project) -> list[Dependency]:
    found: dict[Dependency, None] = {}
    for folder in project.folders:
        for name in filter(PACKAGE_NAME.fullmatch, _wanted(folder)):
            package = seen_from(project, folder, name)
            found[package.dependency if package else Dependency(name, "", NAME)] = None
    return list(found)


def named(project: Project, name: str) -> Found | None:
    """Find `zod`, `zod/v4` or `node:fs`. Where several copies are installed, the request's version chooses."""
    package = split_package(name)[0]
    found = _find(project, package) or _of_node(project, name)
    if found and not project.accepts(found.dependency.version) and PACKAGE_NAME.fullmatch(package):
        return _at_version(project, package) or found
    return found


def imported(project: Project, written: str) -> Found | None:
    return _of_node(project, written) or _find(project, split_package(written)[0])


def holding(project: Project, path: str) -> tuple[Installed, str] | None:
    path = "/" + path.replace("\\", "/").removeprefix("file://").replace("%40", "@").lstrip("/")
    before, mark, file = path.rpartition("/node_modules/")
    name, rest = split_package(file)
    if not (mark and len(path) < _MAX_PATH and PACKAGE_NAME.fullmatch(name) and is_plain_path(rest)):
        return None
    in_path = _VERSION_IN_PATH.search(before)
    version = in_path[1] or in_path[2] if in_path else ""
    found = _at_same_place(project, f"{before}{mark}{name}", name)
    if not found and version:
        found = _at_version(replace(project, version=version), name)
    elif not found and "/node_modules/" in before:
        found = _below_owner(project, before, name)
    found = found or _find(project, name)
    if not isinstance(found, Installed):
        return None
    if version and version != found.dependency.version:
        raise Unavailable(f"{file} is from {name} {version}, and this project has {found.dependency.version}.")
    part = found.parts[0]
    if isinstance(part, Tree) and not os.path.isfile(f"{part.folder}/{rest}"):
        return None
    return found, file


def _at_same_place(project: Project, folder: str, name: str) -> Found | None:
    """Find the copy at the end of a path, which starts elsewhere if it is from another machine."""
    start, mark, rest = folder.partition("/node_modules/")
    tails = [start[match.start() :] for match in re.finditer("/", start)]
    places = [start] if is_inside(start, project.root) else [project.root + tail for tail in tails]
    for place in (*places, *project.folders):
        path = f"{place}{mark}{rest}"
        if is_plain_path(path[1:]) and (found := package_at(project, path, name)):
            return _with_types(project, place, found)
    return None


def _below_owner(project: Project, folder: str, name: str) -> Found | None:
    """Find the copy that a path such as `express/node_modules/debug` means, where the layout here is another."""
    owner = _find(project, split_package(folder.rpartition("/node_modules/")[2])[0])
    if isinstance(owner, Installed) and isinstance(tree := owner.parts[0], Tree):
        return seen_from(project, tree.folder, name)
    return None


def _at_version(project: Project, name: str) -> Found | None:
    found = next((copy for copy in every_copy(project, name) if project.accepts(copy.dependency.version)), None)
    if not found:
        return None
    # The types that the project has describe only the copy that it imports itself.
    importing = next((folder for folder in project.folders if seen_from(project, folder, name) == found), None)
    return _with_types(project, importing, found) if importing else found


def _find(project: Project, name: str) -> Found | None:
    if not PACKAGE_NAME.fullmatch(name):
        return None
    asking = [folder for folder in project.folders if name in _wanted(folder)]
    # From the root, a workspace that asks for the package decides: what is hoisted may be there for another's sake.
    around = (folder for folder in project.folders if is_inside(project.folders[0], folder) and folder != project.root)
    meant = [folder for folder in around if manifest_of(folder)][:1]
    for folder in (*meant, *asking):
        if found := seen_from(project, folder, name):
            return _with_remarks(project, folder, _with_types(project, folder, found), asking)
        if folder in meant and folder in asking:
            break
    if asking:
        raise Unavailable(f"{name} is not installed. {_remedy(project, asking[0])}")
    if copies := list(every_copy(project, name)):
        installed = dict.fromkeys(copy.dependency.version for copy in copies)
        others = ", ".join(f"{name}@{version}" for version in list(installed)[1:])
        found = _with_types(project, project.folders[0], copies[0])
        return with_remark(found, f"Other packages use {others}. Give that as `package`.") if others else found
    return _first_seen(project, _types_name(name))


def _first_seen(project: Project, name: str) -> Found | None:
    return next(filter(None, (seen_from(project, folder, name) for folder in project.folders)), None)


def _with_remarks(project: Project, folder: str, found: Found, asking: list[str]) -> Found:
    """Say if the installed version is not the one asked for, and name those that other workspaces have."""
    if not isinstance(found, Installed):
        return found
    name, version = found.dependency.name, found.dependency.version
    asked, numbers = string(_wanted(folder).get(name))[:200], versions.lowest(version)
    if numbers and versions.admits(asked, numbers) is False:
        found = with_remark(found, f"package.json asks for {' '.join(asked.split())}. {_remedy(project, folder)}")
    others = {each: seen_from(project, each, name) for each in asking if each != folder}
    return with_other_versions(project, found, {each: copy.dependency.version for each, copy in others.items() if copy})


def _with_types(project: Project, folder: str, found: Found) -> Found:
    name = found.dependency.name
    if not isinstance(found, Installed) or name.startswith("@types/") or _has_types(found):
        return found
    types = seen_from(project, folder, _types_name(name))
    if not isinstance(types, Installed):
        return found
    joined = replace(found, parts=(*found.parts, *types.parts))
    return with_remark(joined, f"Its types are from {types.dependency.name} {types.dependency.version}.")


def _has_types(package: Installed) -> bool:
    part = package.parts[0]
    if not isinstance(part, Tree):
        return False
    manifest = manifest_of(part.folder)
    main = re.sub(r"\.[cm]?js$", "", string(manifest.get("main")))
    beside = (f"{part.folder}/{stem}.d.ts" for stem in ("index", main))
    return "types" in manifest or "typings" in manifest or any(map(os.path.isfile, beside))


def _types_name(name: str) -> str:
    return "@types/" + name.removeprefix("@").replace("/", "__")


def _of_node(project: Project, written: str) -> Installed | None:
    """Find one of Node's own modules. Their source is inside the program, so their declarations stand in."""
    is_marked = written.startswith("node:")
    module = written.removeprefix("node:").partition("/")[0]
    if not re.fullmatch(r"\w+", module) or (module in _NOT_BARE and not is_marked):
        return None
    types = _first_seen(project, "@types/node")
    if not isinstance(types, Installed):
        if is_marked:
            tool = _tool(next(iter(project.folders), project.root))
            raise Unavailable(f"{written} is built into Node. To read its types, run `{tool} add -D @types/node`.")
        return None
    part = types.parts[0]
    if isinstance(part, Tree):
        is_there = os.path.isfile(f"{part.folder}/{module}.d.ts")
        part = replace(part, only=(f"{module}.d.ts", module))
    else:
        is_there = is_marked
    dependency = Dependency(f"node:{module}", types.dependency.version, NAME)
    remark = "These are the declarations in @types/node, and not Node's source."
    return Installed(dependency, (part,), remark) if is_there else None


def _wanted(folder: str) -> Json:
    manifest = manifest_of(folder)
    return {name: wanted for field in _FIELDS for name, wanted in table(manifest.get(field)).items()}


def _tool(folder: str) -> str:
    for above in ancestors(folder):
        declared = string(manifest_of(above).get("packageManager")).partition("@")[0]
        locked = (tool for file, tool in _TOOLS.items() if os.path.isfile(f"{above}/{file}"))
        if tool := declared if declared in _TOOLS.values() else next(locked, ""):
            return tool
    return "npm"


def _remedy(project: Project, folder: str) -> str:
    return project.command_in(folder, f"{_tool(folder)} install")
