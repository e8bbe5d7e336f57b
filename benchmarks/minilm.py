"""Serves all-MiniLM-L6-v2 through Ollama's embedding API, so that benchmarks can index with a real model.

`python -m benchmarks.minilm WORK TREE...` has Satori index the trees, with WORK/state as its state root. The weights
are quantised, and the model reads the first 128 tokens of a text. Vectors are kept in WORK, so a second run is quick.
"""

import argparse
import json
import sqlite3
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import msgspec
import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer
from xxhash import xxh3_128_digest

from benchmarks.client import Client, Json
from benchmarks.contenders import require_complete
from benchmarks.sandbox import Sandbox
from benchmarks.standin import TEACHER
from satori.models.ollama import Ollama
from satori.models.provider import Floats
from satori.models.served import ServedModel
from satori.models.vector_config import Credentials, VectorConfig

NAME = "all-minilm"
WEIGHTS = "onnx/model_quantized.onnx"
TOKENS = 128
DIMENSION = 384
_VARIANT = f"{NAME}-quantised-{TOKENS}"


class Encoder:
    """Runs the model on one thread, and keeps each text's vector on disk."""

    def __init__(self, work: Path) -> None:
        self._tokenizer = Tokenizer.from_file(_fetched(work, "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(_fetched(work, WEIGHTS), options)
        self._kept = sqlite3.connect(work / f"{_VARIANT}.sqlite", timeout=60, check_same_thread=False)
        self._kept.execute("PRAGMA journal_mode = WAL")
        self._kept.execute("PRAGMA synchronous = NORMAL")
        self._kept.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")

    def embed(self, text: str) -> Floats:
        """Embed one text. A batch is no faster on one thread, and would make a vector depend on its neighbours."""
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        key = xxh3_128_digest(ids.tobytes())
        if row := self._kept.execute("SELECT vector FROM vectors WHERE key = ?", (key,)).fetchone():
            return np.frombuffer(row[0], np.float32)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector: Floats = self._session.run(None, feed)[0][0].mean(axis=0)
        with self._kept:
            self._kept.execute("INSERT OR IGNORE INTO vectors VALUES (?, ?)", (key, vector.tobytes()))
        return vector

    def close(self) -> None:
        self._kept.close()


def _fetched(work: Path, name: str) -> str:
    folder = work / NAME
    return str(folder / name) if (folder / name).exists() else hf_hub_download(TEACHER, name, local_dir=folder)


@contextmanager
def serving(work: Path) -> Iterator[dict[str, str]]:
    """Serve the model on a free port of this machine, and yield the variables that make Satori use it."""
    encoder = Encoder(work)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self._reply({"models": [{"name": NAME, "digest": _VARIANT}]})

        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if self.path == "/api/show":
                self._reply({"model_info": {"general.architecture": "bert", "bert.embedding_length": DIMENSION}})
            else:
                self._reply({"embeddings": [encoder.embed(text).tolist() for text in request["input"]]})

        def log_message(self, *_: object) -> None:
            """Keep the benchmark's output free of a line for each request."""

        def _reply(self, reply: Json) -> None:
            body = msgspec.json.encode(reply)
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with closing(encoder), HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            address = f"http://127.0.0.1:{server.server_port}"
            yield {"SATORI_EMBEDDING_PROVIDER": "ollama", "SATORI_EMBEDDING_MODEL": NAME, "OLLAMA_HOST": address}
        finally:
            server.shutdown()


def model_at(variables: dict[str, str]) -> ServedModel:
    """Return the model that `serving` yielded these variables for, to embed queries in this process.

    Its quality is read from SATORI_HOME, so set that to the state root of its indexes.
    """
    return ServedModel(Ollama(VectorConfig("ollama", NAME), Credentials(variables["OLLAMA_HOST"])), "Ollama")


def index(work: Path, roots: list[Path]) -> None:
    """Have Satori index the trees with the model, or bring their indexes up to date."""
    with serving(work) as variables, tempfile.TemporaryDirectory() as scratch:
        sandbox = Sandbox(Path(scratch, "home"), SATORI_HOME=str(work / "state"), **variables)
        try:
            for root in roots:
                with Client([sys.executable, "-P", "-m", "satori", "mcp"], root, sandbox.env) as client:
                    require_complete(client.satori("manage_index", action="create"))
                print(root, flush=True)
        finally:
            sandbox.stop()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.minilm", description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the model, its vectors and the indexes")
    parser.add_argument("trees", type=Path, nargs="+", help="the repositories to index")
    arguments = parser.parse_args()
    index(arguments.work.resolve(), [tree.resolve() for tree in arguments.trees])


if __name__ == "__main__":
    main()
