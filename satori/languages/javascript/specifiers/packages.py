"""Finds the repository's own packages, as npm, yarn and pnpm would link them into `node_modules`."""

import re

from satori.graph.file_index import Governed
from satori.graph.resolving.project import ProjectModel, is_within, join, upwards
from satori.languages.javascript.specifiers import versions
from satori.languages.javascript.specifiers.formats import (
    Json,
    glob_matches,
    is_relative,
    parse_json,
    strings,
    table,
)
from satori.source.filetypes import FAVOURED_ROLES

_DEPENDENCIES = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_LINKS = frozenset(("file", "link", "portal", "workspace"))
_GOVERNS_ITS_FOLDER = frozenset(("package.json", "tsconfig.json", "jsconfig.json", "lerna.json"))
_CURRENT_COMPILER = (6, 0, 0)
_ALIAS = re.compile(r"(?:npm:|workspace:(?=.+@))(@?[^@]++)")
_CHOICE = re.compile(r"\{([^{}]*+)\}")
_MAX_CHOICES = 1_000  # The globs into which one with braces is spelled out.
_NODE_MODULES = frozenset(
    """assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns events fs
    http http2 https inspector module net os path perf_hooks process querystring readline repl stream string_decoder
    timers tls tty url util v8 vm worker_threads zlib""".split()  # noqa: SIM905
)


class Packages(ProjectModel):
    def json(self, path: str) -> Json:
        """Read a build file. One that is missing or broken says nothing."""
        return self.kept(self._json, path)

    def _json(self, path: str) -> Json:
        source = self.files.at(path)
        return (self.parse(source, parse_json, governed_by(path)) or {}) if source else {}

    def manifest(self, folder: str) -> Json:
        return self.json(f"{folder}/package.json" if folder else "package.json")

    def around(self, folder: str) -> list[str]:
        """Return the packages that hold a folder, the nearest first."""
        return self.kept(self._around, folder)

    def _around(self, folder: str) -> list[str]:
        return [above for above in upwards(folder) if self.files.at(join(above, "package.json"))]

    def home(self, folder: str) -> str:
        """Return the nearest package that holds a folder, or else the root."""
        return next(iter(self.around(folder)), self.files.top_of(f"{folder}/")[:-1])

    def folders(self) -> list[str]:
        return [path.rpartition("/")[0] for path in self.files.paths_called("package.json")]

    def compiler(self, folder: str) -> versions.Version:
        """Return the version of TypeScript that a folder's packages ask for."""
        return versions.lowest(self.dependency("typescript", self.home(folder))[1]) or _CURRENT_COMPILER

    def dependency(self, name: str, home: str) -> tuple[str, str | None]:
        """Return the nearest package that depends on a name, and the version or the place that it asks for."""
        for above in self.around(home):
            for field in _DEPENDENCIES:
                if isinstance(wanted := table(self.manifest(above).get(field)).get(name), str):
                    return above, wanted
        return "", None

    def dependencies(self, home: str) -> list[tuple[str, str]]:
        """Return the name of each dependency that a package lists, and the version or the place that it asks for."""
        listed = (each for field in _DEPENDENCIES for each in table(self.manifest(home).get(field)).items())
        return [(name, wanted) for name, wanted in listed if isinstance(wanted, str)]

    def is_installed(self, name: str, home: str) -> bool:
        """Tell whether a name is that of a dependency, of one of Node's modules, or of a virtual module."""
        return ":" in name or name in _NODE_MODULES or self.dependency(name, home)[1] is not None

    def linked(self, name: str, home: str) -> str | None:
        """Return the folder of the package that a name means in another, in the repository or in one that it uses."""
        return self.kept(self._linked, name, home)

    def _linked(self, name: str, home: str) -> str | None:
        folder = self._linked_by_installer(name, home)
        if folder is None and (taken := self.files.taken_in(home)):
            offer = taken.get(published_name(name, self.dependency(name, home)[1] or ""))
            return offer.path if offer else None
        return folder

    def _linked_by_installer(self, name: str, home: str) -> str | None:
        owner, wanted = self._override(name, home) or self.dependency(name, home)
        if (folder := _folder_linked(owner, wanted or "")) is not None:
            if self.manifest(folder) or self.files.paths_in(folder):
                return folder
            return self._named(name, home, is_own=True)  # The link is to its build, its archive or a copy.
        protocol, _, rest = (wanted or "").partition(":")
        if protocol == "workspace":
            name = _renamed(rest) or name
            listed = self._named(name, home)
            return self._named(name, home, is_own=True) if listed is None else listed
        folder = self._named(name, home)
        if folder is None or wanted is None or self._is_only_a_peer(name, owner):
            return folder
        if protocol in ("npm", "github", "git", "git+ssh", "git+https", "https") and versions.lowest(rest) is None:
            return None
        version = versions.lowest(self.manifest(folder).get("version"))
        # A package that asks for another version than the repository has gets it from the registry.
        return None if version and any(version) and versions.admits(wanted, version) is False else folder

    def _override(self, name: str, home: str) -> tuple[str, str] | None:
        """Return the outermost package that links a name for all below it, and that link."""
        for above in reversed(self.around(home)):
            manifest = self.manifest(above)
            for forced in (manifest, table(manifest.get("pnpm"))):
                wanted = table(forced.get("resolutions") or forced.get("overrides")).get(name)
                if isinstance(wanted, str) and wanted.partition(":")[0] in _LINKS:
                    return above, wanted
        return None

    def _is_only_a_peer(self, name: str, owner: str) -> bool:
        """Tell whether a package leaves it to its users to install a name, so that its range decides nothing."""
        fields = [field for field in _DEPENDENCIES if name in table(self.manifest(owner).get(field))]
        return fields == ["peerDependencies"]

    def _named(self, name: str, home: str, is_own: bool = False) -> str | None:
        """Return the nearest package of a name. A workspace must list it, unless it is known to be the repository's."""
        folders = self.kept(self._by_name).get(name, ())
        is_linked = self.is_no_test_data if is_own else lambda folder: self._is_in_workspace(folder, home)
        for above in self.folders_above(home):
            for folder in folders:
                if folder == above or (is_within(folder, above) and is_linked(folder)):
                    return folder
        return None

    def is_no_test_data(self, folder: str) -> bool:
        manifest = self.files.at(join(folder, "package.json"))
        return manifest is not None and manifest.role in FAVOURED_ROLES

    def _is_in_workspace(self, folder: str, home: str) -> bool:
        """Tell whether a package is listed by a workspace around another package, or by one within that."""
        around = [above for above in upwards(home) if self.kept(self._workspace, above)]
        return bool(around) and any(is_within(root, around[-1]) for root in self.kept(self._workspaces_with, folder))

    def _workspaces_with(self, folder: str) -> list[str]:
        return [root for root in upwards(folder) if self._is_member(folder, root)]

    def _is_member(self, folder: str, root: str) -> bool:
        verdict = False
        for glob in self.kept(self._workspace, root):
            if glob_matches(join(root, glob.removeprefix("!")), folder):
                verdict = not glob.startswith("!")
        return verdict

    def _workspace(self, root: str) -> list[str]:
        """Return the globs by which a folder lists its packages. One that starts with `!` leaves some out."""
        source = self.files.at(join(root, "pnpm-workspace.yaml"))
        listed = source and self.parse(source, _pnpm_packages, Governed("javascript", root))
        listed = listed or self.manifest(root).get("workspaces")
        lerna = self.json(join(root, "lerna.json"))
        globs = [*strings(lerna.get("packages", "packages/*" if lerna and not listed else None))]
        globs += strings(listed.get("packages") if isinstance(listed, dict) else listed)
        return [each for glob in globs for each in _spelled_out(glob.replace("\\", "/").removesuffix("/package.json"))]

    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for folder in self.folders():
            if isinstance(name := self.manifest(folder).get("name"), str):
                found.setdefault(name, []).append(folder)
        return found

    def other_names(self) -> dict[str, list[str]]:
        """Return by folder the names under which packages are linked, apart from their own."""
        found: dict[str, list[str]] = {}
        for home in self.folders():
            for name, wanted in self.dependencies(home):
                may_rename = _folder_linked(home, wanted) or _renamed(wanted) or published_name(name, wanted) != name
                if may_rename and (folder := self.linked(name, home)) is not None:
                    found.setdefault(folder, []).append(name)
        return found


def governed_by(path: str) -> Governed:
    """Return the files that a build file speaks for. One of an unusual name may be extended from anywhere."""
    name = path.rpartition("/")[2]
    return Governed("javascript", path.removesuffix(name) if name in _GOVERNS_ITS_FOLDER else "")


def published_name(name: str, wanted: str) -> str:
    """Return the name of the package that a dependency installs, which `npm:real@1` lets differ from its own."""
    aliased = _ALIAS.match(wanted)
    return aliased[1] if aliased else name


def _folder_linked(owner: str, wanted: str) -> str | None:
    """Return the folder of a dependency such as `file:../a`."""
    protocol, _, rest = wanted.partition(":")
    if protocol in _LINKS and (protocol != "workspace" or is_relative(rest)):
        return join(owner, rest)
    return join(owner, wanted) if is_relative(wanted) else None


def _spelled_out(glob: str) -> list[str]:
    """Return `a/*` and `b/*` for `{a,b}/*`."""
    globs = [glob]
    for each in globs:
        if (choice := _CHOICE.search(each)) and len(globs) < _MAX_CHOICES:
            globs += [each[: choice.start()] + option + each[choice.end() :] for option in choice[1].split(",")]
    return [each for each in globs if "{" not in each]


def _renamed(wanted: str) -> str:
    """Return `a` for the `a@*` of `workspace:a@*`."""
    return wanted.rpartition("@")[0]


def _pnpm_packages(text: bytes) -> list[str]:
    import yaml  # It is slow to import, and few repositories need it.

    try:
        listed = table(yaml.safe_load(text)).get("packages")
    except yaml.YAMLError as error:
        raise ValueError from error
    return [glob for glob in listed if isinstance(glob, str)] if isinstance(listed, list) else []
