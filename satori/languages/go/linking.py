"""Tells which Go modules a repository provides, and which it takes from the others."""

import re
from collections.abc import Iterable

from satori.graph.linking import Linking, Offer
from satori.graph.resolving.project import ProjectModel, upwards
from satori.languages.go.modules import directives

_IMPORTED = re.compile(rb"import\s*+(\([^)]*+\)|[\w. ]*+\"[^\"\n]*+\")")
_PATH = re.compile(r'"([^"\n]++)"')
_MAJOR = re.compile(r"[/.]v\d+\Z")
# The first parts of the standard library's paths. A module of such a name can only be used through `require`.
_STANDARD = frozenset(
    """archive bufio bytes cmp compress container context crypto database debug embed encoding errors expvar flag fmt go
    hash html image index io iter log maps math mime net os path plugin reflect regexp runtime slices sort strconv
    strings structs sync syscall testing text time unicode unique unsafe weak""".split()  # noqa: SIM905
)


class GoLinking(Linking):
    manifests = ("go.mod", "go.work")

    def offers(self) -> Iterable[Offer]:
        modules = sorted(self._listed("module"), key=lambda module: module[1].count("/"))
        local = ProjectModel(self.files, self.memo).local
        return [Offer(path, folder) for path, folder in modules if "testdata" not in local(folder).split("/")]

    def takes(self, offered: list[Offer]) -> Iterable[Offer]:
        """An import belongs to the longest module path that it starts with, which tells `lib` from `lib/v2`."""
        required = {path for path, _ in self._listed("require")}
        known = required | {offer.name for offer in (*offered, *self.offers())}
        used = set(required)
        if any(offer.name not in required for offer in offered):
            for path in _PATH.findall("\n".join(self.files.captured(_IMPORTED, "go"))):
                if path.partition("/")[0] not in _STANDARD:
                    used.add(next(filter(known.__contains__, upwards(path)), ""))
        return [offer for offer in offered if offer.name in used]

    def names(self, offered: list[Offer]) -> Iterable[Offer]:
        """Return the modules of which any major version is required."""
        required = {_MAJOR.sub("", path) for path, _ in self._listed("require")}
        return [offer for offer in offered if _MAJOR.sub("", offer.name) in required]

    def _listed(self, keyword: str) -> list[tuple[str, str]]:
        """Return the path that each directive of a kind names, with the folder of its `go.mod`."""
        return [
            (words[1], source.folder)
            for source in ProjectModel(self.files, self.memo).files_called("go.mod")
            for words in directives(source.text.decode("utf-8-sig", errors="replace"))
            if words[0] == keyword and len(words) > 1
        ]
