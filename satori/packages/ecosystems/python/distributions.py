"""Reads which distributions a `site-packages` folder holds, and which files belong to each."""

import csv
import functools
import itertools
import os
import re
from collections.abc import Iterable
from urllib.parse import unquote, urlsplit

from msgspec import Struct

from satori.core.paths import is_inside
from satori.languages.javascript.specifiers.formats import table
from satori.packages.ecosystems.python.requirements import normalised
from satori.packages.manifests import json_of, names_in, parsed, string, text_of
from satori.packages.paths import is_plain_path, real_folder
from satori.packages.records import Tree

SOURCE = (".py", ".pyi")

_METADATA = (".dist-info", ".egg-info", ".egg-link")
_FIRST_NAME = re.compile(r'\n"?([^/,"\n]+)')
_TOP = re.compile(r"(?!__pycache__$|__editable__)\w[\w-]*(?:\.pyi?|\.(?:[\w-]+\.)?(?:so|pyd))?")
_REQUIRED = re.compile(r"^Requires-Dist: *([\w.-]++)(?!.*\bextra\b)", re.MULTILINE)
_HEADER = re.compile(r"^(Name|Version): *([\w.+!-]{1,200})", re.MULTILINE)


class Distribution(Struct, frozen=True):
    key: str  # The normalised name.
    entry: str  # What describes it in the site, such as `httpx-0.28.1.dist-info`.
    store: str  # The folder in which its files really are. That is the site, unless they are links into a cache.


class Site:
    """One folder of packages, for the time of one look-up."""

    def __init__(self, folder: str, root: str) -> None:
        self.folder = folder
        self._root = root
        self._names = names_in(folder)
        self._entries: dict[str, str] = {}  # By normalised name.
        for entry in (name for name in self._names if name.endswith(_METADATA)):
            other = self._entries.setdefault(_key_of(entry), entry)
            if other != entry:  # An upgrade left the older one's folder behind.
                self._entries[_key_of(entry)] = max(other, entry, key=lambda each: _written_at(f"{folder}/{each}"))

    def named(self, name: str) -> Distribution | None:
        entry = self._entries.get(normalised(name)) or self._by_conda_name(name)
        return self._distribution(entry) if entry else None

    def providing(self, path: str) -> list[Distribution]:
        """Return the distributions that have the longest start of a module's path, such as `google/protobuf/any`."""
        names = path.split("/")
        owners = [] if self._lacks(names) else self._owners(module_of(names[0]))
        if len(owners) < 2:
            return owners
        modules = {owner: "\n" + "\n".join(map(_module_path, self.files(owner))) for owner in owners}
        for count in range(len(names), 0, -1):
            start = "\n" + _module_path("/".join(names[:count]))
            itself = [owner for owner in owners if f"{start}__init__/" in modules[owner]]
            if found := itself or [owner for owner in owners if start in modules[owner]]:
                return found
        return owners

    def identity(self, distribution: Distribution) -> tuple[str, str]:
        """Return the name as its authors write it, and the version."""
        path = f"{distribution.store}/{distribution.entry}"
        if source := self._linked_source(distribution):
            path = f"{source}/{distribution.entry.removesuffix('.egg-link').replace('-', '_')}.egg-info"
        headers = (parsed(each, _headers) for each in (f"{path}/METADATA", f"{path}/PKG-INFO", path))
        found = next(filter(None, headers), {})
        is_own = normalised(found.get("Name", "")) == distribution.key
        in_name = re.search(r"-(\d[\w.+!]*)", distribution.entry.rpartition(".")[0])
        version = found.get("Version") or (in_name[1] if in_name else "unknown")
        return found["Name"] if is_own else distribution.key, version

    def required_by(self, distribution: Distribution) -> list[str]:
        """Return the installed distributions that one always brings in."""
        names = _REQUIRED.findall(text_of(f"{distribution.store}/{distribution.entry}/METADATA"))
        return [name for name in dict.fromkeys(names) if normalised(name) in self._entries]

    def source_folder(self, distribution: Distribution) -> str:
        """Return the project that an editable install stands for, if it is one."""
        if linked := self._linked_source(distribution):
            return linked.removesuffix("/src")
        origin = json_of(f"{self.folder}/{distribution.entry}/direct_url.json")
        url = string(origin.get("url"))
        if table(origin.get("dir_info")).get("editable") is True and url.startswith("file:///"):
            return _project_at(unquote(urlsplit(url).path))
        return ""

    def tops(self, distribution: Distribution) -> list[str]:
        """Return the files and folders at the top of the site that a distribution has a share in."""
        path = f"{distribution.store}/{distribution.entry}"
        if recorded := parsed(f"{path}/RECORD", _recorded_tops):
            return recorded
        modules = parsed(f"{path}/top_level.txt", str.split) or self._guessed_modules(distribution.key)
        wanted = {module.partition("/")[0].lower() for module in modules}
        return [name for module in sorted(wanted) for name in self._by_module.get(module, ())]

    def files(self, distribution: Distribution) -> list[str]:
        """Return the files that the installer noted. Debian and setuptools note none."""
        path = f"{distribution.store}/{distribution.entry}"
        return parsed(f"{path}/RECORD", _recorded) or parsed(f"{path}/installed-files.txt", _installed_files)

    def trees(self, distribution: Distribution) -> list[Tree]:
        """Take whole folders, so that a file added by a patch counts. From a shared one, take only the own files."""
        only: list[str] = []
        for top in self.tops(distribution):
            is_shared = len(self._owners(module_of(top))) > 1
            own = [file for file in self.files(distribution) if file.partition("/")[0] == top] if is_shared else []
            only += own or (self._by_own_name(distribution, top) if is_shared else [top])
        if not only:
            return []
        if distribution.store == self.folder:
            return [Tree(self.folder, only=tuple(only))]
        patched = tuple(file for file in self.files(distribution) if _is_own_file(f"{self.folder}/{file}"))
        cached = Tree(distribution.store, only=tuple(only), without=patched)
        return [cached, Tree(self.folder, only=patched)] if patched else [cached]

    def unowned(self, module: str) -> list[str]:
        """Return the files of a module that was put here without any metadata."""
        names = [name for name in self._by_module.get(module.lower(), ()) if module_of(name) == module]
        paths = {name: f"{self.folder}/{name}" for name in names}
        return [name for name, path in paths.items() if _is_module(path) and not os.path.islink(path)]

    def conda_version(self, name: str) -> str:
        """Return the version of a conda package, which need not be Python's."""
        record = self._conda_record(name)
        return record.rsplit("-", 2)[1] if record else ""

    def _guessed_modules(self, key: str) -> list[str]:
        """Without any list, go by spelling: `PyYAML` is `yaml`, unless another distribution has that name."""
        bare = re.sub(r"^python-|^py-?|-py(?:thon)?$", "", key)
        names = [key] if bare in self._entries else [key, bare]
        modules = (name.replace("-", "_") for name in names)
        return [module for module in modules if module in self._by_module][:1]

    def _lacks(self, names: list[str]) -> bool:
        """Tell whether a path leads to nothing in a namespace, which unlike a package has no names of its own."""
        folder = self.folder
        for name, inner in itertools.pairwise(names):
            folder = f"{folder}/{name}"
            modules = [] if os.path.islink(folder) else [module_of(each) for each in names_in(folder)]
            if not modules or "__init__" in modules:
                return False
            if module_of(inner) not in modules:
                return True
        return False

    def _owners(self, module: str) -> list[Distribution]:
        if module.lower() not in self._by_module:
            return self._editable_owners(module)
        return self._by_top.get(module, [])

    def _editable_owners(self, module: str) -> list[Distribution]:
        """An editable install has no files here, but a `.pth` file that is named after it."""
        hooks = normalised(" ".join(name for name in self._names if name.endswith((".pth", ".egg-link"))))
        found = []
        for key, entry in self._entries.items():
            distribution = self._distribution(entry) if key in hooks else None
            source = self.source_folder(distribution) if distribution else ""
            places = (f"{source}/{lib}{module}{end}" for lib in ("", "src/") for end in ("/__init__.py", ".py"))
            if distribution and source and any(map(os.path.isfile, places)):
                found.append(distribution)
        return found

    @functools.cached_property
    def _by_module(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in filter(_TOP.fullmatch, self._names):
            found.setdefault(module_of(name).lower(), []).append(name)
        return found

    @functools.cached_property
    def _by_top(self) -> dict[str, list[Distribution]]:
        found: dict[str, list[Distribution]] = {}
        for distribution in filter(None, map(self._distribution, self._entries.values())):
            for module in set(map(module_of, self.tops(distribution))):
                found.setdefault(module, []).append(distribution)
        return found

    def _distribution(self, entry: str) -> Distribution | None:
        """Follow the links that uv can make into its cache, and Nix into its store."""
        path = f"{self.folder}/{entry}"
        if not (os.path.islink(path) or os.path.islink(f"{path}/METADATA")):
            return Distribution(_key_of(entry), entry, self.folder)
        real = os.path.dirname(os.path.realpath(f"{path}/METADATA"))
        store = os.path.dirname(real)
        is_cache = re.search(r"/archive-v\d+/[^/]+$", store.removeprefix(self._root))
        is_site = store.endswith("/site-packages") and not is_inside(store, self._root)
        if (is_cache or is_site) and os.path.basename(real) == entry and not is_inside(self._root, store):
            return Distribution(_key_of(entry), entry, store) if os.path.isfile(f"{real}/METADATA") else None
        return None

    def _by_own_name(self, distribution: Distribution, top: str) -> list[str]:
        """Without a list of files, take `zope/interface` for `zope.interface`."""
        path = distribution.key.replace("-", "/")
        return [path] if path.startswith(f"{top}/") and os.path.isdir(f"{self.folder}/{path}") else [top]

    def _linked_source(self, distribution: Distribution) -> str:
        if not distribution.entry.endswith(".egg-link"):
            return ""
        written = text_of(f"{self.folder}/{distribution.entry}").partition("\n")[0]
        folder = real_folder(os.path.join(self.folder, written.strip()))
        return folder if _project_at(folder.removesuffix("/src")) else ""

    @functools.cached_property
    def _conda_records(self) -> list[str]:
        folder = f"{self.folder.rsplit('/', 3)[0]}/conda-meta"
        names = [] if os.path.islink(folder) else names_in(folder)
        return [f"{folder}/{name}" for name in names if name.count("-") >= 2]

    def _conda_record(self, name: str) -> str:
        ending = f"/conda-meta/{name.lower()}"
        return next((path for path in self._conda_records if path.rsplit("-", 2)[0].endswith(ending)), "")

    def _by_conda_name(self, name: str) -> str:
        """conda has names of its own, such as `pytorch` for `torch`."""
        record = self._conda_record(name)
        tops = parsed(record, _conda_tops) if record else set()
        return next((entry for entry in self._entries.values() if entry in tops), "")


def module_of(name: str) -> str:
    return name.partition(".")[0]


def _module_path(file: str) -> str:
    return module_of(file) + "/"


@functools.lru_cache(8192)
def _key_of(entry: str) -> str:
    return normalised(re.split(r"-\d", entry.rpartition(".")[0])[0])


def _written_at(path: str) -> float:
    try:
        return os.path.getmtime(path)
    except OSError:
        return 0


def _project_at(path: str) -> str:
    folder = real_folder(path)
    is_project = folder and any(os.path.isfile(f"{folder}/{name}") for name in ("pyproject.toml", "setup.py"))
    return folder if is_project else ""


def _is_own_file(path: str) -> bool:
    return os.path.isfile(path) and not os.path.islink(path) and os.path.realpath(path) == path


def _is_module(path: str) -> bool:
    return path.endswith(SOURCE) or os.path.isfile(f"{path}/__init__.py")


def _headers(text: str) -> dict[str, str]:
    return dict(reversed(_HEADER.findall(text.partition("\n\n")[0])))


def _recorded_tops(text: str) -> list[str]:
    return sorted(filter(_TOP.fullmatch, set(_FIRST_NAME.findall("\n" + text))))


def _recorded(text: str) -> list[str]:
    try:
        return _importable(row[0] for row in csv.reader(text.splitlines()) if row)
    except csv.Error:
        return []


def _installed_files(text: str) -> list[str]:
    return _importable(line[3:] for line in text.splitlines() if line.startswith("../"))


def _importable(files: Iterable[str]) -> list[str]:
    kept = (file for file in files if not file.endswith(".pyc") and is_plain_path(file))
    return [file for file in kept if _TOP.fullmatch(file.partition("/")[0])]


def _conda_tops(text: str) -> set[str]:
    return set(re.findall(r'site-packages/([^"/]+-info)[/"]', text))
