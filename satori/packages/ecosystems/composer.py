"""Finds Composer's packages in `vendor`, through the list that Composer keeps there.

The repository may have forged that list and any link. So a package counts only if it really lies at
`<vendor>/<its name>`, beside a list that names it. Only in the repository's own `vendor` may the list be missing.
"""

import json
import os
import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from satori.core.paths import is_inside
from satori.languages.javascript.specifiers.formats import Json, strings, table
from satori.packages.manifests import Reads, json_in, json_of, listed, parsed, remembered, string
from satori.packages.paths import ancestors, below, is_plain_path, real_folder
from satori.packages.records import Dependency, Editable, Found, Installed, Project, Tree, Unavailable

NAME = "composer"

_NAME = re.compile(r"[a-z0-9][\w.-]{0,99}/[a-z0-9][\w.-]{0,99}")
_VERSION = re.compile(r"\w[\w.+/-]{0,99}")
# Within the repository a list proves nothing, so `vendor-dir` could pass off a withheld folder as packages.
_VENDOR = re.compile(
    r"\.?(?:(?:php|composer)[-_]?)?(?:vendors?|composer|(?:third|3rd)[-_]?party|libraries|deps|dependencies|externals?)",
    re.I,
)
_MAPPED = re.compile(r"^[ \t]*'([\w\\]+)' => \$vendorDir \. '/([^/']+/[^/']+)/", re.MULTILINE)


class _Entry(Struct, frozen=True):
    """What `installed.json` says of a package."""

    version: str
    namespaces: tuple[str, ...]
    replaces: tuple[str, ...]
    place: str  # From the list's folder.
    is_empty: bool  # A metapackage has no files.


class _Vendor(Struct, frozen=True):
    owner: str  # The folder of `composer.json`.
    folder: str
    entries: dict[str, _Entry]


def dependencies(project: Project) -> list[Dependency]:
    found: dict[Dependency, None] = {}
    for vendor in _vendors(project):
        for name in _wanted(vendor.owner):
            entry = vendor.entries.get(_provider(vendor, name))
            found[Dependency(name, entry.version if entry else "", NAME)] = None
    return list(found)


def named(project: Project, name: str) -> Found | None:
    key = name.lower()
    if not _NAME.fullmatch(key):
        return imported(project, name)
    for vendor in _vendors(project):
        provider = _provider(vendor, key)
        if provider and (found := _package(project, vendor, provider)):
            return found
        if provider and vendor.entries[provider].is_empty:
            raise Unavailable(f"{key} has no files. It only brings in other packages.")
        if provider or key in _wanted(vendor.owner):
            raise _absence(project, vendor, key)
    return None


def imported(project: Project, written: str) -> Found | None:
    """Find the package of a class or a namespace, such as `GuzzleHttp\\Client`."""
    name = written.partition("::")[0].strip("\\")
    if not re.fullmatch(r"[\w\\]{1,500}", name):
        return None
    for vendor in _vendors(project):
        owners = _owners(vendor.entries, name) or [_in_class_map(vendor, name)]
        packages = [found for owner in owners if owner in vendor.entries if (found := _package(project, vendor, owner))]
        if packages:
            mapped = _in_class_map(vendor, name) if len(packages) > 1 else ""
            return max(packages, key=lambda found: (found.dependency.name == mapped, _defines(found, name)))
        if locked := _owners(parsed(f"{vendor.owner}/composer.lock", _entries), name):
            raise _absence(project, vendor, locked[0])
    return None


def holding(project: Project, path: str) -> tuple[Installed, str] | None:
    path = "/" + path.replace("\\", "/")
    for vendor in sorted(_vendors(project), key=lambda vendor: not is_inside(path[1:], vendor.folder or "\0")):
        _, mark, file = path.rpartition(f"/{os.path.basename(vendor.folder)}/")
        name = "/".join(file.split("/")[:2])
        if mark and is_plain_path(file) and name in vendor.entries and os.path.isfile(f"{vendor.folder}/{file}"):
            found = _package(project, vendor, name)
            if isinstance(found, Installed):
                return found, file
    return None


def _vendors(project: Project) -> Iterator[_Vendor]:
    for owner in project.folders:
        if not os.path.isfile(f"{owner}/composer.json") and not os.path.isdir(f"{owner}/vendor"):
            continue
        # A package of a monorepo is installed by the application that holds it.
        holders = ancestors(owner, project.root)
        folder = next(filter(None, (_vendor_folder(project, above) for above in holders)), "")
        entries = parsed(f"{folder}/composer/installed.json", _entries) if folder else {}
        if not entries and (own := below(owner, "vendor")):
            folder, entries = own, _unlisted(own)
        yield _Vendor(owner, folder, entries)


@remembered
def _unlisted(reads: Reads, vendor: str) -> dict[str, _Entry]:
    """Find the packages of a `vendor` that has no list, by their own manifests or by the project's."""
    owner = os.path.dirname(vendor)
    locked = reads.parsed(f"{owner}/composer.lock", _entries)
    reads.record(f"{owner}/composer.json")
    wanted = _wanted(owner)
    found = {}
    for maker in reads.names(vendor):
        names = (f"{maker}/{each}" for each in reads.names(f"{vendor}/{maker}")) if below(vendor, maker) else ()
        for name in (name for name in names if _NAME.fullmatch(name) and below(vendor, name)):
            manifest = reads.parsed(f"{vendor}/{name}/composer.json", json_in)
            if name in locked and "version" not in manifest:
                found[name] = locked[name]
            elif manifest or name in wanted:
                found[name] = _entry(manifest)
    return {name: replace(entry, place="") for name, entry in found.items()}


def _vendor_folder(project: Project, owner: str) -> str:
    written = string(table(json_of(f"{owner}/composer.json").get("config")).get("vendor-dir"))
    chosen = project.variables.get("COMPOSER_VENDOR_DIR")
    folder = real_folder(os.path.join(owner, chosen or written or "vendor"))
    if not folder or os.path.islink(f"{folder}/composer") or is_inside(project.root, folder):
        return ""
    if is_inside(folder, project.root) and not chosen and not _VENDOR.fullmatch(os.path.basename(folder)):
        return ""
    return folder if os.path.isfile(f"{folder}/composer/installed.json") else ""


def _package(project: Project, vendor: _Vendor, name: str) -> Found | None:
    entry = vendor.entries[name]
    dependency = Dependency(name, entry.version, NAME)
    usual = f"{vendor.folder}/{name}"
    folder = real_folder(os.path.join(vendor.folder, "composer", entry.place) if entry.place else usual)
    if not folder or entry.is_empty:
        return None
    if folder == usual:
        return Installed(dependency, (Tree(folder, f"{name}/", without=("vendor",)),))
    # A path repository is linked. An installer, as Drupal's, puts a package among the project's own files.
    is_named = string(json_of(f"{folder}/composer.json").get("name")).lower() == name
    return Editable(dependency, folder) if is_named else None


def _provider(vendor: _Vendor, name: str) -> str:
    """Return the package that is installed for a name, as `laravel/framework` is for `illuminate/support`."""
    if name in vendor.entries:
        return name
    return next((each for each, entry in vendor.entries.items() if name in entry.replaces), "")


def _owners(entries: dict[str, _Entry], name: str) -> list[str]:
    """Return the packages whose namespaces hold a name, the innermost first."""
    sought = f"{name}\\".lower()
    pairs = ((space, each) for each, entry in entries.items() for space in entry.namespaces)
    fitting = [(space, each) for space, each in pairs if sought.startswith(space)]
    return list(dict.fromkeys(each for _, each in sorted(fitting, key=lambda pair: -len(pair[0]))))


def _defines(found: Found, name: str) -> bool:
    """Tell whether a package has a class's file. Several may share a namespace, as `Psr\\Http\\Message`."""
    part = found if isinstance(found, Editable) else found.parts[0]
    folder = part.folder if isinstance(part, Editable | Tree) else ""
    autoload = table(json_of(f"{folder}/composer.json").get("autoload"))
    for space, places in table(autoload.get("psr-4")).items():
        file = name.removeprefix(space).replace("\\", "/") + ".php"
        if name.startswith(space) and any(os.path.isfile(f"{folder}/{place}/{file}") for place in strings(places)):
            return True
    return False


def _in_class_map(vendor: _Vendor, name: str) -> str:
    mapped = parsed(f"{vendor.folder}/composer/autoload_classmap.php", _class_map) if vendor.folder else {}
    return mapped.get(name, "")


def _class_map(text: str) -> dict[str, str]:
    return {name.replace("\\\\", "\\"): package for name, package in _MAPPED.findall(text)}


def _entries(text: str) -> dict[str, _Entry]:
    """Read `installed.json`, which in Composer 1 is a bare list, or `composer.lock`."""
    data = json.loads(text or "[]")
    packages = [*listed(data), *listed(table(data).get("packages")), *listed(table(data).get("packages-dev"))]
    by_name = {string(table(each).get("name")).lower(): table(each) for each in packages}
    return {name: _entry(package) for name, package in by_name.items() if _NAME.fullmatch(name)}


def _entry(package: Json) -> _Entry:
    autoload = table(package.get("autoload"))
    spaces = [space.lower() for kind in ("psr-4", "psr-0") for space in table(autoload.get(kind)) if space]
    version = string(package.get("version"))
    return _Entry(
        version=re.sub(r"^v(?=\d)", "", version) if _VERSION.fullmatch(version) else "unknown",
        namespaces=tuple(space if space.endswith(("\\", "_")) else f"{space}\\" for space in spaces),
        replaces=tuple(table(package.get("replace"))),
        place=string(package.get("install-path")),
        is_empty=package.get("type") == "metapackage",
    )


def _wanted(owner: str) -> list[str]:
    """Return the packages that are required. PHP itself and its extensions have no slash in their names."""
    manifest = json_of(f"{owner}/composer.json")
    names = (name.lower() for field in ("require", "require-dev") for name in table(manifest.get(field)))
    return list(filter(_NAME.fullmatch, names))


def _absence(project: Project, vendor: _Vendor, name: str) -> Unavailable:
    written = string(table(json_of(f"{vendor.owner}/composer.json").get("config")).get("vendor-dir"))
    if not vendor.folder and written and os.path.isfile(os.path.join(vendor.owner, written, "composer/installed.json")):
        return Unavailable(
            f"{name} is in a `vendor-dir` that may hold the project's own files, so it is not read as a package. "
            "To allow it, set COMPOSER_VENDOR_DIR to that folder."
        )
    return Unavailable(f"{name} is not installed. {project.command_in(vendor.owner, 'composer install')}")
