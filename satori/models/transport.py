"""Sends HTTP requests through a session's proxy and certificates, for providers and downloads alike.

A proxy or a certificate that will fail again raises ModelError, which no caller retries. The client's own messages are
never passed on, since they can quote a proxy's password.
"""

import re
import ssl
from collections.abc import Iterable
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import httpx2

from satori.models.files import ModelError
from satori.models.vector_config import is_in_the_clear, is_loopback

_PROXY_WANTS_PASSWORD = 407
# How the client words the answers of an HTTP proxy, then those of a SOCKS5 one.
_SERVER_AWAY = re.compile(r"^5\d\d|could not connect: (General|Network|Host|TTL|Connection refused)")
_WANTS_PASSWORD = re.compile(r"^407|^Invalid username|^Requested .* from proxy")
_REFUSAL = re.compile(r"^\d\d\d|could not connect")


class Transport(httpx2.BaseTransport):
    """Chooses the proxy for each request, since a download is redirected to other hosts."""

    def __init__(self, network: Iterable[tuple[str, str]]) -> None:
        # Where a variable is set in both cases, the lower-case one counts, as it does for curl.
        self._spelling = {name.lower(): name for name, value in sorted(network) if value}
        self._values = {name.lower(): value for name, value in sorted(network) if value}
        self._routes: dict[tuple[str, str], httpx2.HTTPTransport] = {}

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        url = request.url
        server = url.netloc.decode()
        if "Authorization" in request.headers and is_in_the_clear(str(url)):
            raise ModelError(f"{server} would be sent a key or token in the clear. Give its address with https://")
        variable = self._proxy_variable(url)
        steps: list[str] = []
        request.extensions = {**request.extensions, "trace": lambda step, _: steps.append(step)}
        try:
            response = self._route(url.scheme, variable).handle_request(request)
        except httpx2.TransportError as error:
            is_proxys_tls = variable and "connection.start_tls.failed" in steps
            if problem := _tls_problem(error, "the proxy" if is_proxys_tls else server):
                raise ModelError(problem) from None
            if not (variable and _failed_at_the_proxy(url, steps)):
                raise
            if problem := _proxy_problem(error, url, steps):
                raise self._bad_proxy(variable, problem) from None
            raise httpx2.ProxyError("The proxy did not reach the server.") from None
        if variable and response.status_code == _PROXY_WANTS_PASSWORD:
            response.close()
            raise self._bad_proxy(variable, "wants a valid user and password")
        return response

    def close(self) -> None:
        while self._routes:
            self._routes.popitem()[1].close()

    def _proxy_variable(self, url: httpx2.URL) -> str:
        """Name the variable that has the proxy for `url`, if any. A request to this machine never has a proxy."""
        exempt = {"no": self._values.get("no_proxy", "")}
        if is_loopback(str(url)) or proxy_bypass_environment(url.netloc.decode(), exempt):
            return ""
        return next((name for name in (f"{url.scheme}_proxy", "all_proxy") if name in self._values), "")

    def _route(self, scheme: str, variable: str) -> httpx2.HTTPTransport:
        if (scheme, variable) not in self._routes:
            # Loading the certificates takes time, which plain HTTP need not spend.
            trusted = self._trusted() if scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            proxy = self._proxy(variable) if variable else None
            self._routes[scheme, variable] = httpx2.HTTPTransport(trusted, trust_env=False, proxy=proxy)
        return self._routes[scheme, variable]

    def _proxy(self, variable: str) -> httpx2.Proxy:
        address = self._values[variable]
        if "://" not in address:
            address = f"http://{address}"
        address = address.replace("socks://", "socks5://", 1)  # GNOME's settings write a SOCKS5 proxy so.
        try:
            return httpx2.Proxy(address, ssl_context=self._trusted() if address.startswith("https:") else None)
        except (ValueError, httpx2.InvalidURL):
            raise self._bad_proxy(variable, "is not an http://, https:// or socks5:// address") from None

    def _trusted(self) -> ssl.SSLContext:
        file, folder = self._values.get("ssl_cert_file"), self._values.get("ssl_cert_dir")
        if not (file or folder):
            return httpx2.create_ssl_context(trust_env=False)
        try:
            return ssl.create_default_context(cafile=file, capath=folder)
        except OSError:
            raise ModelError("SSL_CERT_FILE names no readable file of PEM certificates. Correct or unset it") from None

    def _bad_proxy(self, variable: str, problem: str) -> ModelError:
        name = self._spelling[variable]
        return ModelError(f"the proxy in {name} {problem}. Check the proxy, and correct or unset {name}")


def _tls_problem(error: BaseException | None, server: str) -> str:
    while error and not isinstance(error, ssl.SSLError):
        error = error.__cause__ or error.__context__
    if isinstance(error, ssl.SSLCertVerificationError):
        return (
            f"the certificate of {server} is not trusted ({error.verify_message.rstrip('.')}). If it is your own or "
            "your network's, set SSL_CERT_FILE to a file that has its authority's certificate"
        )
    if isinstance(error, ssl.SSLError) and error.reason in ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE"):
        return f"{server} does not speak TLS. Check the scheme and the port in its address"
    return ""


def _failed_at_the_proxy(url: httpx2.URL, steps: list[str]) -> bool:
    """Say whether the request failed before the proxy had led it to the server. `steps` are the client's trace."""
    if any(step.endswith(("connect_tcp.failed", "setup_socks5_connection.failed")) for step in steps):
        return True
    opened_a_tunnel = url.scheme == "https" and "connection.connect_tcp.complete" in steps
    return opened_a_tunnel and "proxy.start_tls.started" not in steps


def _proxy_problem(error: Exception, url: httpx2.URL, steps: list[str]) -> str:
    """Say what is wrong with the proxy, or nothing if the server beyond it may be at fault."""
    said = str(error)
    if steps[-1].endswith("connect_tcp.failed"):
        return "cannot be reached"
    if isinstance(error, httpx2.TimeoutException) or _SERVER_AWAY.search(said):
        return ""
    if _WANTS_PASSWORD.search(said):
        return "wants a valid user and password"
    if _REFUSAL.search(said):
        return f"refuses to connect to {url.host}"
    return "does not speak SOCKS5" if steps[0].startswith("socks.") else "does not answer as an HTTP proxy"
