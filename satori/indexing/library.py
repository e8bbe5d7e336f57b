"""Everything that a host's sessions share: open repositories, models and workers."""

import os
import threading
import time

from satori.indexing import catalog
from satori.indexing.repository import Repository
from satori.indexing.workers import Workers
from satori.models.runtime import Runtime
from satori.models.supply import ModelSupply

UNLOAD_SECONDS = 30 * 60


class Library:
    def __init__(self) -> None:
        self.workers = Workers()
        self._locks: dict[str, threading.Lock] = {}
        self._repositories: dict[tuple[str, Runtime], Repository] = {}
        self._supplies: dict[Runtime, ModelSupply] = {}

    @property
    def busy(self) -> bool:
        indexing = any(repository.busy for repository in list(self._repositories.values()))
        return indexing or any(supply.fetching for supply in list(self._supplies.values()))

    def supply(self, runtime: Runtime) -> ModelSupply:
        return self._supplies.get(runtime) or self._supplies.setdefault(runtime, ModelSupply(runtime))

    def loaded(self, root: str, runtime: Runtime) -> Repository | None:
        return self._repositories.get((root, runtime))

    def open(self, root: str, runtime: Runtime) -> Repository:
        """Creates its folder if it has none, also when someone has deleted that under a running host."""
        repository = self.loaded(root, runtime)
        if repository and repository.writer.generations.folder.exists():
            return repository
        with self._lock(root):
            folder = catalog.create_index_folder(root, runtime)
            if (repository := self.loaded(root, runtime)) is None:
                supply = self.supply(runtime)
                threading.Thread(target=supply.get, daemon=True).start()  # It loads while the source is scanned.
                repository = self._repositories[root, runtime] = Repository(root, folder, self.workers, supply)
            return repository

    def clear(self, root: str, runtime: Runtime) -> None:
        """Only this runtime's index goes. The root stays explicit while another runtime has one."""
        with self._lock(root):
            if repository := self._repositories.pop((root, runtime), None):
                repository.close()
            catalog.remove_index_folder(catalog.index_folder(root, runtime))
            if not any(catalog.indexes(root)):
                catalog.set_explicit(root, False)

    def tick(self) -> None:
        """Called every second or so. It is how an index gains vectors with no call, once its model is there."""
        for key, repository in list(self._repositories.items()):
            repository.keep_up()
            unused = time.monotonic() - repository.last_asked > UNLOAD_SECONDS or not os.path.isdir(repository.root)
            if unused and not repository.busy:
                self._repositories.pop(key, None)  # A call that still holds it can finish; its files close after that.
        if not self.busy:
            self.workers.retire(keep=1)

    def _lock(self, root: str) -> threading.Lock:
        return self._locks.setdefault(root, threading.Lock())
