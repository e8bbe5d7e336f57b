"""Tells which Cargo packages a repository provides, and which it takes from the others."""

from collections.abc import Iterable
from functools import cached_property

from satori.graph.linking import Linking, Offer
from satori.languages.rust.project import RustProject

_NOT_SHARED = frozenset(("tests", "testdata", "fixtures", "examples", "benches", "fuzz", "vendor"))


class RustLinking(Linking):
    manifests = ("Cargo.toml", "config.toml")

    @cached_property
    def _project(self) -> RustProject:
        return RustProject(self.files, self.memo)

    def offers(self) -> Iterable[Offer]:
        for manifest in self._project.cargo.libraries():
            if _NOT_SHARED.isdisjoint(self._project.local(manifest.folder).split("/")):
                yield Offer(manifest.package, manifest.folder, manifest.package if manifest.is_published else "")

    def takes(self, offered: list[Offer]) -> Iterable[Offer]:
        """A package that may not be published is not the one of its name on crates.io."""
        needed = list(self._project.cargo.needed_from_outside())
        names = {each.package for each in needed}
        with_source = {each.package for each in needed if each.names_source}
        return [offer for offer in offered if offer.name in (names if offer.published_as else with_source)]

    def names(self, offered: list[Offer]) -> Iterable[Offer]:
        needed = {each.package for each in self._project.cargo.needed_from_outside()}
        return [offer for offer in offered if offer.name in needed]
