"""Tells which Composer packages a repository provides, and which it takes from the others."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from satori.graph.file_index import Governed
from satori.graph.linking import Linking, Offer
from satori.graph.resolving.project import ProjectModel, upwards
from satori.graph.resolving.tables import table_at
from satori.source.filetypes import FAVOURED_ROLES

_USED = re.compile(rb"use (?:function |const )?\\?(\w++\\[\w\\]++)")
_OF_APPLICATIONS = frozenset(("", "App", "Tests", "Database", "Modules"))


class PhpLinking(Linking):
    """It offers packages by their names, and the namespaces that those load."""

    manifests = ("composer.json",)

    def offers(self) -> Iterable[Offer]:
        for folder, manifest in self._manifests():
            name = str(manifest.get("name", "")).lower()
            if name:
                yield Offer(name, folder, name)
            for standard in ("psr-4", "psr-0"):
                for prefix in table_at(table_at(manifest, "autoload"), standard):
                    if prefix.partition("\\")[0] not in _OF_APPLICATIONS:
                        yield Offer(prefix.strip("\\"), folder, name)

    def takes(self, offered: list[Offer]) -> Iterable[Offer]:
        tables = (table_at(manifest, key) for _, manifest in self._manifests() for key in ("require", "require-dev"))
        required = {name.lower() for table in tables for name in table}
        declared = [offer for offer in offered if offer.published_as in required]
        known = {offer.name for offer in (*offered, *self.offers())}
        used = {next(filter(known.__contains__, upwards(name, "\\")), "") for name in self.files.captured(_USED, "php")}
        used.difference_update(offer.name for offer in declared)
        return declared + [offer for offer in offered if offer.name in used]

    def _manifests(self) -> Iterator[tuple[str, dict[str, Any]]]:
        project = ProjectModel(self.files, self.memo)
        for source in project.files_called("composer.json"):
            manifest = project.parse(source, json.loads, Governed("php", source.path.removesuffix("composer.json")))
            if isinstance(manifest, dict) and source.role in FAVOURED_ROLES:
                yield source.folder, manifest
