"""What all of a host's sessions share for indexing: the open repositories, the models and the parse workers."""

import os
import threading
import time

from satori.core.system import release_memory
from satori.graph.graph import release_idle_graphs
from satori.index import catalog
from satori.index.orphans import Orphans
from satori.index.repository import Repository
from satori.index.services import Chooser, Consent, Selection, Services
from satori.index.workers import Workers
from satori.models.loader import LocalModelLoader, ModelLoader
from satori.models.served import PROVIDERS, ServedModelLoader
from satori.models.vector_config import Credentials, VectorConfig
from satori.source.admission import NOTES_FOLDER
from satori.store.tables import release_large_maps

UNLOAD_SECONDS = 30 * 60


class Indexer:
    def __init__(self) -> None:
        self.workers = Workers()
        self.orphans = Orphans()
        self._locks: dict[str, threading.Lock] = {}
        self._repositories: dict[tuple[str, VectorConfig], Repository] = {}
        self._local_loaders: dict[VectorConfig, LocalModelLoader] = {}
        self._served_loaders: dict[tuple[VectorConfig, Credentials], ServedModelLoader] = {}

    @property
    def busy(self) -> bool:
        loaders: list[ModelLoader] = [*self._local_loaders.values(), *self._served_loaders.values()]
        is_indexing = any(repository.busy for repository in list(self._repositories.values()))
        return is_indexing or self.orphans.busy or any(loader.fetching for loader in loaders)

    def loader(self, config: VectorConfig, credentials: Credentials) -> ModelLoader:
        """Return the loader of a model. All sessions share one on disk; a provider is asked with each one's own key."""
        self.orphans.learn(config, credentials)
        if config.provider in PROVIDERS:
            key = config, credentials
            return self._served_loaders.get(key) or self._served_loaders.setdefault(key, ServedModelLoader(*key))
        loader = self._local_loaders.get(config) or self._local_loaders.setdefault(config, LocalModelLoader(config))
        loader.network_env = dict(credentials.network)
        return loader

    def loaded(self, root: str, config: VectorConfig) -> Repository | None:
        return self._repositories.get((root, config))

    def open(
        self, root: str, loader: ModelLoader, credentials: Credentials, chooser: Chooser, notes: bool = False
    ) -> Repository:
        """Open the index of a root's code, or of its `notes`. Create its folder, also if that has been deleted."""
        config = loader.vector_config
        selection = Selection(loader, credentials, chooser)
        code_folder = catalog.index_folder(root, config)
        source = _notes_root(root) if notes else root
        folder = catalog.notes_index(code_folder) if notes else code_folder
        with self._lock(source):
            repository = self.loaded(source, config)
            if repository is None or not folder.exists():
                catalog.create_index_folder(root, config)
                folder.mkdir(0o700, exist_ok=True)
            if repository is None:
                services = Services(selection, Consent(root, code_folder), notes)  # Consent covers the notes too.
                threading.Thread(target=services.model, daemon=True).start()  # It loads while the source is scanned.
                repository = Repository(source, folder, self.workers, services)
                self._repositories[source, config] = repository
            repository.note_use(selection)
            return repository

    def clear(self, root: str, config: VectorConfig) -> None:
        """Delete the root's index for this configuration. The root stays explicit while it has another."""
        with self._lock(root):
            self.close_notes(root, config)
            if repository := self._repositories.pop((root, config), None):
                repository.close()
            catalog.remove_index_folder(catalog.index_folder(root, config))
            if not any(catalog.indexes(root)):
                catalog.unmark(root)

    def close_notes(self, root: str, config: VectorConfig) -> None:
        """Close the index of a root's notes, so that its next use verifies it and mends what is damaged."""
        source = _notes_root(root)
        with self._lock(source):
            if repository := self._repositories.pop((source, config), None):
                repository.close()

    def close(self) -> None:
        """Close every repository. What is not committed is lost, as it is when the host is killed."""
        while self._repositories:
            _, repository = self._repositories.popitem()
            repository.close()

    def tick(self, has_other_work: bool = False) -> None:
        """Move background work on, and free what is unused. Call it about once a second.

        With `has_other_work`, something else needs the workers.
        """
        for key, repository in list(self._repositories.items()):
            repository.tick()
            if _is_unused(repository):
                self._unload(key)
        self.orphans.tick()
        release_large_maps()
        released_models = [loader.release_if_idle() for loader in list(self._local_loaders.values())]
        if release_idle_graphs() or any(released_models):
            release_memory()
        if not (self.busy or has_other_work):
            self.workers.retire(keep=1 if self._repositories else 0)

    def _unload(self, key: tuple[str, VectorConfig]) -> None:
        with self._lock(key[0]):
            if key in self._repositories and _is_unused(self._repositories[key]):
                self._repositories.pop(key).close()  # A call that still holds its snapshot can finish.
        release_memory()

    def _lock(self, root: str) -> threading.Lock:
        return self._locks.setdefault(root, threading.Lock())


def _notes_root(root: str) -> str:
    return f"{root}/{NOTES_FOLDER}"


def _is_unused(repository: Repository) -> bool:
    is_idle = time.monotonic() - repository.last_used > UNLOAD_SECONDS
    return (is_idle or not os.path.isdir(repository.root)) and not repository.busy
