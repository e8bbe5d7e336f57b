"""Proxies and certificates, for downloads, Ollama and Voyage alike. Every server is a real one, on loopback."""

import os
import socket
from types import SimpleNamespace

import pytest
from mock_ollama import MockOllama
from mock_voyage import KEY, MockVoyage
from proxies import ELSEWHERE, Proxy, self_signed, serving

from satori.install.models import fetch_models
from satori.models.download import fetch
from satori.models.files import ModelError
from satori.models.ollama import Ollama
from satori.models.service import Transient
from satori.models.variables import Variables
from satori.models.vector_config import Credentials, VectorConfig
from satori.models.voyage import Voyage


@pytest.fixture(params=["hub", "ollama", "voyage"])
def service(request, tmp_path):
    """`use(url, variables)` returns what went wrong. `secure()` turns TLS on, and returns the variable to trust it."""
    if request.param == "hub":
        server = request.getfixturevalue("hub")
        yield _service(server, _download, tmp_path)
    else:
        with serving(MockOllama() if request.param == "ollama" else MockVoyage()) as server:
            yield _service(server, _ask_ollama if request.param == "ollama" else _ask_voyage, tmp_path)


def _service(server, use, folder):
    def secure():
        context, certificate = self_signed(folder)
        accept = server.get_request

        def accept_with_tls():
            connection, address = accept()
            service.handshakes += 1
            return context.wrap_socket(connection, server_side=True), address

        server.get_request = accept_with_tls
        return {"SSL_CERT_FILE": certificate}

    port = server.server_port
    service = SimpleNamespace(port=port, url=f"https://{ELSEWHERE}:{port}", use=use, secure=secure, handshakes=0)
    return service


def _download(url, variables):
    """As the host does in the background, where the hub's client would retry."""
    return fetch("test/tiny", variables | {"HF_ENDPOINT": url, "HF_HUB_OFFLINE": "0"})


def _ask_ollama(url, variables):
    return _ask(Ollama(VectorConfig("ollama", "tiny"), Credentials(url, network=tuple(variables.items()))))


def _ask_voyage(url, variables):
    return _ask(
        Voyage(VectorConfig("voyage", "voyage-4"), Credentials(f"{url}/v1", KEY, network=tuple(variables.items())))
    )


def _ask(provider):
    try:
        assert provider.embed(provider.identify(), ["car"], True).any()
    except Transient as error:
        return f"transient: {error}"
    except ModelError as error:
        return str(error)
    return ""


def test_it_is_reached_through_a_socks_proxy(service):
    trust = service.secure()
    with serving(Proxy("socks5", service.port, password=b"hunter2")) as proxy:
        assert service.use(service.url, trust | {"ALL_PROXY": f"socks5://me:hunter2@{proxy.address}"}) == ""
        assert proxy.connections == service.handshakes > 0


def test_an_untrusted_certificate_is_named_and_not_retried(service):
    service.secure()
    said = service.use(service.url, {})
    assert said.startswith(f"the certificate of {ELSEWHERE}:{service.port} is not trusted (self")
    assert "SSL_CERT_FILE" in said and service.handshakes == 1


def test_a_proxy_that_refuses_is_named_and_not_retried(service):
    with serving(Proxy("socks5", service.port, password=b"right")) as proxy:
        said = service.use(service.url, {"ALL_PROXY": f"socks5://me:hunter2@{proxy.address}"})
    assert said.startswith("the proxy in ALL_PROXY wants a valid user and password") and "hunter2" not in said
    assert proxy.connections == 1


def test_what_is_meant_for_this_machine_never_goes_through_a_proxy(service):
    with serving(Proxy("http", service.port)) as proxy:
        variables = dict.fromkeys(("http_proxy", "ALL_PROXY"), proxy.address)
        assert service.use(f"http://127.0.0.1:{service.port}", variables) == ""
    assert proxy.connections == 0


only_ollama = pytest.mark.parametrize("service", ["ollama"], indirect=True)


@only_ollama
@pytest.mark.parametrize(
    ("scheme", "protocol", "refusal", "said"),
    [
        ("http://", "http", 0, ""),
        ("", "http", 0, ""),
        ("socks5h://", "socks5", 0, ""),
        ("socks://", "socks5", 0, ""),
        ("socks4://", "socks5", 0, "the proxy in https_proxy is not an http://, https:// or socks5:// address"),
        ("socks5://", "http", 0, "the proxy in https_proxy does not speak SOCKS5"),
        ("http://", "socks5", 0, "the proxy in https_proxy does not answer as an HTTP proxy"),
        ("https://", "http", 0, "the proxy does not speak TLS"),
        ("http://", "http", 407, "the proxy in https_proxy wants a valid user and password"),
        ("http://", "http", 403, "the proxy in https_proxy refuses to connect"),
        ("socks5://", "socks5", 2, "the proxy in https_proxy refuses to connect"),
        ("http://", "http", 502, "transient: Ollama"),
        ("socks5://", "socks5", 5, "transient: Ollama"),
    ],
)
def test_each_kind_of_proxy_works_or_says_why_not(service, scheme, protocol, refusal, said):
    trust = service.secure()
    with serving(Proxy(protocol, service.port, refusal)) as proxy:
        found = service.use(service.url, trust | {"https_proxy": scheme + proxy.address})
    assert found.startswith(said) if said else (found == "" and proxy.connections)


@only_ollama
def test_other_bad_settings_are_named(service, tmp_path):
    assert "does not speak TLS" in service.use(service.url, {})
    assert service.use(service.url, {"SSL_CERT_FILE": str(tmp_path / "absent")}).startswith("SSL_CERT_FILE names no")
    with serving(Proxy("http", service.port, 407)) as proxy:
        plain = service.url.replace("https:", "http:")
        assert "wants a valid user" in service.use(plain, {"http_proxy": proxy.address})
        assert service.use(plain, {"http_proxy": proxy.address, "NO_PROXY": ELSEWHERE}) == ""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        said = service.use(service.url, {"HTTPS_PROXY": f"127.0.0.1:{closed.getsockname()[1]}"})
    assert said.startswith("the proxy in HTTPS_PROXY cannot be reached")


def _install(hub, **variables):
    return "".join(fetch_models(Variables(hub.env | variables, {}), print))


def _log_in(token):
    folder = os.path.expanduser("~/.cache/huggingface")
    os.makedirs(folder)
    with open(f"{folder}/token", "w") as file:
        file.write(token)


@pytest.mark.parametrize("kept_in", ["variable", "file"])
@pytest.mark.parametrize("is_private", [False, True])
def test_a_token_is_sent_only_for_a_model_that_needs_it(hub, kept_in, is_private):
    hub.is_private = is_private
    token = hub.VALID_TOKEN if is_private else "stale"
    if kept_in == "file":
        _log_in(token)
    assert _install(hub, **{"HF_TOKEN": token} if kept_in == "variable" else {}) == ""
    assert hub.tokens == ({None, f"Bearer {token}"} if is_private else {None})


def test_a_private_model_names_the_token_and_never_sends_it_in_the_clear(hub):
    hub.is_private = True
    said = _install(hub, HF_TOKEN=hub.VALID_TOKEN, HF_ENDPOINT=f"http://{ELSEWHERE}:{hub.server_port}")
    assert "in the clear" in said and hub.tokens == {None}
    assert "401; a private or gated model needs a valid HF_TOKEN" in _install(hub, HF_TOKEN="stale")
