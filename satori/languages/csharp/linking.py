"""Tells which .NET projects a repository provides, and which it takes from the others."""

import re
from collections.abc import Iterable, Iterator

from satori.graph.files import ParsedFile
from satori.graph.linking import Linking, Offer

_PUBLISHED_AS = re.compile(rb"<(?:PackageId|AssemblyName)>\s*+([\w.-]++)\s*+<")
_REFERENCE = re.compile(rb"""<(?:Package|Project)?Reference\s[^<>]*?Include=["'](?:[^"'<>]*[/\\)])?([\w.-]++)""")
_NAMESPACE = re.compile(rb"namespace ++([\w.]++)(?=\s*+[;{])")
_USING = re.compile(rb"using ++([\w.]++);")
# Any project may add to the platform's namespaces, and may generate code in one of the others.
_OF_MANY = frozenset(("System", "Microsoft", "App", "Models", "Data", "Services", "Common", "Utils", "Tests"))


class CSharpLinking(Linking):
    """It offers a project under its file's name and its package's, in lower case, and namespaces as they are used."""

    manifests = (".csproj", ".props", ".targets")

    def offers(self) -> Iterable[Offer]:
        for source in self._sources(".csproj"):
            stem = source.path.rpartition("/")[2].removesuffix(".csproj")
            for name in (stem, *map(bytes.decode, _PUBLISHED_AS.findall(source.text))):
                yield Offer(name.lower(), source.path)
        for namespace in self.files.captured(_NAMESPACE, "csharp"):
            if namespace.partition(".")[0] not in _OF_MANY:
                yield Offer(f"using {namespace}", self.files.top[:-1])

    def takes(self, offered: list[Offer]) -> Iterable[Offer]:
        written = (name for source in self._sources(*self.manifests) for name in _REFERENCE.findall(source.text))
        names = {name.decode().lower().removesuffix(".csproj").removesuffix(".dll") for name in written}
        names.update(f"using {namespace}" for namespace in self.files.captured(_USING, "csharp"))
        return [offer for offer in offered if offer.name in names]

    def _sources(self, *suffixes: str) -> Iterator[ParsedFile]:
        paths = (path for suffix in suffixes for path in self.files.paths_with_suffix(suffix))
        return filter(None, map(self.files.at, paths))
