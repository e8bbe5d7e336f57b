"""A loopback server that embeds as Ollama does, and fails as it does when a vector has NaN."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from mock_voyage import vector_of

DIMENSION = 64
REFUSAL = object()


class MockOllama(ThreadingHTTPServer):
    """Gives `bad` as the vector of a text with the word `cursed`. If that is REFUSAL, it fails the whole request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.batches = []
        self.cursed = "cursed"
        self.bad = REFUSAL
        self.env = {"SATORI_EMBEDDING_PROVIDER": "ollama", "SATORI_EMBEDDING_MODEL": "tiny"}
        self.env["OLLAMA_HOST"] = f"127.0.0.1:{self.server_port}"

    def embed(self, texts):
        self.batches.append(texts)
        rows = [self.bad if self.cursed in text else vector_of(text, DIMENSION).tolist() for text in texts]
        if REFUSAL in rows:
            return 500, {"error": "failed to encode response: json: unsupported value: NaN"}
        return 200, {"embeddings": rows}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._answer(200, {"models": [{"name": "tiny:latest", "digest": "0"}]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/api/show":
            self._answer(200, {"model_info": {"general.architecture": "bert", "bert.embedding_length": DIMENSION}})
        else:
            self._answer(*self.server.embed(body["input"]))

    def _answer(self, status, reply):
        data = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
