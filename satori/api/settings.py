"""What a session's environment and `config.toml` choose. A change of that file makes new settings."""

import functools

from satori.core.errors import Invalid
from satori.launcher.variables import MEMORY, OFF, ON
from satori.models.variables import Variables, config_bytes, config_path, parse_config
from satori.models.vector_config import Credentials, VectorConfig, credentials_from, destinations, vector_config_from
from satori.search.rerank.settings import RerankSettings, settings_from

DEFAULT_IDLE_SECONDS = 600


class Settings:
    """Each value is worked out on first use, so a bad one raises Invalid in a call, where the user can see it."""

    def __init__(self, env: dict[str, str], cwd: str) -> None:
        self._env = env
        self._cwd = cwd
        self._path = config_path()

    def current(self) -> "Settings":
        """Returns these settings if `config.toml` is as they found it, and else new ones."""
        try:
            is_unchanged = self._config == config_bytes(self._path)
        except Invalid:
            is_unchanged = False
        return self if is_unchanged else Settings(self._env, self._cwd)

    @functools.cached_property
    def _config(self) -> bytes:
        return config_bytes(self._path)

    @functools.cached_property
    def variables(self) -> Variables:
        return Variables(self._env, parse_config(self._config))

    @functools.cached_property
    def vector_config(self) -> VectorConfig:
        self.idle_seconds()
        self.wait_seconds()
        self.variables.choice(MEMORY, ON + OFF)
        return vector_config_from(self.variables, self._cwd)

    @functools.cached_property
    def credentials(self) -> Credentials:
        return credentials_from(self.variables, self.vector_config.provider)

    @functools.cached_property
    def reranking(self) -> RerankSettings | None:
        return settings_from(self.variables, self._cwd)

    @functools.cached_property
    def destinations(self) -> list[str]:
        """The remote services that indexing sends to."""
        return destinations(self.vector_config, self.credentials)

    @functools.cached_property
    def rerank_destinations(self) -> list[str]:
        """The remote services that reranking sends to."""
        credentials = self.reranking.voyage if self.reranking else None
        return destinations(VectorConfig("voyage"), credentials) if credentials else []

    @functools.cached_property
    def has_memory(self) -> bool:
        return self.variables.choice(MEMORY, ON + OFF) in ON

    def still_choose(self, vector_config: VectorConfig, credentials: Credentials) -> bool:
        """Say whether `config.toml` as it is now still chooses these. An index asks that before it sends anything."""
        settings = self.current()
        try:
            return (settings.vector_config, settings.credentials) == (vector_config, credentials)
        except Invalid:
            return False

    def idle_seconds(self) -> float:
        seconds = self._seconds("SATORI_IDLE_SECONDS")
        return DEFAULT_IDLE_SECONDS if seconds is None else seconds

    def wait_seconds(self) -> float | None:
        """Return how long an agent's call waits for an index, if the user has chosen that."""
        return self._seconds("SATORI_WAIT_SECONDS")

    def _seconds(self, name: str) -> float | None:
        value = self.variables.get(name)
        if value is None:
            return None
        if not value.replace(".", "", 1).isdecimal():
            raise Invalid(
                f"{self.variables.called(name)} is {value[:50]!r}. Set it to a number of seconds, or unset it."
            )
        return float(value)
