"""Reads a session's variables: its environment, over `config.toml` in the state root."""

import os
import re
import tomllib
from collections.abc import Mapping
from typing import Any

from satori.core.errors import Invalid
from satori.launcher.state import state_root
from satori.launcher.variables import ALIASES, MEMORY, is_unexpanded
from satori.source.config import nearest
from satori.source.encoding import decode

FORMAT = 1
ENVIRONMENT, CONFIG, DEFAULT = "environment", "config.toml", "default"  # Where a value can come from.

PROFILE = "SATORI_RUNTIME_PROFILE"
PROVIDER = "SATORI_EMBEDDING_PROVIDER"
MODEL = "SATORI_EMBEDDING_MODEL"
DIMENSION = "SATORI_EMBEDDING_OUTPUT_DIMENSION"
STORE = "SATORI_VECTOR_STORE_PROVIDER"
RERANKER = "SATORI_RERANKER_PROVIDER"

# The keys of config.toml, and the variable that each stands for. No key is a credential.
KEYS = {
    "runtime.profile": PROFILE,
    "runtime.idle_seconds": "SATORI_IDLE_SECONDS",
    "runtime.wait_seconds": "SATORI_WAIT_SECONDS",
    "embedding.provider": PROVIDER,
    "embedding.model": MODEL,
    "embedding.dimension": DIMENSION,
    "embedding.ollama_host": "OLLAMA_HOST",
    "embedding.voyage_url": "SATORI_VOYAGE_URL",
    "store.provider": STORE,
    "store.lancedb_path": "LANCEDB_PATH",
    "store.milvus_address": "MILVUS_ADDRESS",
    "reranker.provider": RERANKER,
    "reranker.lateon_model_path": "SATORI_LATEON_MODEL_PATH",
    "reranker.lateon_profile": "SATORI_LATEON_PROFILE",
    "reranker.voyage_model": "SATORI_VOYAGE_RERANK_MODEL",
    "memory.enabled": MEMORY,
}

_DEFAULTS = {
    "offline": {PROVIDER: "potion", RERANKER: "none", STORE: "lancedb"},
    "connected": {PROVIDER: "voyage", RERANKER: "voyage", STORE: "lancedb"},
}


def config_path() -> str:
    return os.path.join(state_root(), CONFIG)


class Variables(dict[str, str]):
    """The variables that are set. They include credentials, so their values do not print."""

    def __init__(self, env: Mapping[str, str], config: Mapping[str, str] | None = None) -> None:
        """Lay `env` over `config`, which is what `read_config` returns. Raise Invalid for an unknown profile."""
        given = {name: text for name, value in env.items() if (text := value.strip()) and not is_unexpanded(text)}
        self._spelled = {}
        if PROFILE in given:  # Only then do the bare names count, since many shells hold them for other programs.
            for alias in ALIASES:
                name = f"SATORI_{alias}"
                if alias in given and name not in given:
                    given[name] = given[alias]
                    self._spelled[name] = alias
        stored = dict(read_config() if config is None else config)
        # What was chosen for one profile or provider does not carry over to another.
        profile = stored.get(PROFILE, "offline").lower()
        provider = stored.get(PROVIDER, _DEFAULTS.get(profile, {}).get(PROVIDER, "")).lower()
        if given.get(PROFILE, profile).lower() != profile:
            stored = {name: value for name, value in stored.items() if name not in (PROVIDER, RERANKER)}
        super().__init__(stored | given)
        self._origins = dict.fromkeys(stored, CONFIG) | dict.fromkeys(given, ENVIRONMENT)
        profile = self.choice(PROFILE, tuple(_DEFAULTS)) or "offline"
        for name, value in {PROFILE: profile, **_DEFAULTS[profile]}.items():
            self.setdefault(name, value)
        if self[PROVIDER].lower() != provider:
            for name in (MODEL, DIMENSION):
                if self.origin(name) == CONFIG:
                    del self[name], self._origins[name]

    def __repr__(self) -> str:
        return f"Variables({sorted(self)})"

    def origin(self, name: str) -> str:
        return self._origins.get(name, DEFAULT)

    def called(self, name: str) -> str:
        """Name a variable as the user wrote it, for a message."""
        if self.origin(name) == CONFIG:
            return f"`{next(key for key, variable in KEYS.items() if variable == name)}` in {config_path()}"
        return self._spelled.get(name, name)

    def choice(self, name: str, choices: tuple[str, ...]) -> str:
        """Return a variable in lower case, or nothing if it is not set. Raise Invalid if it is none of `choices`."""
        value = self.get(name, "").lower()
        if value and value not in choices:
            listed = f"{', '.join(choices[:-1])} or {choices[-1]}"
            raise Invalid(f"{self.called(name)} is {value[:50]!r}. Set it to {listed}, or unset it.")
        return value


def read_config() -> dict[str, str]:
    return parse_config(config_bytes())


def config_bytes(path: str = "") -> bytes:
    path = path or config_path()
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise Invalid(f"{path} cannot be read: {error.strerror}. Check its permissions.") from None


def parse_config(data: bytes) -> dict[str, str]:
    path = config_path()
    text = decode(data)
    if text is None:
        raise Invalid(f"{path} is not a text file. Delete it, and run `satori install`.")
    try:
        document: dict[str, Any] = tomllib.loads(text.decode())
    except (ValueError, RecursionError) as error:
        raise Invalid(
            f"{path} is not valid TOML: {error}. Correct it, or delete it and run `satori install`."
        ) from None
    version = document.pop("format", FORMAT)
    if type(version) is not int:
        raise Invalid(f"`format` in {path} is no whole number. Set it to {FORMAT}.")
    if version > FORMAT:
        raise Invalid(f"{path} has format {version}, from a newer Satori, and is left untouched. Upgrade Satori.")
    values = {}
    for table, entries in document.items():
        pairs = {f"{table}.{k}": v for k, v in entries.items()} if isinstance(entries, dict) else {table: entries}
        for key, value in pairs.items():
            if key not in KEYS:
                hint = nearest(key, KEYS)
                if re.search("key|token|password", key, re.IGNORECASE):
                    hint = "Credentials are read only from the environment: remove it."
                raise Invalid(f"{path} has the unknown key `{key[:50]}`. {hint}")
            if type(value) not in (str, int, float) and not (type(value) is bool and KEYS[key] == MEMORY):
                raise Invalid(f"`{key}` in {path} has the wrong type. Give it a string or a number.")
            if str(value).strip():
                values[KEYS[key]] = str(value).strip()
    return values
