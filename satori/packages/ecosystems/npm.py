"""Finds npm packages in `node_modules`, as Node does, whichever of npm, pnpm, Yarn and Bun installed them.

The repository may have forged any link. So a package counts only by where it really is, with its links resolved.
"""

import os
import re
from collections.abc import Iterator

from msgspec.structs import replace

from satori.languages.javascript.specifiers.formats import Json, split_package, table
from satori.packages.manifests import names_in
from satori.packages.parsing import is_plain_path, is_within, json_of, real_folder, remarked, string, upwards
from satori.packages.records import Dependency, Editable, Found, Installed, Project, Tree, Unavailable

NAME = "npm"

_NAME = re.compile(r"(@[\w~-][\w.~-]*/)?[\w~-][\w.~-]{0,213}")
_VERSION = re.compile(r"\w[\w.+-]{0,99}")
# The second form is that of Yarn, when it links as pnpm does.
_INSTALLED = re.compile(r"/node_modules/(?:(?:@[^/]+/)?[^/.@][^/]*|\.store/[^/]+/package)$")
_STORES = (".pnpm", ".bun", ".deno")  # Each holds `name@version/node_modules/name`.
_VERSION_IN_PATH = re.compile(r"(?:@|-npm-)(\d+\.\d+\.\d+(?:-[a-z]+[\w.]*(?=[/_(]))?)[^/]*/$")
_FIELDS = ("peerDependencies", "optionalDependencies", "devDependencies", "dependencies")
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
        for name in filter(_NAME.fullmatch, _wanted(folder)):
            package = _resolved(project, folder, name)
            found[package.dependency if package else Dependency(name, "", NAME)] = None
    return list(found)


def named(project: Project, name: str) -> Found | None:
    """Find `zod`, `zod/v4` or `node:fs`. Where several copies are installed, `zod@3.25.1` chooses one."""
    if name.startswith("node:"):
        return _of_node(project, name)
    package, at, version = name.rpartition("@")
    if at and _NAME.fullmatch(package) and _VERSION.fullmatch(version):
        return next((copy for copy in _copies(project, package) if copy.dependency.version == version), None)
    return _find(project, split_package(name)[0]) or _of_node(project, name)


def imported(project: Project, written: str) -> Found | None:
    return _of_node(project, written) or _find(project, split_package(written)[0])


def holding(project: Project, path: str) -> tuple[Installed, str] | None:
    path = "/" + path.replace("\\", "/").removeprefix("file://").replace("%40", "@").lstrip("/")
    before, mark, file = path.rpartition("/node_modules/")
    name, rest = split_package(file)
    if not (mark and _NAME.fullmatch(name) and is_plain_path(rest)):
        return None
    in_path = _VERSION_IN_PATH.search(f"{before}/")
    version = in_path[1] if in_path else ""
    copies = [copy for copy in _at_same_place(project, f"{before}{mark}{name}", name) if isinstance(copy, Installed)]
    if not copies:
        copies = [copy for copy in _copies(project, name) if isinstance(copy, Installed)]
    for copy in sorted(copies, key=lambda copy: copy.dependency.version != version):
        if isinstance(tree := copy.parts[0], Tree) and not os.path.isfile(f"{tree.folder}/{rest}"):
            continue
        if version and version != copy.dependency.version:
            raise Unavailable(f"{file} is from {name} {version}, and this project has {copy.dependency.version}.")
        return copy, file
    return None


def _at_same_place(project: Project, folder: str, name: str) -> Iterator[Found | None]:
    """Yield the copy at the end of a path, which may start elsewhere on another machine."""
    start, mark, rest = folder.partition("/node_modules/")
    if not is_plain_path(rest):
        return
    tails = [start[match.start() :] for match in re.finditer("/", start)][-20:]
    places = [start] if is_within(start, project.root) else [project.root + tail for tail in tails]
    for place in (*places, *project.folders):
        if ".." not in place.split("/") and (found := _package_at(project, f"{place}{mark}{rest}", name)):
            yield found
            return


def _find(project: Project, name: str) -> Found | None:
    if not _NAME.fullmatch(name):
        return None
    asking = [folder for folder in project.folders if name in _wanted(folder)]
    # What is hoisted to the root may be another version, for the sake of some other package.
    likeliest = [folder for folder in project.folders[:1] if folder != project.root and _manifest(folder)]
    for folder in (*likeliest, *asking):
        if found := _resolved(project, folder, name):
            return _with_others(project, found, asking)
        if folder in asking and folder in likeliest:
            break
    if asking:
        raise Unavailable(_absence(project, asking[0], name))
    return next(_copies(project, name), None) or _first_resolved(project, _types_name(name))


def _with_others(project: Project, found: Found, asking: list[str]) -> Found:
    """Name the other versions that the project's workspaces have."""
    name = found.dependency.name
    others = {}
    for folder in asking if len(asking) > 1 else ():
        other = _resolved(project, folder, name)
        if isinstance(other, Installed) and other.dependency != found.dependency:
            others[other.dependency.version] = os.path.relpath(folder, project.root)
    if not others or not isinstance(found, Installed):
        return found
    uses = ", ".join(f"{name}@{version} (in {folder})" for version, folder in others.items())
    return remarked(found, f"The project also uses {uses}. Give that as the package to read it.")


def _copies(project: Project, name: str) -> Iterator[Found]:
    """Yield every installed copy, also those that only other packages can import."""
    holders = dict.fromkeys(holder for folder in project.folders for holder in _holders(project, folder))
    places = (place for find in (_direct, _indirect) for holder in holders for place in find(holder, name))
    return filter(None, (_package_at(project, place, name) for place in places))


def _direct(holder: str, name: str) -> Iterator[str]:
    yield f"{holder}/{name}"


def _indirect(holder: str, name: str) -> Iterator[str]:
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


def _holders(project: Project, folder: str) -> Iterator[str]:
    """Yield the `node_modules` in which Node looks. Those above the root are no business of a project without any."""
    is_node = bool(_manifest(folder))
    for above in upwards(folder):
        if (is_node or is_within(above, project.root)) and os.path.isdir(f"{above}/node_modules"):
            yield f"{above}/node_modules"


def _resolved(project: Project, folder: str, name: str) -> Found | None:
    found = (_package_at(project, f"{holder}/{name}", name) for holder in _holders(project, folder))
    package = next(filter(None, found), None)
    if isinstance(package, Installed) and not name.startswith("@types/") and not _has_types(package):
        types = _resolved(project, folder, _types_name(name))
        if isinstance(types, Installed):
            joined = replace(package, parts=(*package.parts, *types.parts))
            return remarked(joined, f"Its types are from {types.dependency.name} {types.dependency.version}.")
    return package


def _first_resolved(project: Project, name: str) -> Found | None:
    return next(filter(None, (_resolved(project, folder, name) for folder in project.folders)), None)


def _package_at(project: Project, place: str, name: str) -> Found | None:
    folder = real_folder(place)
    manifest = _manifest(folder) if folder else {}
    if not manifest:
        return None
    version = string(manifest.get("version"))
    dependency = Dependency(name, version if _VERSION.fullmatch(version) else "unknown", NAME)
    own_name = string(manifest.get("name"))
    is_inside = is_within(folder, project.root)
    below = folder.removeprefix(project.root) if is_inside else folder
    if _INSTALLED.search(below) and not is_within(project.root, folder):
        remark = f"It is an alias of {own_name}." if own_name != name and _NAME.fullmatch(own_name) else ""
        return Installed(dependency, (Tree(folder, f"{name}/", without=("node_modules",)),), remark)
    return Editable(dependency, folder) if is_inside or own_name == name else None


def _of_node(project: Project, written: str) -> Installed | None:
    """Find one of Node's own modules. Their source is inside the program, so their declarations stand in."""
    module = written.removeprefix("node:").partition("/")[0]
    types = _first_resolved(project, "@types/node") if re.fullmatch(r"\w+", module) else None
    if isinstance(types, Installed) and isinstance(tree := types.parts[0], Tree):
        is_meant = written.startswith("node:") or module not in ("index", "globals", "test", "sqlite", "sea")
        if is_meant and os.path.isfile(f"{tree.folder}/{module}.d.ts"):
            dependency = Dependency(f"node:{module}", types.dependency.version, NAME)
            part = replace(tree, only=(f"{module}.d.ts", module))
            return Installed(dependency, (part,), "These are the declarations in @types/node, not Node's source.")
    elif written.startswith("node:") and re.fullmatch(r"\w+", module):
        tool = _tool(project, project.folders[0] if project.folders else project.root)
        raise Unavailable(f"node:{module} is built into Node. To read its types, run `{tool} add -D @types/node`.")
    return None


def _has_types(package: Installed) -> bool:
    folder = package.parts[0].folder if isinstance(package.parts[0], Tree) else ""
    manifest = _manifest(folder)
    main = re.sub(r"\.[cm]?js$", "", string(manifest.get("main")))
    beside = (f"{folder}/{stem}.d.ts" for stem in ("index", main))
    return "types" in manifest or "typings" in manifest or any(map(os.path.isfile, beside))


def _types_name(name: str) -> str:
    return "@types/" + name.removeprefix("@").replace("/", "__")


def _manifest(folder: str) -> Json:
    return json_of(f"{folder}/package.json")


def _wanted(folder: str) -> Json:
    manifest = _manifest(folder)
    return {name: wanted for field in _FIELDS for name, wanted in table(manifest.get(field)).items()}


def _tool(project: Project, folder: str) -> str:
    for above in upwards(folder):
        declared = string(_manifest(above).get("packageManager")).partition("@")[0]
        locked = (tool for file, tool in _TOOLS.items() if os.path.isfile(f"{above}/{file}"))
        if tool := declared if declared in _TOOLS.values() else next(locked, ""):
            return tool
    return "npm"


def _absence(project: Project, folder: str, name: str) -> str:
    where = "" if folder == project.root else f" in {os.path.relpath(folder, project.root)}"
    if any(os.path.isfile(f"{above}/.pnp.cjs") for above in upwards(folder)):
        return (
            f"Yarn's Plug'n'Play keeps {name} out of node_modules. To read it, run "
            f"`yarn config set nodeLinker node-modules` and `yarn install`{where}."
        )
    return f"{name} is not installed. Run `{_tool(project, folder)} install`{where}."
