# mypy: ignore-errors
"""Which file an `#include` names, and what a file sees through all of them. No compiler flags are known."""

import functools
import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterable
from operator import itemgetter, or_
from typing import NamedTuple

from satori.graph.file_index import FileIndex
from satori.graph.files import ParsedFile, Site, Vertex
from satori.languages.c.conditions import CERTAIN, RARE
from satori.legacy.resolver import Resolver
from satori.legacy.uses import Use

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


class Inclusion(NamedTuple):
    odds: int
    at: int
    header: ParsedFile


class Includes(Resolver):
    def __init__(self, sources: FileIndex) -> None:
        super().__init__(sources)
        self._bits: dict[ParsedFile, int] = {}  # A set of files is an integer: thousands see a thousand headers each.
        self._seen_by: dict[tuple[ParsedFile, int], int] = {}

    def imported(self, site: Site) -> Iterable[Vertex]:
        return map(Vertex, self.kept(self._find_header, site.expression[1], site.source.folder))

    def import_names(self, source: ParsedFile) -> Iterable[str]:
        return (posixpath.basename(source.path),)

    def _find_header(self, written: str, folder: str) -> list[ParsedFile]:
        """`written` starts with `<` if it is in angle brackets."""
        path, is_quoted = written.lstrip("<"), not written.startswith("<")
        if is_quoted and (beside := self.files.at(posixpath.normpath(posixpath.join(folder, path)))):
            return [beside]
        path = posixpath.normpath(path).lstrip("./")
        is_system = not is_quoted and (path.startswith(_SYSTEM_FOLDERS) or _SYSTEM_HEADER.fullmatch(path))
        ranked = []
        for root in self.kept(self._roots, path):
            home = _INCLUDE_FOLDER.sub("/", root).strip("/")
            is_named = _INCLUDE_FOLDER.search(root) is not None
            is_above = not home or f"{folder}/".startswith(f"{home}/")
            if not is_system or (is_named and (is_above or path.startswith("asm/"))):
                near = shared_depth(home, folder)
                ranked.append(((is_above, is_at_home(root, folder), near, is_named, -root.count("/")), root))
        best = max(ranked, default=None)
        return [found for rank, root in ranked if best and rank == best[0] and (found := self.files.at(root + path))]

    def _roots(self, path: str) -> list[str]:
        found = self.files.paths_called(posixpath.basename(path))
        return [whole[: -len(path)] for whole in found if f"/{whole}".endswith(f"/{path}")]

    def sees(self, source: ParsedFile, header: ParsedFile) -> bool:
        return source is header or self.inclusion(source, header) is not None

    def inclusion(self, source: ParsedFile, header: ParsedFile) -> Inclusion | None:
        """The likeliest of a file's `#include`s that bring a header in, and of those the first."""
        own = self.kept(self._inclusions, source)
        if not is_header(header):
            return next((one for one in own if one.header is header), None)
        bit = self._bit(header)
        if not self.kept(self._in_sight, source) >> bit & 1:
            return None
        usual = next((one for one in own if self._closure(one.header, RARE) >> bit & 1), None)
        rare = (one._replace(odds=min(one.odds, RARE // 5)) for one in own if self._closure(one.header, 0) >> bit & 1)
        return usual or next(rare)

    def _in_sight(self, source: ParsedFile) -> int:
        return functools.reduce(or_, (self._closure(one.header, 0) for one in self.kept(self._inclusions, source)), 0)

    def _inclusions(self, source: ParsedFile) -> list[Inclusion]:
        sites = source.sites(Use.IMPORT)
        found = [Inclusion(odds_at(source, s.at), s.at, header.source) for s in sites for header in self.imported(s)]
        return sorted(found, key=lambda one: -one.odds)

    def _bit(self, source: ParsedFile) -> int:
        return self._bits.setdefault(source, len(self._bits))

    def _closure(self, start: ParsedFile, least: int) -> int:
        """What a header sees through `#include`s of at least these odds. It is shared by all that include it."""
        if (seen := self._seen_by.get((start, least))) is None:
            seen, waiting, met = 0, [start], {start}
            for source in waiting:
                if (known := self._seen_by.get((source, least))) is not None:
                    seen |= known
                    continue
                seen |= 1 << self._bit(source)
                for odds, _, header in self.kept(self._inclusions, source):
                    if odds >= least and header not in met:
                        met.add(header)
                        waiting.append(header)
            self._seen_by[start, least] = seen
        return seen


def odds_at(source: ParsedFile, at: int, given: int = -1) -> int:
    """That a place is compiled, out of CERTAIN. It is, if it shares its branch with the place that is `given`."""
    branches = source.module.scope.extra or ()
    position = bisect_right(branches, at, key=itemgetter(0))
    while position > 0:
        start, end, odds, position = branches[position - 1]
        if at < end:
            return CERTAIN if start <= given < end else int(odds)
    return CERTAIN


def is_header(source: ParsedFile) -> bool:
    return not source.path.endswith((".c", ".cc", ".cpp", ".cxx", ".c++"))


def is_ordinary(path: str) -> bool:
    """It is named for the ordinary platform, beside files that are not."""
    return not {"linux", "x86"}.isdisjoint(_WORD.findall(path.lower()))


def is_at_home(path: str, caller: str) -> bool:
    """False if the path is for a platform that the caller's is not for."""
    platforms = _PLATFORMS.intersection(_WORD.findall(path.lower()))
    return not platforms or not platforms.isdisjoint(_WORD.findall(caller.lower()))


def shared_depth(folder: str, other: str) -> int:
    return posixpath.commonprefix([f"{folder}/", f"{other}/"]).count("/")
