"""Makes a tiny Model2Vec model. The words in one row of SYNONYMS get one vector."""

import json

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

SYNONYMS = [("car", "automobile"), ("buy", "purchase"), ("dog", "hound"), ("send", "dispatch"), ("bill", "invoice")]
WORDS = ["[PAD]", "[UNK]", *(word for row in SYNONYMS for word in row)]
DIMENSION = 32


def make_model(folder, seed=0):
    """Write the model as Potion is laid out: float16, with padding and truncation on in the tokenizer's file."""
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(seed)
    meanings = np.linalg.qr(random.normal(size=(DIMENSION, DIMENSION)))[0]
    table = np.array([*meanings[-2:], *(meanings[at] for at, row in enumerate(SYNONYMS) for _ in row)], np.float16)
    tokenizer = Tokenizer(models.WordPiece({word: at for at, word in enumerate(WORDS)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=True)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.enable_padding(pad_id=0, pad_token="[PAD]")
    tokenizer.enable_truncation(512)
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "config.json").write_text(json.dumps({"normalize": True}))
    save_file({"embeddings": table}, folder / "model.safetensors")
    return table
