"""Loads an embedding model from disk or from the hub, without ever making a search wait for the network."""

import logging
import os
import threading
from collections.abc import Mapping

from satori.models.download import Download
from satori.models.files import MODEL_FILES, ModelError, Stamp, WrongDigest, model_folder, stamp_of, verify
from satori.models.served import ServedModel, ServedModelLoader
from satori.models.static import Embedder
from satori.models.vector_config import VectorConfig

log = logging.getLogger(__name__)


class LocalModelLoader:
    """Loads a model that runs in this process, and loads it again when its files change."""

    def __init__(self, vector_config: VectorConfig) -> None:
        self.vector_config = vector_config
        self.network_env: Mapping[str, str] = {}  # The hub, proxy and token of the latest session.
        self._folder = model_folder(vector_config.model)
        self._from_hub = not os.path.isabs(vector_config.model)
        self._lock = threading.Lock()
        self._stamps: list[Stamp] = []
        self._embedder: Embedder | None = None
        self._problem = ""
        self._download_helps = False
        self._download = Download(vector_config.model)

    @property
    def fetching(self) -> bool:
        return self._download.running

    def on_disk(self) -> bool:
        return self.vector_config.provider != "none" and all(stamp_of(self._folder, name) for name in MODEL_FILES)

    def get(self) -> Embedder | None:
        """Return the model if it is on disk and sound. Otherwise start a download, when one is due."""
        if self.vector_config.provider == "none":
            return None
        with self._lock:
            stamps = [stamp_of(self._folder, name) for name in MODEL_FILES]
            if stamps != self._stamps:
                self._stamps = stamps
                self._load()
            if self._download_helps:
                self._download.start_if_due(self.network_env)
            return self._embedder

    def release_if_idle(self) -> bool:
        embedder = self._embedder
        return embedder is not None and embedder.release_if_idle()

    def problem(self) -> str:
        """Say why `get` gives no model, and the remedy."""
        if self._download_helps or self.fetching:
            return self._download.explain(self._problem, self._stamps, self.network_env)
        return f"{self.vector_config.model} cannot be used: {self._problem}. Check SATORI_EMBEDDING_MODEL"

    def _load(self) -> None:
        self._embedder = None
        self._download_helps = self._from_hub and not all(self._stamps)
        if not all(self._stamps):
            self._problem = f"it has no {MODEL_FILES[self._stamps.index(None)]}"
            return
        try:
            verify(self.vector_config.model, self._folder)
            self._embedder = Embedder(self._folder, self.vector_config.dimension)
        except BaseException as error:  # A panic in Rust is no Exception.
            self._problem = str(error) if isinstance(error, ModelError) else "its files are not a Model2Vec model"
            self._download_helps = self._from_hub and isinstance(error, WrongDigest)
            log.warning("model not loaded: %s", self._problem)


Model = Embedder | ServedModel
ModelLoader = LocalModelLoader | ServedModelLoader
