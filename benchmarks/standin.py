"""Builds a static embedding model for machines that cannot download Potion: `python -m benchmarks.standin FOLDER`.

Each token of all-MiniLM-L6-v2's vocabulary goes through that model once. PCA cuts the vectors to Potion's 256
dimensions, and a Zipf weight damps frequent tokens. It has Potion's layout, and is weaker on code.
"""

import json
import sys
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from safetensors.numpy import save_file
from tokenizers import Tokenizer

TEACHER = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 256
BATCH = 512
SMOOTHING = 1e-4


def main(folder: Path) -> None:
    tokenizer = Tokenizer.from_file(hf_hub_download(TEACHER, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    teacher = onnxruntime.InferenceSession(hf_hub_download(TEACHER, "onnx/model.onnx"))
    first = tokenizer.token_to_id("[CLS]")
    last = tokenizer.token_to_id("[SEP]")
    rows = np.array([[first, token, last] for token in range(tokenizer.get_vocab_size())])
    parts = []
    for ids in np.split(rows, range(BATCH, len(rows), BATCH)):
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        parts.append(teacher.run(None, feed)[0].mean(axis=1))
    vectors = np.concatenate(parts)
    vectors -= vectors.mean(axis=0)
    axes = np.linalg.eigh(vectors.T @ vectors)[1][:, ::-1][:, :DIMENSIONS]
    frequency = 1 / np.arange(2, len(vectors) + 2)
    frequency /= frequency.sum()
    weighted = (vectors @ axes) * (SMOOTHING / (SMOOTHING + frequency))[:, None]

    folder.mkdir(parents=True, exist_ok=True)
    save_file({"embeddings": np.ascontiguousarray(weighted, dtype=np.float32)}, folder / "model.safetensors")
    tokenizer.save(str(folder / "tokenizer.json"))
    config = {"model_type": "model2vec", "hidden_dim": DIMENSIONS, "normalize": True}
    (folder / "config.json").write_text(json.dumps(config))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
