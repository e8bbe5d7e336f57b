"""Tells which headers a repository provides, and which it takes from the others."""

import re
from collections.abc import Iterable

from satori.graph.linking import Linking, Offer
from satori.languages.c.project import is_system_header

_INCLUDED = re.compile(rb"""include[ \t]*+[<"]([\w./+-]++)[>"]""")
_PUBLIC = re.compile(r"(?:.*/)?(?:include|includes|inc|public)/(.+)")
_GENERATED = frozenset(("config.h", "version.h", "export.h", "pch.h", "stdafx.h"))
_NOT_SHARED = re.compile(r"(?:^|/)(?:tests?|examples?|third[_-]?party|3rdparty|vendor|deps|external|compat)/")


class CLinking(Linking):
    """A header is offered by the path under which it is included."""

    manifests = ("CMakeLists.txt", "Makefile", "meson.build")
    lists_tests = False

    def offers(self) -> Iterable[Offer]:
        """Outside `include`, only a header or a folder that is named after the repository is meant for others."""
        own = self.files.root_name.lower().removeprefix("lib")
        for path in (path for suffix in (".h", ".hh", ".hpp", ".hxx") for path in self.files.paths_with_suffix(suffix)):
            local = path.removeprefix(self.files.top)
            public = _PUBLIC.fullmatch(local)
            name = public[1] if public else local.removeprefix("src/").removeprefix("lib/")
            is_shared = public or re.split(r"[./]", name)[0].lower().removeprefix("lib") == own
            if is_shared and name not in _GENERATED and not is_system_header(name) and not _NOT_SHARED.search(local):
                yield Offer(name, path)

    def takes(self, offered: list[Offer]) -> Iterable[Offer]:
        included = self.files.captured(_INCLUDED, "c")
        return [offer for offer in offered if offer.name in included and not self._has(offer.name)]

    def _has(self, name: str) -> bool:
        return any(f"/{path}".endswith(f"/{name}") for path in self.files.paths_called(name.rpartition("/")[2]))
