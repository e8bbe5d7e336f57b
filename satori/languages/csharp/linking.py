"""Tells which .NET projects a repository provides, and which it takes from the others."""

import re
from collections.abc import Iterable, Iterator

from satori.graph.files import ParsedFile
from satori.graph.linking import Linking, Offer

_PUBLISHED_AS = re.compile(rb"<(?:PackageId|AssemblyName)>\s*+([\w.-]++)\s*+<")
_REFERENCE = re.compile(rb"""<(?:Package|Project)?Reference\s[^<>]*?Include=["'](?:[^"'<>]*[/\\)])?([\w.-]++)""")


class CSharpLinking(Linking):
    """A project is offered under its file's name and under that of its package, in lower case."""

    manifests = (".csproj", ".props", ".targets")

    def offers(self) -> Iterable[Offer]:
        for source in self._sources(".csproj"):
            stem = source.path.rpartition("/")[2].removesuffix(".csproj")
            for name in (stem, *map(bytes.decode, _PUBLISHED_AS.findall(source.text))):
                yield Offer(name.lower(), source.path)

    def takes(self, offered: list[Offer]) -> Iterable[Offer]:
        written = (name for source in self._sources(*self.manifests) for name in _REFERENCE.findall(source.text))
        names = {name.decode().lower().removesuffix(".csproj").removesuffix(".dll") for name in written}
        return [offer for offer in offered if offer.name in names]

    def _sources(self, *suffixes: str) -> Iterator[ParsedFile]:
        paths = (path for suffix in suffixes for path in self.files.paths_with_suffix(suffix))
        return filter(None, map(self.files.at, paths))
