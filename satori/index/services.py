"""The model and the vector store that an index's background work may use, and the user's consent to remote ones."""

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

# Says whether a session's settings, as they are now, still choose this configuration and these credentials.
Chooser = Callable[[VectorConfig, Credentials], bool]


class Selection(msgspec.Struct, frozen=True):
    """The model and the credentials that one session has chosen."""

    loader: ModelLoader
    credentials: Credentials
    still_chooses: Chooser


class _ConsentRecord(msgspec.Struct):
    format: int
    destinations: list[str]
    repository: str = ""  # Its `repository_key`. Another clone at the same path has no consent.


class Consent:
    """The destinations to which the user has agreed to send one repository.

    The file is read each time, so that consent ends when the index is cleared, whichever host does that.
    """

    def __init__(self, root: str, index_folder: Path) -> None:
        self._root = root
        self._file = index_folder / CONSENT

    def missing(self, wanted: list[str]) -> list[str]:
        given = self._read() if wanted else []
        return [destination for destination in wanted if destination not in given]

    def give(self, wanted: list[str]) -> None:
        if new := self.missing(wanted):
            self._write(self._read() + new)

    def _write(self, given: list[str]) -> None:
        write_atomically(self._file, msgspec.json.encode(_ConsentRecord(FORMAT, given, repository_key(self._root))))

    def _read(self) -> list[str]:
        with suppress(OSError, ValueError):
            record = msgspec.json.decode(self._file.read_bytes(), type=_ConsentRecord)
            if not record.repository:  # The last release named none, so it is for the one that is there now.
                self._write(record.destinations)
            if record.repository in ("", repository_key(self._root)):
                return record.destinations
        return []


class Services:
    """Follows the selection of the last session that called on one index."""

    def __init__(self, selection: Selection, consent: Consent, for_notes: bool = False) -> None:
        config = selection.loader.vector_config
        self.vector_config = replace(config, store=NO_STORE, address="") if for_notes else config
        self.consent = consent
        self.breaker = CircuitBreaker()  # This is about embedding the index's chunks. Queries have their own.
        self._selection = selection

    @property
    def loader(self) -> ModelLoader:
        return self._selection.loader

    @property
    def credentials(self) -> Credentials:
        return self._selection.credentials

    @property
    def may_send(self) -> bool:
        """Say whether everything is local, or else the user has agreed to what is sent and has not left it since."""
        return not self.consent.missing(destinations(self.vector_config, self.credentials)) and not self.is_left

    @property
    def is_remote(self) -> bool:
        return bool(destinations(self.vector_config, self.credentials))

    @property
    def is_left(self) -> bool:
        """Say whether the provider or store is remote, and the user's settings no longer choose it."""
        chosen = self._selection
        return self.is_remote and not chosen.still_chooses(chosen.loader.vector_config, chosen.credentials)

    @property
    def is_served(self) -> bool:
        """Say whether vectors come from a provider. Those are made in the background, never while a sync waits."""
        return isinstance(self.loader, ServedModelLoader)

    def model(self) -> Model | None:
        return self.loader.get() if self.may_send and not self.breaker.is_open else None

    def fetch_model(self) -> bool:
        """Start a download or a connection that is due, and return whether one is under way."""
        self.model()
        return self.loader.fetching

    def static_model(self) -> Embedder | None:
        loader = self.loader
        return loader.get() if isinstance(loader, LocalModelLoader) and self.may_send else None

    def has_static_model(self) -> bool:
        """Say whether `static_model` is likely to give one, without loading it."""
        loader = self.loader
        return isinstance(loader, LocalModelLoader) and self.may_send and loader.on_disk()

    def retry(self) -> None:
        self.breaker.reset()
        if isinstance(loader := self.loader, ServedModelLoader):
            loader.retry()

    def adopt(self, selection: Selection) -> None:
        if selection.loader is not self.loader:
            self.breaker.reset()
        self._selection = selection
