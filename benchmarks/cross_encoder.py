"""Runs `cross-encoder/ms-marco-MiniLM-L6-v2`, to compare the product's kind of reranker with the other common kind.

It has the layers of all-MiniLM-L6-v2, so its weights are put into that model's ONNX graph, and PyTorch is not needed.
"""

from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from huggingface_hub import hf_hub_download
from onnxruntime.quantization import quantize_dynamic
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from benchmarks.standin import TEACHER
from satori.models.provider import Floats

NAME = "cross-encoder/ms-marco-MiniLM-L6-v2"
TOKENS = 192  # Of the query and the passage together. The longer one is cut first.


class CrossEncoder:
    """Scores a query and a passage as one text, with quantised weights on one thread."""

    def __init__(self, work: Path) -> None:
        folder = work / NAME.rpartition("/")[2]
        if not (folder / "model.onnx").exists():
            _export(folder)
        self._weights = load_file(folder / "model.safetensors")
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(folder / "model.onnx", options)

    def score(self, query: str, passage: str) -> float:
        pair = self._tokenizer.encode(query, passage)
        rows = {"input_ids": pair.ids, "attention_mask": pair.attention_mask, "token_type_ids": pair.type_ids}
        (tokens,) = self._session.run(None, {name: np.array([row], np.int64) for name, row in rows.items()})
        pooled = np.tanh(self._dense("bert.pooler.dense", tokens[0, 0]))
        return float(self._dense("classifier", pooled)[0])

    def _dense(self, layer: str, vector: Floats) -> Floats:
        output: Floats = self._weights[f"{layer}.weight"] @ vector + self._weights[f"{layer}.bias"]
        return output


def _export(folder: Path) -> None:
    """Download the model, and write its encoder to the folder as `model.onnx`."""
    hf_hub_download(NAME, "tokenizer.json", local_dir=folder)
    weights = load_file(hf_hub_download(NAME, "model.safetensors", local_dir=folder))
    model = onnx.load(hf_hub_download(TEACHER, "onnx/model.onnx"))
    products = {node.input[1]: node.name for node in model.graph.node if node.op_type == "MatMul"}
    for tensor in model.graph.initializer:
        if node := products.get(tensor.name):  # Only its node, as /encoder/layer.0/output/dense/MatMul, names it.
            values = weights[f"bert{node.removesuffix('MatMul').replace('/', '.')}weight"].T
        else:
            values = weights[f"bert.{tensor.name}"]
        tensor.CopyFrom(onnx.numpy_helper.from_array(values, tensor.name))
    quantize_dynamic(model, folder / "model.onnx", per_channel=True, reduce_range=True)
