"""Finds the top-level declarations of Kotlin's packages, and which of several namesakes a file can see."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from satori.extract.uses import Use
from satori.graph.files import Definition, ParsedFile
from satori.languages.java.builds.class_path import first_on_class_path
from satori.languages.java.project import JavaProject, package_of
from satori.languages.kotlin.terms import EXPECT

_SOURCE_SET = re.compile(r"(?:^|/)src/(\w+?)(?:Main|(?:Unit|Instrumented|Host|Device)?Test)/")


class KotlinProject(JavaProject):
    """Build files are those of Java, whose project model reads them."""

    def declaring(self, package: str, name: str) -> Sequence[Definition]:
        """Return the top levels of the Kotlin files that declare a name in a package, or that `@JvmName` calls so."""
        return self.kept(self._by_package, name).get(package, ())

    def _by_package(self, name: str) -> dict[str, list[Definition]]:
        found = defaultdict(list)
        sites = self.files.sites_named(name, Use.EXTENDED)
        for source in dict.fromkeys(site.source for site in sites if site.expression == name):
            if source.language == "kotlin":
                found[package_of(source)].append(source.module)
        return found

    def visible(self, namesakes: Sequence[Definition], user: ParsedFile) -> list[Definition]:
        """Choose among declarations that differ only in their files.

        A source set sees the `actual` ones of its own platform, and shared code sees what is expected.
        """
        if len(namesakes) < 2:
            return list(namesakes)
        platform = _platform(user)
        own = [each for each in namesakes if platform and _platform(each.source) == platform]
        shared = [each for each in namesakes if _is_expected(each) or _platform(each.source) in ("", "common")]
        left = own or shared or namesakes
        first = first_on_class_path(self, [each.source for each in left], user)
        left = [each for each in left if each.source in first]
        return [each for each in left if _is_expected(each)] or left

    def import_names(self, source: ParsedFile) -> Iterable[str]:
        declared = (site.expression for site in source.sites(Use.EXTENDED))
        scope = source.module.scope
        facade = scope.name or facade_of(source)
        return *super().import_names(source), facade, *(name for name in declared if isinstance(name, str))


def facade_of(source: ParsedFile) -> str:
    """Return the class that holds a file's top level, unless `@JvmName` names another."""
    stem = re.sub(r"\W", "_", source.path.rpartition("/")[2].removesuffix(".kt"))
    return f"{stem[:1].upper()}{stem[1:]}Kt"


def is_script(source: ParsedFile) -> bool:
    return source.path.endswith(".kts")


def _platform(source: ParsedFile) -> str:
    """Return `jvm` for a file of `src/jvmMain` or `src/jvmTest`."""
    found = _SOURCE_SET.search(source.local_path)
    return found[1] if found else ""


def _is_expected(declared: Definition) -> bool:
    return bool(declared.scope.flags & EXPECT)
