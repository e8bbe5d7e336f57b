"""Gives servers on loopback ports a proxy and a self-signed certificate."""

import datetime
import ipaddress
import select
import socket
import socketserver
import ssl
import threading
from contextlib import contextmanager, suppress

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

# Satori takes this for another machine, yet a connection to it can only reach a test's own server on this one.
ELSEWHERE = "0.0.0.0"


def self_signed(folder):
    """Return a server's TLS context, and the file that makes a client trust it."""
    key = ec.generate_private_key(ec.SECP256R1())
    now = datetime.datetime.now(datetime.UTC)
    name = x509.Name.from_rfc4514_string("CN=test")
    day = datetime.timedelta(days=1)
    addresses = [x509.IPAddress(ipaddress.ip_address(each)) for each in ("127.0.0.1", ELSEWHERE)]
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(x509.SubjectAlternativeName(addresses), False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    (folder / "certificate.pem").write_bytes(certificate.public_bytes(pem))
    (folder / "key.pem").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "certificate.pem", folder / "key.pem")
    return context, str(folder / "certificate.pem")


class Proxy(socketserver.ThreadingTCPServer):
    """Speaks SOCKS5 or HTTP CONNECT, and leads only to the loopback port `to`, whatever it is asked for.

    `refusal` is the SOCKS5 reply code or the HTTP status to answer with instead.
    """

    daemon_threads = True

    def __init__(self, protocol, to, refusal=0, password=b""):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.protocol = protocol
        self.to = to
        self.refusal = refusal
        self.password = password
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.connections = 0


@contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()


class _Handler(socketserver.BaseRequestHandler):
    def handle(self):
        self.server.connections += 1
        with suppress(OSError):
            if self._socks5() if self.server.protocol == "socks5" else self._connect():
                self._relay()

    def _socks5(self):
        client = self.request
        proxy = self.server
        if not client.recv(4096).startswith(b"\x05"):
            return False
        client.sendall(b"\x05\x02" if proxy.password else b"\x05\x00")
        if proxy.password:
            is_right = client.recv(4096).endswith(proxy.password)
            client.sendall(b"\x01\x00" if is_right else b"\x01\x01")
            if not is_right:
                return False
        client.recv(4096)
        client.sendall(bytes([5, proxy.refusal, 0, 1]) + bytes(6))
        return not proxy.refusal

    def _connect(self):
        is_connect = self.request.recv(4096).startswith(b"CONNECT")
        status = self.server.refusal or (200 if is_connect else 400)
        self.request.sendall(f"HTTP/1.1 {status} Answer\r\n\r\n".encode())
        return status == 200

    def _relay(self):
        with socket.create_connection(("127.0.0.1", self.server.to)) as server:
            other = {self.request: server, server: self.request}
            while True:
                for source in select.select(list(other), [], [])[0]:
                    if not (data := source.recv(65536)):
                        return
                    other[source].sendall(data)
