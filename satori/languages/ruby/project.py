"""Finds the files that `require` names, and knows where Rails loads constants from."""

import posixpath
import re
from collections.abc import Iterable

from satori.graph.files import ParsedFile
from satori.graph.resolving.project import ProjectModel, is_within, join, shared_parts, upwards
from satori.graph.resolving.values import EXTERNAL, Module, Values
from satori.languages.ruby.inflections import folded, underscore
from satori.source.filetypes import stem_of

_USUAL_LOAD_PATH = re.compile(r"(?:.*/)?(?:lib|src|test|spec|\d\.\d)|")
_APP_ROOT = re.compile(r"(?:.*/)?app/(?!assets$|javascript$|views$)[^/]+(?:/concerns)?")
_REQUIRE_PATHS = re.compile(rb"^[^#\n]*\.require_paths?\s*(?:\+?=|<<)\s*(%w[(\[{][^])}]*|\[[^]]*|.*)", re.MULTILINE)
_AUTOLOAD_PATHS = re.compile(
    rb"^[^#\n]*(?:(?:autoload|autoload_once|eager_load)_paths|\.push_dir)\b(.*%[wW][(\[][^])]*|.*)", re.MULTILINE
)
_LOADS_LIB = re.compile(rb"^[^#\n]*\b(?:autoload_lib|Loader\.for_gem)", re.MULTILINE)
_INTERPOLATION = re.compile(r"#\{[^}]*}|%[wW]|\b(?:Rails|config)\.root|\.(?:join|to_s|push|concat)\b")
_PATH = re.compile(r"[\w.-]+(?:/[\w.-]+)*")
_JOINED = re.compile(r"""['"],\s*['"]""")


class RubyProject(ProjectModel):
    def find_module(self, written: str, importer: ParsedFile) -> Values:
        path = written if written.endswith((".rb", ".rake")) else f"{written}.rb"
        if path.startswith((".", "/")):  # The reader spells `Rails.root` as a slash.
            start = importer.folder if path.startswith(".") else self.home_of(importer.folder)
            source = self.files.at(join(start, path.lstrip("/")))
            return (Module(source.module),) if source else ()
        named = self.files.paths_called(posixpath.basename(path))
        fitting = [each for each in named if f"/{self.local(each)}".endswith(f"/{path}") and each != importer.path]
        loadable = [each for each in fitting if self._is_on_load_path(each[: -len(path)].rstrip("/"))]
        nearest = max((shared_parts(each, importer.path) for each in loadable), default=0)
        sources = (self.files.at(each) for each in loadable if shared_parts(each, importer.path) == nearest)
        return tuple(Module(source.module) for source in sources if source) or EXTERNAL

    def import_names(self, source: ParsedFile) -> Iterable[str]:
        """Return the file's name, and the constants that are named after it."""
        stem = source.path.rpartition("/")[2].partition(".")[0]
        defined = map(source.name_of, range(source.symbol_count))
        return stem, *(name for name in defined if name[:1].isupper() and folded(name) == folded(stem))

    def home_of(self, folder: str) -> str:
        """Return the folder of the gem or the application that holds a folder."""
        return self.kept(self._home_of, folder)

    def _home_of(self, folder: str) -> str:
        is_home = self._gemspecs(folder) or self.is_application(folder)
        return folder if is_home or not self.local(folder) else self.home_of(folder.rpartition("/")[0])

    def is_application(self, folder: str) -> bool:
        return self.files.at(join(folder, "config/application.rb")) is not None

    def is_declared_library(self, folder: str) -> bool:
        """Tell whether a gemspec or an application's configuration says that code is loaded from a folder."""
        home = self.home_of(folder)
        declared = self.kept(self._require_paths, home) | self.kept(self._added_roots, home)
        return not declared.isdisjoint(upwards(folder))

    def _gemspecs(self, folder: str) -> list[ParsedFile]:
        paths = (path for path in self.files.paths_in(folder) if path.endswith(".gemspec"))
        return [source for source in map(self.files.at, paths) if source]

    def _is_on_load_path(self, folder: str) -> bool:
        if _USUAL_LOAD_PATH.fullmatch(self.local(folder)) or self.is_root(folder):
            return True
        return folder in self.kept(self._require_paths, self.home_of(folder))

    def _require_paths(self, home: str) -> set[str]:
        listed = (each for gemspec in self._gemspecs(home) for each in _REQUIRE_PATHS.findall(gemspec.text))
        return {join(home, path) for each in listed for path in _paths_in(each)}

    # Zeitwerk

    def is_root(self, folder: str) -> bool:
        """Tell whether the files of a folder are loaded by the names of top-level constants."""
        return bool(_APP_ROOT.fullmatch(self.local(folder))) or folder in self.kept(
            self._added_roots, self.home_of(folder)
        )

    def _added_roots(self, home: str) -> set[str]:
        """Return the roots that an application, an engine or a gem with its own loader adds to `app/*`."""
        paths = [join(home, "config/application.rb"), *self.files.paths_in(join(home, "config/initializers"))]
        paths += [path for path in self.files.paths_called("engine.rb") if is_within(path, join(home, "lib"))]
        paths += [join(home, "lib", stem_of(each.path).replace("-", "/") + ".rb") for each in self._gemspecs(home)]
        roots = set()
        for source in filter(None, map(self.files.at, paths)):
            text = source.text
            if _LOADS_LIB.search(text):
                roots.add(join(home, "lib"))
            for listed in _AUTOLOAD_PATHS.findall(text):
                is_relative = b"__dir__" in listed or b"__FILE__" in listed
                start = source.path if b"__FILE__" in listed else source.folder if is_relative else home
                roots.update(join(start, path) for path in _paths_in(listed.replace(b"__dir__", b".")))
        return roots

    def is_autoloaded(self, source: ParsedFile, constant: str) -> bool:
        """Tell whether a file is the one from which Zeitwerk loads a constant."""
        return source.path.endswith(".rb") and self._is_place_of(source.path.removesuffix(".rb"), constant)

    def has_namespace(self, constant: str) -> bool:
        """Tell whether a folder makes a module of this name, which then needs no file."""
        folders = self.kept(self.files.folders_called, underscore(constant.rpartition("::")[2]))
        return any(self._is_place_of(folder, constant) and not self.is_root(folder) for folder in folders)

    def _is_place_of(self, path: str, constant: str) -> bool:
        names = constant.split("::")
        above = list(self.folders_above(path))
        if len(names) >= len(above):
            return False
        root = above[len(names)]
        return folded(path[len(root) :].lstrip("/")) == folded("/".join(names)) and self.is_root(root)


def _paths_in(written: bytes) -> list[str]:
    """Return what may be paths in a list of them, without running it."""
    text = written.decode(errors="replace")
    if ".join(" in text:
        text = _JOINED.sub("/", text)
    return _PATH.findall(_INTERPOLATION.sub(" ", text))
