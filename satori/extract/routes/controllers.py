"""The base of readers for classes that inherit their prefix, and their routes, from other classes."""

from collections.abc import Sequence

from satori.extract.routes.facts import Mount, Name, Parameter, Path, Router, Words
from satori.extract.routes.reader import RouteReader

# Every file can name a class, so its routers are numbered as if they were its parameters.
_PREFIX, _ROUTES, _BARE_ROUTES = range(3)


class ControllerReader(RouteReader):
    def set_prefixes(self, own: Name, bases: Sequence[Name], prefixes: Sequence[Path], words: Words = ()) -> None:
        """Give a class its prefixes. With none, it has those of its bases."""
        router = Parameter(own, _PREFIX)
        inherited = [Mount(Parameter(base, _PREFIX), router, words=words) for base in bases]
        self.file.facts.mounts += [Mount(None, router, prefix, words=words) for prefix in prefixes] or inherited

    def routes_of(
        self, own: Name, bases: Sequence[Name], is_served: bool, fallback: Path = (), words: Words = ()
    ) -> Router:
        """Return the router for a class's methods, which is also served wherever a subclass is.

        `fallback` is the prefix to show if neither the class nor any subclass is served.
        """
        router = self._inheriting(own, bases, _ROUTES, fallback)
        if is_served:
            top = self.new_router(is_application=True)
            self.mount(Parameter(own, _PREFIX), top)
            self.file.facts.mounts.append(Mount(top, router, overrides=True, words=words))
        return router

    def bare_routes_of(self, own: Name, bases: Sequence[Name], is_served: bool, fallback: Path, words: Words) -> Router:
        """Return the router for methods that have no path. It counts as mounted only if the class has a prefix."""
        router = self._inheriting(own, bases, _BARE_ROUTES, fallback)
        if is_served:
            self.file.facts.mounts.append(Mount(Parameter(own, _PREFIX), router, overrides=True, words=words))
        return router

    def _inheriting(self, own: Name, bases: Sequence[Name], position: int, fallback: Path) -> Router:
        router = Parameter(own, position)
        if fallback:
            self.file.facts.prefixes.append((router, fallback))
        for base in bases:
            self.mount(router, Parameter(base, position), overrides=True)
        return router
