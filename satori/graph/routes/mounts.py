"""Finds every prefix under which a router is served, by following its mounts upwards."""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from satori.extract.routes.facts import (
    Joining,
    Local,
    Mount,
    Name,
    Parameter,
    Path,
    RouteFacts,
    Router,
    Shared,
    Words,
    join_path,
)
from satori.graph.files import ParsedFile, Vertex
from satori.graph.resolving.project import shared_parts
from satori.graph.routes.constants import spelt
from satori.graph.routes.origins import Origins

MAX_PREFIXES = 500  # Of one router.
_MAX_DEPTH = 64


class Prefix(NamedTuple):
    pieces: tuple[str, ...]  # The outermost first.
    is_mounted: bool  # It starts at an application. Else more may stand before it.
    unless: tuple[str, ...] = ()  # The paths that go without its first piece.
    words: Words = ()  # The innermost first.

    def path_of(self, written: str, joining: Joining) -> str:
        if self.unless:
            short = join_path([*self.pieces[1:], written], joining)
            if any(join_path([each], joining) == short for each in self.unless):
                return short
        return join_path([*self.pieces, written], joining)


_TOP = Prefix((), True)


class Mounts:
    def __init__(self, origins: Origins, facts: list[tuple[ParsedFile, RouteFacts]]) -> None:
        self._origins = origins
        self._identities: dict[tuple[Name, ParsedFile], Hashable] = {}
        self._same_as: dict[Hashable, Hashable] = {}
        for source, own in facts:
            for router, other in own.aliases:
                key, other_key = self._key(router, source), self._key(other, source)
                if key != other_key:
                    self._same_as[key] = other_key
        self._applications = {self._key(router, source) for source, own in facts for router in own.applications}
        self._own: dict[Hashable, tuple[Path, ParsedFile]] = {}
        self._mounts: dict[Hashable, list[tuple[Mount, ParsedFile]]] = defaultdict(list)
        for source, own in facts:
            self._own |= {self._key(router, source): (path, source) for router, path in own.prefixes}
            for mount in own.mounts:
                self._mounts[self._key(mount.child, source)].append((mount, source))
        self._found: dict[Hashable, list[Prefix]] = {}

    def prefixes(self, router: Router | None, source: ParsedFile) -> list[Prefix]:
        """Return the prefixes of a file's router. Mounts in tests count only for the routes of tests."""
        return self._prefixes(router, source, Vertex(source).is_test, 0)

    def _prefixes(self, router: Router | None, source: ParsedFile, with_tests: bool, depth: int) -> list[Prefix]:
        if router is None:
            return [_TOP]
        key = self._key(router, source)
        question = key, with_tests, source.folder if isinstance(router, Shared) else ""
        if question not in self._found and depth < _MAX_DEPTH:
            self._found[question] = []  # A router that is mounted within itself adds nothing there.
            mounts = [each for each in self._mounts.get(key, ()) if with_tests or not Vertex(each[1]).is_test]
            if isinstance(router, Shared):
                mounts = _nearest(mounts, source)
            self._found[question] = self._through(key, mounts, with_tests, depth)
        return self._found.get(question, [])

    def _through(
        self, key: Hashable, mounts: list[tuple[Mount, ParsedFile]], with_tests: bool, depth: int
    ) -> list[Prefix]:
        own = self._pieces(*self._own[key]) if key in self._own else ()
        found: dict[Prefix, None] = {}
        is_found = False
        for mount, source in sorted(mounts, key=lambda each: each[0].is_fallback):
            if mount.is_fallback and is_found:
                break
            added = self._pieces(mount.prefix, source)
            for above in self._prefixes(mount.parent, source, with_tests, depth + 1):
                if above.is_mounted or above.pieces or added:  # Else it was only handed on, to no place that is known.
                    pieces = above.pieces + added + (() if mount.overrides else own)
                    found[Prefix(pieces, above.is_mounted, above.unless or mount.unless, mount.words + above.words)] = (
                        None
                    )
                    is_found |= not mount.is_fallback
        return list(found)[:MAX_PREFIXES] or [Prefix(own, key in self._applications)]

    def _pieces(self, path: Path, source: ParsedFile) -> tuple[str, ...]:
        text = spelt(self._origins, path, source)
        return (text,) if path else ()

    def _key(self, router: Router, source: ParsedFile) -> Hashable:
        key: Hashable
        if isinstance(router, Local):
            key = source.path, router
        elif isinstance(router, Shared):
            key = source.top, source.family, router
        elif isinstance(router, Parameter):
            key = self._identity(router.function, source), router.position
        else:
            key = self._identity(router, source)
        while key in self._same_as:
            key = self._same_as[key]
        return key

    def _identity(self, name: Name, source: ParsedFile) -> Hashable:
        if (name, source) not in self._identities:
            self._identities[name, source] = self._origins.identity(name, source)
        return self._identities[name, source]


def _nearest(mounts: list[tuple[Mount, ParsedFile]], source: ParsedFile) -> list[tuple[Mount, ParsedFile]]:
    """Keep the mounts whose folders have most in common with a file's. A repository may hold several applications."""
    nearness = [shared_parts(other.folder, source.folder) for _, other in mounts]
    most = max(nearness, default=0)
    return [mount for mount, near in zip(mounts, nearness, strict=True) if near == most]
