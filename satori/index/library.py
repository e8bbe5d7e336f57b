"""Everything that a host's sessions share: open repositories, models and workers."""

import os
import threading
import time

from satori.core.system import release_memory
from satori.graph.graph import release_idle_graphs
from satori.index import catalog
from satori.index.orphans import Orphans
from satori.index.repository import Repository
from satori.index.services import Chooser, Services
from satori.index.workers import Workers
from satori.models.loader import LocalModelLoader, ModelLoader
from satori.models.served import PROVIDERS, ServedModelLoader
from satori.models.vector_config import Credentials, VectorConfig
from satori.source.admission import NOTES_FOLDER
from satori.store.tables import release_large_maps

UNLOAD_SECONDS = 30 * 60


class Library:
    def __init__(self) -> None:
        self.workers = Workers()
        self.orphans = Orphans()
        self._locks: dict[str, threading.Lock] = {}
        self._repositories: dict[tuple[str, VectorConfig], Repository] = {}
        self._loaders: dict[tuple[VectorConfig, Credentials | None], ModelLoader] = {}

    @property
    def busy(self) -> bool:
        indexing = any(repository.busy for repository in list(self._repositories.values()))
        return indexing or self.orphans.busy or any(loader.fetching for loader in list(self._loaders.values()))

    def loader(self, vector_config: VectorConfig, credentials: Credentials) -> ModelLoader:
        """All sessions share a model on disk. A provider is asked with each one's own key."""
        self.orphans.learn(vector_config, credentials)
        if vector_config.provider in PROVIDERS:
            known = self._loaders.get((vector_config, credentials))
            return known or self._loaders.setdefault(
                (vector_config, credentials), ServedModelLoader(vector_config, credentials)
            )
        key = vector_config, None
        loader = self._loaders.get(key) or self._loaders.setdefault(key, LocalModelLoader(vector_config))
        assert isinstance(loader, LocalModelLoader)
        loader.network_env = dict(credentials.network)
        return loader

    def loaded(self, root: str, vector_config: VectorConfig) -> Repository | None:
        return self._repositories.get((root, vector_config))

    def open(
        self, root: str, loader: ModelLoader, credentials: Credentials, chooser: Chooser, notes: bool = False
    ) -> Repository:
        """The index of its code, or of its `notes`. Creates the folder, also if that was deleted under this host."""
        vector_config = loader.vector_config
        outer = catalog.index_folder(root, vector_config)
        source, folder = (f"{root}/{NOTES_FOLDER}", catalog.notes_index(outer)) if notes else (root, outer)
        with self._lock(source):
            repository = self.loaded(source, vector_config)
            if repository is None or not folder.exists():
                catalog.create_index_folder(root, vector_config)
                folder.mkdir(0o700, exist_ok=True)
            if repository is None:
                services = Services(root, outer, loader, credentials, chooser, notes)
                threading.Thread(target=services.model, daemon=True).start()  # It loads while the source is scanned.
                repository = self._repositories[source, vector_config] = Repository(
                    source, folder, self.workers, services
                )
            repository.services.adopt(loader, credentials, chooser)
            repository.last_used = time.monotonic()
            return repository

    def clear(self, root: str, vector_config: VectorConfig) -> None:
        """Only this runtime's index goes. The root stays explicit while another runtime has one."""
        with self._lock(root):
            self.close_notes(root, vector_config)
            if repository := self._repositories.pop((root, vector_config), None):
                repository.close()
            catalog.remove_index_folder(catalog.index_folder(root, vector_config))
            if not any(catalog.indexes(root)):
                catalog.unmark(root)

    def close_notes(self, root: str, vector_config: VectorConfig) -> None:
        """Their next use verifies their index, and makes again what is damaged."""
        with self._lock(source := f"{root}/{NOTES_FOLDER}"):
            if repository := self._repositories.pop((source, vector_config), None):
                repository.close()

    def tick(self) -> None:
        """Called every second or so."""
        for key, repository in list(self._repositories.items()):
            repository.tick()
            if self._is_unused(repository):
                self._unload(key)
        self.orphans.tick()
        release_large_maps()
        if release_idle_graphs():
            release_memory()
        if not self.busy:
            self.workers.retire(keep=1 if self._repositories else 0)

    def _unload(self, key: tuple[str, VectorConfig]) -> None:
        with self._lock(key[0]):
            if (repository := self._repositories.get(key)) and self._is_unused(repository):
                self._repositories.pop(key).close()  # A call that still holds its snapshot can finish.
        del repository
        release_memory()

    @staticmethod
    def _is_unused(repository: Repository) -> bool:
        idle = time.monotonic() - repository.last_used > UNLOAD_SECONDS
        return (idle or not os.path.isdir(repository.root)) and not repository.busy

    def _lock(self, root: str) -> threading.Lock:
        return self._locks.setdefault(root, threading.Lock())
