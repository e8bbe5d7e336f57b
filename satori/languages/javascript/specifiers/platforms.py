"""Finds the files that React Native's bundler takes for one module on each platform, such as `Map.ios.tsx`."""

from satori.graph.files import ParsedFile
from satori.languages.javascript.specifiers.packages import Packages
from satori.languages.javascript.specifiers.search import suffix_of

PLATFORMS = (".native", ".ios", ".android", ".web")

_FRAMEWORKS = ("react-native", "expo")
_SUFFIXES = (".ts", ".tsx", ".js", ".jsx")


def platforms_of(packages: Packages, folder: str) -> tuple[str, ...]:
    """Return the platforms for which the code in a folder may be bundled."""
    return PLATFORMS if any(packages.is_installed(name, packages.home(folder)) for name in _FRAMEWORKS) else ()


def variants_of(packages: Packages, source: ParsedFile) -> list[ParsedFile]:
    """Return the other files of a file's module."""
    platforms = packages.kept(platforms_of, packages, source.folder)
    stem = source.path.removesuffix(suffix_of(source.path))
    if suffix_of(stem) in platforms:
        stem = stem.removesuffix(suffix_of(stem))
    paths = (stem + platform + suffix for platform in platforms for suffix in _SUFFIXES)
    return [other for other in map(packages.files.at, paths) if other and other is not source]
