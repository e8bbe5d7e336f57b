"""Knows what the index could not read, and which questions that bears on."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from satori.extract.expressions import last_name
from satori.extract.uses import Use
from satori.graph.file_index import FileIndex
from satori.graph.files import ParsedFile, Site
from satori.graph.losses import Cause, Loss

_CAUSES: dict[int, Cause] = {Use.UNREAD: Cause.UNREAD, Use.UNEXPANDED: Cause.UNEXPANDED}


class Gaps:
    def __init__(self, files: FileIndex) -> None:
        self._files = files
        self._unparsed: dict[str, list[ParsedFile]] | None = None  # By family of languages.
        self._naming: dict[ParsedFile, list[str]] = {}  # The repositories that name a file's package, and lack a link.

    def hiding_uses(self, name: str, near: ParsedFile) -> Iterator[Loss]:
        """Yield the places that hold a name, and whose references are not known."""
        yield from self._holding(name, near, Use.UNREAD)
        yield from self._unparsed_holding(name, near)

    def hiding_links(self, name: str, near: ParsedFile, *kinds: Use) -> Iterator[Loss]:
        """Yield what may be why another repository has a name, and no link to the repository of a file."""
        if self._files.tops:
            yield from self._not_linked(name, near)
            yield from self._broken_links(name, near, *kinds)

    def within(self, source: ParsedFile, owners: list[int] | None = None) -> Iterator[Loss]:
        """Yield the first unread place in these symbols, or in the whole file."""
        if source.is_unparsed:
            yield Loss(Cause.UNPARSED, source.path)
        yield from map(_loss_at, source.sites(Use.UNREAD, owners=owners)[:1])

    def hiding_target(self, site: Site) -> Iterator[Loss]:
        """Yield what may be the reason that a reference leads nowhere."""
        name, near = last_name(site.expression), site.source
        if name:
            yield from self._unparsed_holding(name, near)
            yield from self._not_outlined(name, near)
        if name and site.source.spec.has_preprocessor:
            yield from self._holding(name, near, Use.UNEXPANDED)
        for path, broken in self._files.broken_project_files.items():
            if broken.family == near.family:
                users = [near, *(symbol.source for symbol in self._files.symbols_named(name))]
                top = self._files.top_of(path)
                if any(user.top == top and user.path.startswith(broken.prefix) for user in users):
                    yield Loss(Cause.BROKEN_PROJECT_FILE, path)

    def _not_linked(self, name: str, near: ParsedFile) -> Iterator[Loss]:
        """Yield a use of a name in each repository that names the package of a file, and does not take it."""
        files = self._files
        if near not in self._naming:
            apart = sorted({"", *files.tops} - files.tops_around(near))
            self._naming[near] = [top for top in apart if files.names_package_of(top, near)]
        for top in self._naming[near]:
            sites = (site for site in files.only(top).sites_named(name, *Use) if site.source.family == near.family)
            for site in islice(sites, 1):
                yield Loss(Cause.NOT_LINKED, site.source.path, site.source.line_at(site.at)[0])

    def _broken_links(self, name: str, near: ParsedFile, *kinds: Use) -> Iterator[Loss]:
        files = self._files
        broken = {path: each for path, each in files.broken_project_files.items() if each.family == near.family}
        rows = set(files.uses_named(name, *kinds)[0].tolist()) if broken else set()
        apart = {files.top_of(files.snapshot.path(row)) for row in rows} - files.tops_around(near)
        for path, governed in broken.items() if apart else ():
            is_about_file = files.top_of(path) == near.top and near.path.startswith(governed.prefix)
            if is_about_file or files.top_of(path) in apart:
                yield Loss(Cause.BROKEN_PROJECT_FILE, path)

    def _holding(self, name: str, near: ParsedFile, kind: Use) -> Iterator[Loss]:
        if not self._files.may_be_unread(name):
            return
        for site in self._files.sites_named(name, kind):
            if site.expression == name and self._files.are_related(site.source, near):
                yield _loss_at(site)

    def _not_outlined(self, name: str, near: ParsedFile) -> Iterator[Loss]:
        """Yield the definitions that a reader found and the outline lacks. Only those UNREAD rows have arguments."""
        sites = self._files.sites_named(name, Use.UNREAD) if self._files.may_be_unread(name) else ()
        defining = (site for site in sites if site.arguments is not None)
        yield from (_loss_at(site) for site in defining if self._files.are_related(site.source, near))

    def _unparsed_holding(self, name: str, near: ParsedFile) -> Iterator[Loss]:
        if self._unparsed is None:
            self._unparsed = defaultdict(list)
            for source in self._files.unparsed():
                self._unparsed[source.family].append(source)
        for source in self._unparsed[near.family]:
            if name in source.names and self._files.are_related(source, near):
                yield Loss(Cause.UNPARSED, source.path)


def _loss_at(site: Site) -> Loss:
    return Loss(_CAUSES[site.kind], site.source.path, site.source.line_at(site.at)[0])
