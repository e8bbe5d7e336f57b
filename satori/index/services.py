"""What one index's background work may use: the model and the credentials of a session that has called on it."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from satori.models.loader import LocalModelLoader, Model, ModelLoader
from satori.models.served import ServedModelLoader
from satori.models.service import CircuitBreaker
from satori.models.static import Embedder
from satori.models.vector_config import Credentials, VectorConfig, destinations
from satori.source.identity import repository_key
from satori.store.disk import write_atomically
from satori.store.manifest import FORMAT

CONSENT = "consent.json"
NO_STORE = "none"

Chooser = Callable[
    [VectorConfig, Credentials], bool
]  # Says whether a session's settings, as they are now, still choose these.


class _Consent(msgspec.Struct):
    format: int
    destinations: list[str]
    repository: str = ""  # Its `repository_key`. Another clone at the same path has no consent.


class Services:
    def __init__(
        self,
        root: str,
        folder: Path,
        loader: ModelLoader,
        credentials: Credentials,
        chooser: Chooser,
        for_notes: bool = False,
    ) -> None:
        """`root` and `folder` are those of the code's index, whose consent covers the notes."""
        self.vector_config = (
            replace(loader.vector_config, store=NO_STORE, address="") if for_notes else loader.vector_config
        )
        self.loader, self.credentials, self._chooser = loader, credentials, chooser
        self.breaker = CircuitBreaker()  # With embedding this index's chunks. Queries have their own.
        self._root, self._file = root, folder / CONSENT

    @property
    def may_send(self) -> bool:
        """The runtime is local; or the user has agreed to what it sends, and has not left it since."""
        return not self.unconfirmed(destinations(self.vector_config, self.credentials)) and not self.is_left

    @property
    def is_remote(self) -> bool:
        return bool(destinations(self.vector_config, self.credentials))

    @property
    def is_left(self) -> bool:
        """The runtime is remote, and the user's settings no longer choose it."""
        return self.is_remote and not self._chooser(self.loader.vector_config, self.credentials)

    @property
    def is_served(self) -> bool:
        """Its vectors come from a provider: in the background, and never while a sync waits."""
        return isinstance(self.loader, ServedModelLoader)

    def model(self) -> Model | None:
        return self.loader.get() if self.may_send and not self.breaker.is_open else None

    def static_model(self) -> Embedder | None:
        return self.loader.get() if isinstance(self.loader, LocalModelLoader) and self.may_send else None

    def has_static_model(self) -> bool:
        """Without loading it."""
        return isinstance(self.loader, LocalModelLoader) and self.may_send and self.loader.on_disk()

    def retry(self) -> None:
        self.breaker.reset()
        if isinstance(self.loader, ServedModelLoader):
            self.loader.retry()

    def adopt(self, loader: ModelLoader, credentials: Credentials, chooser: Chooser) -> None:
        if loader is not self.loader:
            self.breaker.reset()
        self.loader, self.credentials, self._chooser = loader, credentials, chooser

    def unconfirmed(self, wanted: list[str]) -> list[str]:
        """Returns those of the destinations to which the user has not agreed."""
        confirmed = self._confirmed() if wanted else []
        return [destination for destination in wanted if destination not in confirmed]

    def confirm(self, wanted: list[str]) -> None:
        if new := self.unconfirmed(wanted):
            self._record(self._confirmed() + new)

    def _record(self, confirmed: list[str]) -> None:
        write_atomically(self._file, msgspec.json.encode(_Consent(FORMAT, confirmed, repository_key(self._root))))

    def _confirmed(self) -> list[str]:
        """Read each time, so that it goes with the index, whichever host clears that."""
        with suppress(OSError, ValueError):
            consent = msgspec.json.decode(self._file.read_bytes(), type=_Consent)
            if not consent.repository:  # The last release named none, so it is for the one that is there now.
                self._record(consent.destinations)
            if consent.repository in ("", repository_key(self._root)):
                return consent.destinations
        return []
