"""What belongs to one client, and what all of a host's clients share."""

import functools

from msgspec import Struct

from satori.core.errors import Invalid
from satori.index.library import Library
from satori.index.repository import Repository
from satori.launcher.variables import MEMORY, OFF, ON
from satori.models.loader import ModelLoader
from satori.models.variables import Variables
from satori.models.vector_config import Credentials, VectorConfig
from satori.search.rerank.reranker import Reranker
from satori.search.rerank.settings import Settings as RerankSettings
from satori.search.rerank.voyage import VoyageReranker
from satori.tools.result_sets import ResultSets
from satori.tools.settings import Settings
from satori.tools.workspace import WORKSPACE, Workspace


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
        self.command_line, self.is_hook = hello.command_line, hello.is_hook
        self.is_mcp = not (self.command_line or self.is_hook)
        self.workspace = Workspace(hello.cwd, hello.env.get(WORKSPACE, "") if self.is_mcp else "")
        self.settings = Settings(hello.env, hello.cwd)
        self.told_of_model = self.told_of_reranker = ""
        self.declined: set[str] = set()  # The subjects of the questions to which its user has said no.
        self.library, self.result_sets, self.reranker = shared.library, shared.result_sets, shared.reranker
        self.voyage_reranker = shared.voyage_reranker

    @property
    def cwd(self) -> str:
        return self.workspace.folder

    @property
    def variables(self) -> Variables:
        return self.settings.variables

    @property
    def vector_config(self) -> VectorConfig:
        return self.settings.vector_config

    @property
    def credentials(self) -> Credentials:
        return self.settings.credentials

    @property
    def loader(self) -> ModelLoader:
        return self.library.loader(self.vector_config, self.credentials)

    @property
    def reranking(self) -> RerankSettings | None:
        return self.settings.reranking

    @functools.cached_property
    def has_memory(self) -> bool:
        """It is settled once, since the client has been given its list of tools."""
        return self.variables.choice(MEMORY, ON + OFF) in ON

    def reread_settings(self) -> None:
        self.settings = self.settings.current()

    def open_index(self, root: str, notes: bool = False) -> Repository:
        return self.library.open(root, self.loader, self.credentials, self._still_chooses, notes)

    def resolve(self, path: str) -> str:
        return self.workspace.resolve(path)

    def _still_chooses(self, vector_config: VectorConfig, credentials: Credentials) -> bool:
        """An index asks this before it sends anything, also after the session has ended."""
        settings = self.settings.current()
        try:
            return (settings.vector_config, settings.credentials) == (vector_config, credentials)
        except Invalid:
            return False
