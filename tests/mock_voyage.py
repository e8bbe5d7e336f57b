"""A loopback server with the limits and errors that Voyage documents. Its vectors know the tiny model's synonyms."""

import base64
import json
import re
import threading
import zlib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from tiny_model import SYNONYMS

from satori import profiles

KEY = "pa-not-a-real-key-0123456789"
REQUEST_TOKENS = {"voyage-code-3": 120_000, "voyage-4": 320_000, "voyage-next": 320_000}
PROBES = {text for probe in profiles.load("probes").items() for text in probe}  # They are of no repository.
_MEANING = {word: at for at, row in enumerate(SYNONYMS) for word in row}


class Failure(Exception):
    def __init__(self, status, detail="", headers=None, **more):
        self.status = status
        self.body = {"detail": detail, **more}
        self.headers = headers or {}


def meanings(text):
    return {_MEANING[word] for word in re.findall("[a-z]+", text.lower()) if word in _MEANING}


def vector_of(text, dimension):
    vector = np.zeros(dimension, "<f4")
    vector[list(meanings(text))] = 1
    vector[len(SYNONYMS) + zlib.crc32(text.encode()) % (dimension - len(SYNONYMS))] = 0.3
    return vector / np.linalg.norm(vector)


class MockVoyage(ThreadingHTTPServer):
    """Use it in a `with`. `before(body)` runs ahead of each request, and may block or raise a Failure."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests, self.paid, self.refused = [], [], []  # Each one's key and body; documents; statuses.
        self.before = lambda body: None
        self.bytes_per_token = 4
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.env = {"SATORI_EMBEDDING_PROVIDER": "voyage", "SATORI_VOYAGE_URL": self.url, "VOYAGEAI_API_KEY": KEY}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,)).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def fail(self, *failures):
        """Answer the next requests with these failures, in this order."""
        due = list(failures)

        def before(_):
            if due:
                raise due.pop(0)

        self.before = before

    def tokens(self, *texts):
        return sum(len(text.encode()) // self.bytes_per_token + 1 for text in texts)

    def embeddings(self, model, input, input_type, output_dimension=1024, encoding_format=None):
        if model not in REQUEST_TOKENS:
            raise Failure(400, f"Model {model} is not supported.")
        if not 0 < len(input) <= 1000 or not all(input) or input_type not in ("query", "document"):
            raise Failure(400, "The input is not valid.")
        if output_dimension not in (256, 512, 1024, 2048):
            raise Failure(400, f"The output dimension {output_dimension} is not supported.")
        if (tokens := self.tokens(*input)) > REQUEST_TOKENS[model]:
            detail = f"The max allowed tokens per submitted batch is {REQUEST_TOKENS[model]}."
            raise Failure(400, detail, error_code="TOO_MANY_TOKENS_IN_BATCH")
        if input_type == "document":
            self.paid += [text for text in input if text not in PROBES]
        vectors = (vector_of(text, output_dimension) for text in input)
        rows = [base64.b64encode(v).decode() if encoding_format == "base64" else v.tolist() for v in vectors]
        data = [{"index": at, "embedding": row} for at, row in enumerate(rows)]
        return {"data": data[::-1], "usage": {"total_tokens": tokens}}

    def rerank(self, model, query, documents):
        if model != "rerank-2.5":
            raise Failure(400, f"Model {model} is not supported.")
        total = self.tokens(query) * len(documents) + self.tokens(*documents)
        if not 0 < len(documents) <= 1000 or self.tokens(query) > 8000 or total > 600_000:
            raise Failure(400, "The input is over the limit.")
        scores = [len(meanings(query) & meanings(document)) / len(SYNONYMS) for document in documents]
        data = [{"index": at, "relevance_score": score} for at, score in enumerate(scores)]
        return {"data": sorted(data, key=lambda each: -each["relevance_score"])}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        status = 200
        headers = {}
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append((key := self.headers.get("Authorization", "").removeprefix("Bearer "), body))
        try:
            server.before(body)
            if not key.startswith(KEY):
                raise Failure(401, f"Provided API key {key} is invalid.")
            if not (answer := {"/v1/embeddings": server.embeddings, "/v1/rerank": server.rerank}.get(self.path)):
                raise Failure(404, "Not Found")
            reply = answer(**body)
        except Failure as failure:
            status = failure.status
            reply = failure.body
            headers = failure.headers
            server.refused.append(status)
        if status:  # A Failure with none is a connection that breaks.
            with suppress(OSError):
                self.send_response(status)
                for name, value in (headers | {"Content-Length": len(data := json.dumps(reply).encode())}).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

    def log_message(self, *_):
        pass
