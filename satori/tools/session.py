"""What belongs to one client, and what all of a host's clients share."""

import functools
import os

from msgspec import Struct

from satori.errors import Invalid
from satori.indexing.library import Library
from satori.launcher.memory import MEMORY, OFF, ON
from satori.models.runtime import Access, Runtime, access_from, destinations, runtime_from
from satori.models.supply import Supply
from satori.models.variables import Variables
from satori.search.rerank.reranker import Reranker
from satori.search.rerank.settings import Settings, settings_from
from satori.search.rerank.voyage import VoyageReranker
from satori.tools.result_sets import ResultSets

DEFAULT_IDLE_SECONDS = 600


class Hello(Struct):
    """The first line on a connection; launcher/hello.py writes it."""

    cwd: str
    env: dict[str, str]
    command_line: bool = False  # A person is waiting: create indexes unasked, and wait for them.
    is_hook: bool = False  # One call as from a command, but for an agent that is starting.


class Shared:
    def __init__(self) -> None:
        self.library = Library()
        self.result_sets = ResultSets()
        self.reranker = Reranker()
        self.voyage_reranker = functools.lru_cache(32)(VoyageReranker)  # By access.

    @property
    def busy(self) -> bool:
        return self.library.busy or self.reranker.fetching

    def tick(self) -> None:
        self.reranker.tick()
        self.library.tick()


class Session:
    def __init__(self, hello: Hello, shared: Shared) -> None:
        self.cwd, self.command_line, self._env = hello.cwd, hello.command_line, hello.env
        self.is_hook = hello.is_hook
        self.told_of_model = self.told_of_reranker = ""
        self.root = ""  # Of its working directory, once a call has found it.
        self.library, self.result_sets, self.reranker = shared.library, shared.result_sets, shared.reranker
        self.voyage_reranker = shared.voyage_reranker

    @functools.cached_property
    def variables(self) -> Variables:
        return Variables(self._env)

    @functools.cached_property
    def runtime(self) -> Runtime:
        """Bad settings raise here, on each call, where the user can see it."""
        self.idle_seconds()
        self.variables.choice(MEMORY, ON + OFF)
        return runtime_from(self.variables, self.cwd)

    @functools.cached_property
    def access(self) -> Access:
        return access_from(self.variables, self.runtime.provider)

    @functools.cached_property
    def destinations(self) -> list[str]:
        return destinations(self.runtime, self.access)

    @functools.cached_property
    def supply(self) -> Supply:
        return self.library.supply(self.runtime, self.access)

    @functools.cached_property
    def reranking(self) -> Settings | None:
        """None without a reranker. Bad settings raise here, on each call that ranks."""
        return settings_from(self.variables, self.cwd)

    @property
    def has_memory(self) -> bool:
        return self.variables.choice(MEMORY, ON + OFF) in ON

    def idle_seconds(self) -> float:
        value = self.variables.get(name := "SATORI_IDLE_SECONDS", str(DEFAULT_IDLE_SECONDS))
        if not value.replace(".", "", 1).isdecimal():
            raise Invalid(
                f"{self.variables.called(name)} is {value[:50]!r}. Set it to a number of seconds, or unset it."
            )
        return float(value)

    def folder(self) -> str:
        """The working directory; or its root, while a move or a checkout has taken that subfolder away."""
        return self.root if self.root and not os.path.isdir(self.cwd) else self.cwd

    def resolve(self, path: str) -> str:
        if not self.cwd and not os.path.isabs(path):
            raise Invalid("The working directory no longer exists. Give `path` as an absolute path.")
        folder = self.folder()
        if path == ".":
            return folder  # The kernel's own name for it, with no links.
        return os.path.realpath(os.path.join(folder, os.path.expanduser(path) if path[:2] in ("~", "~/") else path))
