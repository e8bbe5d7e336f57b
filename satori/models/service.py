"""Exchanges JSON with a provider over HTTP, and sorts its failures by what the caller can do about them."""

import functools
import json
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import urlsplit

import msgspec

from satori import __version__
from satori.core.backoff import Backoff
from satori.models.files import ModelError
from satori.models.vector_config import Credentials

if TYPE_CHECKING:
    import httpx2

T = TypeVar("T")

_CONNECT_SECONDS = 5
_MAX_DETAIL_CHARS = 200
MAX_WAIT_SECONDS = 60


class Refused(ModelError):
    """Repeating the request would not help."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class InputTooLarge(ModelError):
    """The provider cannot take so many texts, or such a long one."""


class NoVector(ModelError):
    """The model works, but has no usable vector for one of these texts."""


class Transient(ModelError):
    """The request may succeed if it is repeated, after at least `wait` seconds."""

    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait


class RateLimited(Transient):
    """The account has used up its allowance for now."""


class Service:
    """A provider's HTTP API. `remedy` tells the user what to do when it cannot be reached."""

    def __init__(self, name: str, credentials: Credentials, remedy: str) -> None:
        self.name = f"{name} at {urlsplit(credentials.url).netloc}"
        self._credentials = credentials
        self._remedy = remedy

    def ask(self, path: str, body: object, reply: type[T], seconds: float) -> T:
        """POST `body`, or GET if there is none, and decode the reply.

        The HTTP client's own messages are never passed on, since they can quote a password.
        """
        import httpx2  # Only a session with a provider pays for it.

        content = None if body is None else msgspec.json.encode(body)
        timeout = httpx2.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS))
        try:
            answer = self._client.request("POST" if content else "GET", path, content=content, timeout=timeout)
        except httpx2.TimeoutException:
            raise Transient(f"{self.name} does not answer. {self._remedy}") from None
        except httpx2.ProxyError:
            raise Transient(
                f"{self.name} is not reached through the proxy. Check that server, the proxy and *_PROXY"
            ) from None
        except httpx2.HTTPError:
            raise Transient(f"{self.name} cannot be reached. {self._remedy}") from None
        if answer.status_code != 200:
            raise self._error_of(answer)
        try:
            return msgspec.convert(json.loads(answer.content), reply)  # Unlike msgspec, json reads NaN.
        except (ValueError, RecursionError):
            raise self.garbled() from None

    def _error_of(self, answer: "httpx2.Response") -> ModelError:
        status = answer.status_code
        said = f"{self.name} answered {status}{self._detail(answer.content)}"
        if status == 429:
            asked = answer.headers.get("retry-after", "")
            wait = min(float(asked), MAX_WAIT_SECONDS) if asked.replace(".", "", 1).isdecimal() else 0
            return RateLimited(f"{said}. Wait, or raise the account's rate limit", wait)
        if status == 408 or status >= 500:
            return Transient(f"{said}. It is tried again; if this lasts, check that service's status or log")
        return Refused(said, status)

    def garbled(self) -> ModelError:
        return ModelError(f"{self.name} did not answer as its API does. Check the address")

    def _detail(self, content: bytes) -> str:
        try:
            body = msgspec.json.decode(content, type=dict[str, object])
        except ValueError:
            return ""
        text = " ".join(str(body[field]) for field in ("error_code", "detail", "error") if body.get(field))
        if self._credentials.key:
            text = text.replace(self._credentials.key, "KEY")
        text = " ".join(text.split())
        return f" ({text[:_MAX_DETAIL_CHARS].rstrip('.')})" if text else ""

    @functools.cached_property
    def _client(self) -> "httpx2.Client":
        """Make a client with the session's proxy and certificates. It follows no redirect, which could leak the key."""
        import httpx2

        from satori.models.transport import Transport

        key = self._credentials.key
        if not (key.isascii() and key.isprintable()):
            raise ModelError(f"the key for {self.name} has characters that no key has. Copy it again")
        headers = {"Content-Type": "application/json", "User-Agent": f"satori/{__version__}"}
        if key:
            headers["Authorization"] = f"Bearer {key}"
        transport = Transport(self._credentials.network)
        return httpx2.Client(base_url=self._credentials.url, headers=headers, transport=transport, trust_env=False)


class CircuitBreaker:
    """Remembers a provider's latest failure. While it is open, callers fail at once instead of waiting for it."""

    _FIRST_SECONDS = 2.0
    _LONGEST_SECONDS = 30.0

    def __init__(self) -> None:
        self.problem = ""
        self._backoff = Backoff(self._FIRST_SECONDS, self._LONGEST_SECONDS)

    def reset(self) -> None:
        self.problem = ""
        self._backoff.reset()

    def trip(self, error: ModelError) -> None:
        self.problem = str(error)
        self._backoff.fail(at_least=error.wait if isinstance(error, Transient) else self._LONGEST_SECONDS)

    @property
    def is_open(self) -> bool:
        return self._backoff.is_waiting
