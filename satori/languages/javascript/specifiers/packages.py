"""Finds the repository's own packages, as npm, yarn and pnpm would link them into `node_modules`."""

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

_DEPENDENCIES = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_LINKS = frozenset(("file", "link", "portal", "workspace"))
_GOVERNS_ITS_FOLDER = frozenset(("package.json", "tsconfig.json", "jsconfig.json", "lerna.json"))
_CURRENT_COMPILER = (6, 0, 0)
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
        return next(iter(self.around(folder)), "")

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

    def is_installed(self, name: str, home: str) -> bool:
        """Tell whether a name is that of a dependency, of one of Node's modules, or of a virtual module."""
        return ":" in name or name in _NODE_MODULES or self.dependency(name, home)[1] is not None

    def linked(self, name: str, home: str) -> str | None:
        """Return the folder of the repository's package that a name means in another package."""
        return self.kept(self._linked, name, home)

    def _linked(self, name: str, home: str) -> str | None:
        owner, wanted = self.dependency(name, home)
        if (folder := _folder_linked(owner, wanted or "")) is not None:
            return folder if self.manifest(folder) or self.files.paths_in(folder) else None
        protocol, _, rest = (wanted or "").partition(":")
        if protocol == "workspace":
            return self._named(_renamed(rest) or name, home)
        folder = self._named(name, home)
        if folder is None or wanted is None:
            return folder
        if protocol in ("npm", "github", "git", "git+ssh", "git+https", "https") and versions.lowest(rest) is None:
            return None
        version = versions.lowest(self.manifest(folder).get("version"))
        # A package that asks for another version than the repository has gets it from the registry.
        return None if version and any(version) and versions.admits(wanted, version) is False else folder

    def _named(self, name: str, home: str) -> str | None:
        """Return the nearest package of a name. Where a workspace lists its packages, only those count."""
        folders = self.kept(self._by_name).get(name, ())
        if not folders:
            return None
        workspaces = [above for above in upwards(home) if self.kept(self._workspace, above)]
        for above in upwards(home):
            for folder in folders:
                if folder == above or (is_within(folder, above) and self._is_shared(folder, above, bool(workspaces))):
                    return folder
        return None

    def _is_shared(self, folder: str, above: str, has_workspaces: bool) -> bool:
        if has_workspaces:
            return any(is_within(root, above) for root in self.kept(self._workspaces_with, folder))
        manifest = self.files.at(join(folder, "package.json"))
        return manifest is not None and manifest.role == 0  # It is not test data.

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
        if source := self.files.at(join(root, "pnpm-workspace.yaml")):
            return self.parse(source, _pnpm_packages, Governed("javascript", root)) or []
        listed = self.manifest(root).get("workspaces") or self.json(join(root, "lerna.json")).get("packages")
        return list(strings(listed.get("packages") if isinstance(listed, dict) else listed))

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
            for field in _DEPENDENCIES:
                for name, wanted in table(self.manifest(home).get(field)).items():
                    may_rename = isinstance(wanted, str) and (_folder_linked(home, wanted) or _renamed(wanted))
                    if may_rename and (folder := self.linked(name, home)) is not None:
                        found.setdefault(folder, []).append(name)
        return found


def governed_by(path: str) -> Governed:
    """Return the files that a build file speaks for. One of an unusual name may be extended from anywhere."""
    name = path.rpartition("/")[2]
    return Governed("javascript", path.removesuffix(name) if name in _GOVERNS_ITS_FOLDER else "")


def _folder_linked(owner: str, wanted: str) -> str | None:
    """Return the folder of a dependency such as `file:../a`."""
    protocol, _, rest = wanted.partition(":")
    if protocol in _LINKS and (protocol != "workspace" or is_relative(rest)):
        return join(owner, rest)
    return join(owner, wanted) if is_relative(wanted) else None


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
