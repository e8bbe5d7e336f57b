"""Tells which gems a repository provides, and which it takes from the others."""

import re
from collections.abc import Iterable

from satori.graph.linking import Linking, Offer
from satori.graph.resolving.project import join
from satori.source.filetypes import FAVOURED_ROLES

_NAME = re.compile(rb"""\.name\s*+=\s*+["']([\w.-]++)""")
_DEPENDENCY = re.compile(rb"""^[^#\n]*?(?:\bgem|_dependency)[ (]++["']([\w.-]++)""", re.MULTILINE)
_REQUIRED = re.compile(rb"""require[ (]++["']([\w-]++)""")


class RubyLinking(Linking):
    manifests = ("Gemfile", "gems.rb")
    lists_tests = False

    def offers(self) -> Iterable[Offer]:
        """Without a gemspec, a library has a file in `lib` that is named after its folder."""
        for source in filter(None, map(self.files.at, self.files.paths_with_suffix(".gemspec"))):
            if source.role in FAVOURED_ROLES:
                named = _NAME.search(source.text)
                stem = source.path.rpartition("/")[2].removesuffix(".gemspec")
                yield Offer(named[1].decode() if named else stem, source.folder)
        if self.files.at(join(self.files.top, f"lib/{self.files.root_name}.rb")):
            yield Offer(self.files.root_name, self.files.top[:-1])

    def takes(self, offered: list[Offer]) -> Iterable[Offer]:
        paths = (path for suffix in (".gemspec", *self.manifests) for path in self.files.paths_with_suffix(suffix))
        sources = filter(None, map(self.files.at, paths))
        declared = {name.decode() for source in sources for name in _DEPENDENCY.findall(source.text)}
        required = self.files.captured(_REQUIRED, "ruby")
        return [offer for offer in offered if offer.name in declared or self._lacks(offer.name, required)]

    def _lacks(self, name: str, required: set[str]) -> bool:
        return name in required and not self.files.paths_called(f"{name}.rb") and not self.files.folders_called(name)
