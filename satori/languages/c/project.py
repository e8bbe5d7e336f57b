"""Finds the file that an `#include` names, what a file sees through its includes, and how likely it is to be built.

No build file is read and no compiler flag is known, so all of this is judged from paths and from `#if`.
"""

import posixpath
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from satori.extract.expressions import Import
from satori.extract.uses import Use
from satori.graph.file_index import FileIndex
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.resolving.memo import Memo
from satori.graph.resolving.project import ProjectModel, is_within, join
from satori.languages.c.symbols import owner_of
from satori.languages.c.terms import CERTAIN, INTERFACE, NAMED_MODULE, RARE, branches_of

_INCLUDE_FOLDER = re.compile(r"(?:^|/)(?:include|includes|inc|public)(?:/uapi)?/$")
_SYSTEM_FOLDERS = ("sys/", "net/", "netinet/", "arpa/", "bits/", "linux/", "asm/")
_SYSTEM_HEADER = re.compile(
    r"(?:std\w+|string|strings|errno|assert|ctype|limits|math|time|signal|float|locale|unistd|fcntl|inttypes|pthread|"
    r"dirent|poll|memory|malloc|io|process|sched|wchar|features|endian|error|netdb|syslog|windows)\.h|\w+"
)
# Words of a path that tie it to a system or a processor other than the ordinary one.
_PLATFORMS = frozenset(
    "win win32 win64 windows msvc darwin mac macos osx ios apple bsd freebsd netbsd openbsd aix sunos solaris os390 "  # noqa: SIM905
    "os400 zos haiku qnx hurd cygwin ibmi vms amiga dos android fuchsia wasm emscripten arm arm64 aarch64 mips powerpc "
    "ppc riscv s390 sparc alpha arc csky hexagon ia64 loongarch m68k microblaze nios2 openrisc parisc sh um xtensa "
    "kqueue stub stubs dummy".split()
)
_WORD = re.compile(r"[a-z0-9]+")
_OTHER_PLATFORM = 50  # The odds of another platform's file are divided by this.
_start = attrgetter("start")


class Inclusion(NamedTuple):
    """An `#include`, with the odds that it is compiled."""

    odds: int
    at: int
    header: ParsedFile


class _Root(NamedTuple):
    """A folder below which the path of an `#include` exists."""

    path: str  # From the root of its repository, with its last slash.
    home: str  # The folder that it serves, which lies above an `include`.
    depth: int
    is_named: bool  # Its name says that it holds headers.
    needs_to_be_above: bool  # Only files within its home mean it. The others mean the system's header.
    header: ParsedFile


class CProject(ProjectModel):
    def __init__(self, files: FileIndex, memo: Memo) -> None:
        super().__init__(files, memo)
        # A set of files is an integer with a bit for each, since thousands of files see a thousand headers each.
        self._bits: dict[ParsedFile, int] = {}
        self._closures: dict[tuple[ParsedFile, int], int] = {}

    # Search paths

    def import_names(self, source: ParsedFile) -> Iterable[str]:
        return posixpath.basename(source.path), *_declared_modules(source)

    def module_of(self, source: ParsedFile) -> str:
        """Return the C++ module whose interface or partition a file is, or the empty string."""
        return next((name.partition(":")[0] for name in _declared_modules(source)), "")

    def headers(self, include: Site) -> list[ParsedFile]:
        """Return the file that an `#include` names, or several if they are equally likely."""
        assert type(include.expression) is Import
        return self.kept(self._find_header, include.expression.module, include.source.folder)

    def _find_header(self, written: str, folder: str) -> list[ParsedFile]:
        """Find a header for a file in a folder. `written` starts with `<` if it is in angle brackets."""
        if written.startswith(NAMED_MODULE):
            interfaces = (site.source for site in self.sites_named(written, INTERFACE))
            return sorted(interfaces, key=lambda source: -self.nearness(source.folder, folder))[:1]
        path = written.lstrip("<")
        is_quoted = not written.startswith("<")
        if is_quoted and (beside := self.files.at(join(folder, path))):
            return [beside]
        ranks = {}
        for root in self.kept(self._roots, written):
            is_above = is_within(folder, root.home)
            if is_above or not root.needs_to_be_above:
                near = self.nearness(root.home, folder)
                ranks[root.header] = (
                    is_above,
                    suits_platform(root.path, self.local(folder)),
                    near,
                    root.is_named,
                    -root.depth,
                )
        best = max(ranks.values(), default=None)
        return [header for header, rank in ranks.items() if rank == best]

    def _roots(self, written: str) -> list[_Root]:
        """Return the folders below which an `#include` may find its header. That does not depend on who asks."""
        path = posixpath.normpath(written.lstrip("<")).lstrip("./")
        is_system = written.startswith("<") and is_system_header(path)
        needs_to_be_above = is_system and not path.startswith("asm/")
        roots = []
        for whole in self.files.paths_called(posixpath.basename(path)):
            local = self.local(whole)
            if not f"/{local}".endswith(f"/{path}"):
                continue
            root = local[: -len(path)]
            is_named = _INCLUDE_FOLDER.search(root) is not None
            if (is_named or not is_system) and (header := self.files.at(whole)):
                home = join(header.top, _INCLUDE_FOLDER.sub("/", root).strip("/"))
                roots.append(_Root(root, home, root.count("/"), is_named, needs_to_be_above, header))
        return roots

    def nearness(self, folder: str, other: str) -> int:
        """Count the leading parts that two folders share in one repository. Any other repository is farther."""
        if not self.files.tops:
            return _nearness(folder, other)
        is_apart = self.files.top_of(f"{folder}/") != self.files.top_of(f"{other}/")
        return -1 if is_apart else _nearness(self.local(folder), self.local(other))

    # What a file sees

    def sees(self, source: ParsedFile, header: ParsedFile) -> bool:
        return source is header or self.inclusion(source, header) is not None

    def inclusion(self, source: ParsedFile, header: ParsedFile) -> Inclusion | None:
        """Return the likeliest of a file's `#include`s that bring a header in, and of those the first."""
        own = self.kept(self._inclusions, source)
        if not is_header(header):
            return next((one for one in own if one.header is header), None)
        bit = self._bit(header)
        if not self.kept(self._in_sight, source) >> bit & 1:
            return None
        for one in own:
            if self._closure(one.header, RARE) >> bit & 1:
                return one
        rare = next(one for one in own if self._closure(one.header, 0) >> bit & 1)
        return rare._replace(odds=min(rare.odds, RARE // 5))

    def _in_sight(self, source: ParsedFile) -> int:
        seen = 0
        for one in self.kept(self._inclusions, source):
            seen |= self._closure(one.header, 0)
        return seen

    def _inclusions(self, source: ParsedFile) -> list[Inclusion]:
        sites = source.sites(Use.IMPORT)
        found = [
            Inclusion(odds_at(source, site.at), site.at, header) for site in sites for header in self.headers(site)
        ]
        return sorted(found, key=lambda one: -one.odds)

    def _bit(self, source: ParsedFile) -> int:
        return self._bits.setdefault(source, len(self._bits))

    def _closure(self, start: ParsedFile, least: int) -> int:
        """Return what a header sees through `#include`s of at least these odds. All that include it share this."""
        if (seen := self._closures.get((start, least))) is not None:
            return seen
        seen = 0
        waiting = [start]
        met = {start}
        for source in waiting:
            if (known := self._closures.get((source, least))) is not None:
                seen |= known
                continue
            seen |= 1 << self._bit(source)
            for odds, _, header in self.kept(self._inclusions, source):
                if odds >= least and header not in met:
                    met.add(header)
                    waiting.append(header)
        self._closures[start, least] = seen
        return seen

    # What is built together

    def odds(self, definition: Definition, site: Site) -> int:
        """Return the odds that a definition is compiled along with a reference."""
        source = definition.source
        odds = odds_at(source, definition.scope.start, given=site)
        if inclusion := self.inclusion(site.source, source):
            is_direct = odds_at(site.source, inclusion.at) == inclusion.odds  # No rare `#include` lies further on.
            odds = odds * (odds_at(site.source, inclusion.at, given=site) if is_direct else inclusion.odds) // CERTAIN
        return odds if self.shares_platform(source, site.source) else odds // _OTHER_PLATFORM

    def shares_platform(self, source: ParsedFile, caller: ParsedFile) -> bool:
        return suits_platform(source.local_path, caller.local_path)

    def runs_with(self, source: ParsedFile, caller: ParsedFile) -> bool:
        """Tell whether a call may run a file's code. It does not run a test's stand-in or another platform's."""
        return source.role <= caller.role and self.shares_platform(source, caller)

    # Symbols and references by name

    def own_symbols(self, source: ParsedFile, name: str) -> list[Vertex]:
        return [Vertex(source, symbol) for symbol in self.kept(_symbols_by_name, source).get(name, ())]

    def symbols_by_owner(self, name: str) -> dict[str, list[Vertex]]:
        """Return every C and C++ symbol of a name, by the dotted name of its namespace or class."""
        return self.kept(self._symbols_by_owner, name)

    def _symbols_by_owner(self, name: str) -> dict[str, list[Vertex]]:
        found = defaultdict(list)
        for vertex in self.files.symbols_named(name):
            if vertex.source.family == "c":
                found[owner_of(vertex)].append(vertex)
        return dict(found)

    def sites_named(self, key: str, kind: Use) -> list[Site]:
        return [site for site in self.files.sites_named(key, kind) if site.source.family == "c"]


def _declared_modules(source: ParsedFile) -> list[str]:
    declared = (site.expression for site in source.sites(INTERFACE))
    return [each.module for each in declared if type(each) is Import]


def odds_at(source: ParsedFile, at: int, given: Site | None = None) -> int:
    """Return the odds that a place is compiled. That is certain if the reference that is `given` shares its branch."""
    branches = branches_of(source.module.scope)
    number = bisect_right(branches, at, key=_start)
    while number > 0:
        branch = branches[number - 1]
        if at < branch.end:
            is_shared = given is not None and given.source is source and branch.start <= given.at < branch.end
            return CERTAIN if is_shared else branch.odds
        number = branch.outer
    return CERTAIN


def is_system_header(path: str) -> bool:
    return bool(path.startswith(_SYSTEM_FOLDERS) or _SYSTEM_HEADER.fullmatch(path))


def is_header(source: ParsedFile) -> bool:
    return not source.path.endswith((".c", ".cc", ".cpp", ".cxx", ".c++"))


def names_ordinary_platform(path: str) -> bool:
    return not {"linux", "x86"}.isdisjoint(_words(path))


def suits_platform(path: str, caller: str) -> bool:
    """Tell whether a path is for any platform, or for one that the caller's path names too."""
    platforms = _PLATFORMS.intersection(_words(path))
    return not platforms or not platforms.isdisjoint(_words(caller))


@lru_cache(1024)
def _words(path: str) -> frozenset[str]:
    return frozenset(_WORD.findall(path.lower()))


@lru_cache(1024)
def _nearness(folder: str, other: str) -> int:
    """Count the leading parts that two folders share. The root counts as one when both are the root."""
    return posixpath.commonprefix([f"{folder}/", f"{other}/"]).count("/")


def _symbols_by_name(source: ParsedFile) -> dict[str, list[int]]:
    found = defaultdict(list)
    for symbol in range(source.symbol_count):
        found[source.name_of(symbol)].append(symbol)
    return found
