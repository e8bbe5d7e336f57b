"""Works out which embedding model and vector store a session uses, and how it reaches them."""

import ipaddress
import os
import re
from contextlib import suppress
from urllib.parse import urlsplit

from msgspec import Struct

from satori import profiles
from satori.core.errors import Invalid
from satori.launcher.state import state_root
from satori.launcher.variables import is_network_variable
from satori.models.variables import CONFIG, DIMENSION, MODEL, PROVIDER, STORE, Variables

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_SERVED_NAME = re.compile(r"\w[\w.:/@+-]{0,199}")
_OLLAMA_PORT = 11434
_MILVUS_PORT = 19530


class VectorConfig(Struct, frozen=True):
    """An embedding model and a vector store. Replies and stored labels call this `runtime`.

    Each has its own index of a repository, so vectors of two models never meet.
    """

    provider: str
    model: str = ""  # A provider's name for it; for `potion`, a hub name or an absolute folder.
    dimension: int = 0  # 0 is the model's own.
    store: str = "lancedb"
    address: str = ""  # The store's URL or absolute path. Empty for LanceDB within the index's own folder.


class Credentials(Struct, frozen=True):
    """What a session has for reaching services. It is never stored, and does not print."""

    url: str = ""  # The provider's.
    key: str = ""
    milvus_token: str = ""
    network: tuple[tuple[str, str], ...] = ()  # Its hub, proxy and certificate variables.

    def __repr__(self) -> str:
        return "Credentials(...)"


def vector_config_from(variables: Variables, cwd: str) -> VectorConfig:
    provider = variables.choice(PROVIDER, ("potion", "ollama", "voyage", "none"))
    store = variables.choice(STORE, ("lancedb", "milvus"))
    if provider == "none":
        return VectorConfig(provider)
    dimension = variables.get(DIMENSION, "")
    if dimension and not re.fullmatch(r"[1-9][0-9]{0,4}", dimension):
        name = variables.called(DIMENSION)
        raise Invalid(f"{name} is {dimension[:50]!r}. Set it to a positive whole number, or unset it.")
    address = _milvus_address(variables, cwd) if store == "milvus" else _lancedb_path(variables, cwd)
    return VectorConfig(provider, _model(variables, provider, cwd), int(dimension or 0), store, address)


def credentials_from(variables: Variables, provider: str) -> Credentials:
    url = key = ""
    if provider == "ollama":
        url = _url(variables, "OLLAMA_HOST", "127.0.0.1", _OLLAMA_PORT)
        url = url.replace("//0.0.0.0", "//127.0.0.1").replace("//[::]", "//[::1]")  # It is also what Ollama binds to.
    elif provider == "voyage":
        key = variables.get("VOYAGEAI_API_KEY") or variables.get("VOYAGE_API_KEY", "")
        usual = "https://ai.mongodb.com/v1" if key.startswith("al-") else "https://api.voyageai.com/v1"
        url = _url(variables, "SATORI_VOYAGE_URL", usual, 0)
        if is_in_the_clear(url):
            name = variables.called("SATORI_VOYAGE_URL")
            raise Invalid(f"{name} would send the key and source to another machine in the clear. Use https.")
    token = variables.get("MILVUS_TOKEN", "")
    uses_token = token and variables.get(STORE, "").lower() == "milvus"
    if uses_token and (problem := exposed_token(_milvus_address(variables, "/"))):
        raise Invalid(problem)
    return Credentials(url, key, token, network_from(variables))


def network_from(variables: Variables) -> tuple[tuple[str, str], ...]:
    return tuple(sorted((name, value) for name, value in variables.items() if is_network_variable(name)))


def exposed_token(address: str) -> str:
    """Say why Milvus at this address must not be sent a token, and the remedy. Return nothing if it may be."""
    if not is_in_the_clear(address):
        return ""
    return (
        f"MILVUS_TOKEN would go to {address} in the clear, so it is not sent. Set MILVUS_ADDRESS to the server's "
        "https:// address or to a tunnel on 127.0.0.1, or unset MILVUS_TOKEN if the server needs none."
    )


def destinations(vector_config: VectorConfig, credentials: Credentials) -> list[str]:
    """List where indexing sends source or its vectors. Each such place needs the user's consent."""
    found = []
    if vector_config.provider == "voyage" or (vector_config.provider == "ollama" and not is_loopback(credentials.url)):
        found.append(f"{vector_config.provider.title()} at {urlsplit(credentials.url).netloc}")
    if vector_config.store == "milvus":
        found.append(f"Milvus at {vector_config.address}")
    return found


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def is_in_the_clear(url: str) -> bool:
    """Say whether a request to `url` leaves this machine without TLS."""
    return url.startswith("http:") and not is_loopback(url)


def path_in(variables: Variables, name: str, cwd: str) -> str:
    """Resolve a variable's path. One in config.toml starts at that file, not in the session's repository."""
    start = state_root() if variables.origin(name) == CONFIG else cwd
    return os.path.realpath(os.path.join(start, os.path.expanduser(variables[name])))


def _model(variables: Variables, provider: str, cwd: str) -> str:
    known = profiles.load("models")
    model: str = variables.get(MODEL) or known["default" if provider == "potion" else provider]
    if provider != "potion":
        if not _SERVED_NAME.fullmatch(model):
            name = variables.called(MODEL)
            raise Invalid(f"{name} is no name of a model of {provider.title()}. Set it to one, or unset it.")
        return model.removesuffix(":latest")
    # The default is never looked for in the working directory, where a repository could plant a model of that name.
    if model in known["pins"]:
        return model
    folder = path_in(variables, MODEL, cwd)
    return model if _HUB_NAME.fullmatch(model) and not os.path.isdir(folder) else folder


def _lancedb_path(variables: Variables, cwd: str) -> str:
    if "://" in variables.get("LANCEDB_PATH", ""):
        raise Invalid(f"{variables.called('LANCEDB_PATH')} is a URL. Set it to a local folder, or unset it.")
    return path_in(variables, "LANCEDB_PATH", cwd) if "LANCEDB_PATH" in variables else ""


def _milvus_address(variables: Variables, cwd: str) -> str:
    if not (address := variables.get("MILVUS_ADDRESS")):
        raise Invalid("The vector store is Milvus, but MILVUS_ADDRESS is not set. Set it to the server's URL.")
    if address.endswith(".db") and "://" not in address:
        return path_in(variables, "MILVUS_ADDRESS", cwd)
    return _url(variables, "MILVUS_ADDRESS", "", _MILVUS_PORT)


def _url(variables: Variables, name: str, default: str, port: int) -> str:
    """Normalise a variable's address, giving a bare host `port`. A bad value may hold a password, so is not quoted."""
    value = variables.get(name, default)
    with suppress(ValueError):
        parts = urlsplit(value if "://" in value else f"http://{value}")
        host = f"[{parts.hostname}]" if ":" in (parts.hostname or "") else parts.hostname or "127.0.0.1"
        number = parts.port or ("://" not in value and port)
        if parts.scheme in ("http", "https") and re.fullmatch(r"[\w.:/\[\]~%+-]+", value, re.ASCII):
            server = f"{host}:{number}" if number else host
            return f"{parts.scheme}://{server}{parts.path.rstrip('/')}"
    raise Invalid(
        f"{variables.called(name)} is not a plain address. Write it as HOST:PORT or https://HOST/PATH, with no user, "
        "password or query: a key or token has a variable of its own."
    )
