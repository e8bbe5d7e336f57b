"""Tells which Swift modules a repository provides, and which it takes from the others."""

import re
from collections.abc import Iterable

from satori.graph.linking import Linking, Offer
from satori.languages.swift import library
from satori.languages.swift.project import SwiftProject

_IMPORTED = re.compile(rb"import ++(?:(?:class|struct|enum|protocol|func|typealias|var|let) ++)?(\w++)")


class SwiftLinking(Linking):
    manifests = ("Package.swift", "Podfile")

    def offers(self) -> Iterable[Offer]:
        project = SwiftProject(self.files, self.memo)
        paths = (*self.files.paths_called("Package.swift"), *self.files.paths_with_suffix(".podspec"))
        for home in dict.fromkeys(path.rpartition("/")[0] for path in paths):
            yield from (Offer(target.name, home) for target in project.targets_in(home))

    def takes(self, offered: list[Offer]) -> Iterable[Offer]:
        """A folder with the name of a module is that module, as in a project of Xcode's."""
        imported = self.files.captured(_IMPORTED, "swift").difference(library.MODULES)
        return [offer for offer in offered if offer.name in imported and not self.files.folders_called(offer.name)]
