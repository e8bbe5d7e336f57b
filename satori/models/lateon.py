"""Runs a late-interaction model on onnxruntime: a vector for each token, compared by MaxSim.

Only a child process imports this.
"""

import string
from pathlib import Path

import msgspec
import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from satori.models.files import ModelError, model_folder, pin_of, verify
from satori.models.lateon_files import onnx_file

Vectors = NDArray[np.float32]

MAX_TOKENS = 128  # Of a query or a packet. Reading whole packets takes twice as long, and was no better.
_INPUTS = {"input_ids", "attention_mask", "token_type_ids"}


class _OnnxConfig(msgspec.Struct):
    """The keys of `onnx_config.json` that are read. The defaults suit LateOn."""

    query_prefix: str = "[Q] "
    document_prefix: str = "[D] "
    query_length: int = MAX_TOKENS
    document_length: int = MAX_TOKENS
    do_lower_case: bool = True
    do_query_expansion: bool = False
    skiplist_words: list[str] = msgspec.field(default_factory=lambda: list(string.punctuation))
    # Checked where they are given.
    first_id: int | None = None
    last_id: int | None = None
    query_prefix_id: int | None = None
    document_prefix_id: int | None = None
    embedding_dim: int | None = None


class LateOn:
    def __init__(self, model: str, threads: int) -> None:
        folder = model_folder(model)
        verify(model, folder)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._config = config = _config_of(model, folder, self._tokenizer)
        self._check_ids(config.query_prefix, config.query_prefix_id)
        self._check_ids(config.document_prefix, config.document_prefix_id)
        self._skipped = [at for at in map(self._tokenizer.token_to_id, config.skiplist_words) if at is not None]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # The host needs the cores too.
        self._session = onnxruntime.InferenceSession(folder / onnx_file(folder), options, ["CPUExecutionProvider"])
        self._inputs = {each.name for each in self._session.get_inputs()}
        if unknown := self._inputs - _INPUTS:
            raise ModelError(f"model.onnx wants an unknown input, {min(unknown)[:50]}")
        outputs = [each.name for each in self._session.get_outputs()]
        self._output = "output" if "output" in outputs else outputs[0]
        self.query("a")  # The output's shape is checked now, not under a question.

    def query(self, text: str) -> Vectors:
        return self._vectors(self._ids(self._config.query_prefix, text, self._config.query_length))

    def document(self, text: str) -> Vectors:
        """Embed a document. Punctuation is dropped only after inference, so that the other tokens have seen it."""
        ids = self._ids(self._config.document_prefix, text, self._config.document_length)
        return self._vectors(ids)[~np.isin(ids, self._skipped)]

    def _ids(self, prefix: str, text: str, length: int) -> list[int]:
        length = min(length, MAX_TOKENS)
        ids: list[int] = self._tokenizer.encode(prefix + (text.lower() if self._config.do_lower_case else text)).ids
        return ids if len(ids) <= length else ids[: length - 1] + ids[-1:]

    def _vectors(self, ids: list[int]) -> Vectors:
        """Embed the tokens of one text. A padded batch of several would take more time and memory."""
        row = np.array([ids], np.int64)
        feed = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        (output,) = self._session.run([self._output], {name: feed[name] for name in self._inputs})
        if output.shape != (*row.shape, self._config.embedding_dim or output.shape[-1]):
            raise ModelError("model.onnx does not give one vector of the expected size for each token")
        vectors = output[0].astype(np.float32)
        unit: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.float32(1e-12))
        return unit

    def _check_ids(self, prefix: str, prefix_id: int | None) -> None:
        ids = self._tokenizer.encode(prefix).ids
        expected = [self._config.first_id, *([prefix_id] if prefix else []), self._config.last_id]
        if len(ids) != len(expected) or any(want not in (None, got) for want, got in zip(expected, ids, strict=True)):
            raise ModelError("tokenizer.json does not give the expected start, prefix and end tokens")


def max_sim(query: Vectors, document: Vectors) -> float:
    """Score a document. The score grows with the query's length, so compare it only under one query."""
    return float((query @ document.T).max(axis=1).sum())


def _config_of(model: str, folder: Path, tokenizer: Tokenizer) -> _OnnxConfig:
    if pinned := pin_of(model).get("contract"):
        return msgspec.convert(pinned, _OnnxConfig)
    file = folder / "onnx_config.json"
    if not file.exists():
        # A plain encoder has no tokens that mark queries and documents.
        marked = tokenizer.token_to_id(_OnnxConfig().query_prefix) is not None
        return _OnnxConfig() if marked else _OnnxConfig(query_prefix="", document_prefix="")
    try:
        config = msgspec.json.decode(file.read_bytes(), type=_OnnxConfig)
    except msgspec.DecodeError as error:
        raise ModelError(f"onnx_config.json is not valid: {error}") from error
    if config.do_query_expansion:
        raise ModelError("onnx_config.json asks for query expansion, which is not supported")
    if min(config.query_length, config.document_length) < 4:
        raise ModelError("onnx_config.json gives a length that leaves no room for text")
    return config
