"""What one index's background work may use: the model and the credentials of a session that has called on it."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from satori.models.runtime import Access, Runtime, destinations
from satori.models.served import ServedSupply
from satori.models.service import Trouble
from satori.models.static import Embedder
from satori.models.supply import Model, ModelSupply, Supply
from satori.source.identity import repository_key
from satori.store.disk import write_atomically
from satori.store.manifest import FORMAT

CONSENT = "consent.json"
NO_STORE = "none"

Chooser = Callable[[Runtime, Access], bool]  # Says whether a session's settings, as they are now, still choose these.


class _Consent(msgspec.Struct):
    format: int
    destinations: list[str]
    repository: str = ""  # Its `repository_key`. Another clone at the same path has no consent.


class Provision:
    def __init__(
        self, root: str, folder: Path, supply: Supply, access: Access, chooser: Chooser, for_notes: bool = False
    ) -> None:
        """`root` and `folder` are those of the code's index, whose consent covers the notes."""
        self.runtime = replace(supply.runtime, store=NO_STORE, address="") if for_notes else supply.runtime
        self.supply, self.access, self._chooser = supply, access, chooser
        self.trouble = Trouble()  # With embedding this index's chunks. Queries have their own.
        self._root, self._file = root, folder / CONSENT

    @property
    def may_send(self) -> bool:
        """The runtime is local; or the user has agreed to what it sends, and has not left it since."""
        return not self.unconfirmed(destinations(self.runtime, self.access)) and not self.is_left

    @property
    def is_remote(self) -> bool:
        return bool(destinations(self.runtime, self.access))

    @property
    def is_left(self) -> bool:
        """The runtime is remote, and the user's settings no longer choose it."""
        return self.is_remote and not self._chooser(self.supply.runtime, self.access)

    @property
    def is_served(self) -> bool:
        """Its vectors come from a provider: in the background, and never while a sync waits."""
        return isinstance(self.supply, ServedSupply)

    def model(self) -> Model | None:
        return self.supply.get() if self.may_send and not self.trouble.lasts else None

    def static_model(self) -> Embedder | None:
        return self.supply.get() if isinstance(self.supply, ModelSupply) and self.may_send else None

    def has_static_model(self) -> bool:
        """Without loading it."""
        return isinstance(self.supply, ModelSupply) and self.may_send and self.supply.on_disk()

    def retry(self) -> None:
        self.trouble.forget()
        if isinstance(self.supply, ServedSupply):
            self.supply.retry()

    def adopt(self, supply: Supply, access: Access, chooser: Chooser) -> None:
        if supply is not self.supply:
            self.trouble.forget()
        self.supply, self.access, self._chooser = supply, access, chooser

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
