import os

import model2vec_rs
import numpy as np
import pytest
from safetensors.numpy import save_file
from tiny_model import DIMENSION, WORDS, make_model

from satori.models.averaging import BULK_CHARS, Averager
from satori.models.files import ModelError
from satori.models.static import Embedder

TEXTS = [
    "car",
    "Buy a DOG, then send the invoice",
    "car car car dog",
    "car " * 600 + "dog " * 3000,
    "unknown " * 5000 + "hound",
]


def recipe(table, text, dimension):
    """The mean of the known tokens' rows, in float32, at unit length."""
    rows = [WORDS.index(word) for word in text.lower().replace(",", " ").split() if word in WORDS]
    mean = table[rows].astype(np.float32).mean(axis=0)[:dimension]
    return mean / np.linalg.norm(mean)


@pytest.mark.parametrize("dimension", [0, 8])
def test_vectors_follow_the_recipe_alone_or_in_a_batch(tmp_path, dimension):
    table, embedder = make_model(tmp_path), Embedder(tmp_path, dimension)
    expected = [recipe(table, text, dimension or DIMENSION) for text in TEXTS]
    batch = embedder.embed(TEXTS)
    assert batch.dtype == np.float32
    np.testing.assert_allclose(batch, expected, atol=1e-4)
    np.testing.assert_allclose([embedder.embed([text])[0] for text in TEXTS], expected, atol=1e-4)


def test_a_text_with_no_known_token_has_no_vector(tmp_path):
    make_model(tmp_path)
    vectors = Embedder(tmp_path, 0).embed(["", "zebra ?!", "\0", "car"])
    assert vectors.any(axis=1).tolist() == [False, False, False, True]


def test_the_fingerprint_follows_content_and_dimension(tmp_path):
    for name, seed in (("a", 0), ("copy", 0), ("other", 1)):
        make_model(tmp_path / name, seed)
    a, copy, other = (Embedder(tmp_path / name, 0).fingerprint for name in ("a", "copy", "other"))
    assert a == copy and len({a, other, Embedder(tmp_path / "a", 8).fingerprint}) == 3


def test_more_dimensions_than_the_model_has(tmp_path):
    make_model(tmp_path)
    with pytest.raises(ModelError, match="SATORI_EMBEDDING_OUTPUT_DIMENSION"):
        Embedder(tmp_path, DIMENSION + 1)


@pytest.mark.parametrize("layout", ["float16", "float32", "int8", "shared rows", "sentence-transformers"])
def test_rows_from_the_file_and_the_table_in_memory_give_the_librarys_vectors(tmp_path, layout):
    table = make_model(tmp_path) * np.float64(100)
    if layout == "shared rows":
        tokens = np.arange(len(WORDS))
        tensors = {"embeddings": table[:5].astype("float16"), "mapping": tokens % 5, "weights": 1 / (tokens + 1)}
    elif layout == "sentence-transformers":
        tensors = {"embedding.weight": table.astype("float32")}
    else:
        tensors = {"embeddings": table.astype(layout)}
    save_file(tensors, tmp_path / "model.safetensors", {"format": "np"})
    wanted = model2vec_rs.StaticModel.from_pretrained(tmp_path).encode(TEXTS, max_length=None, normalize=False)
    averager = Averager(tmp_path)
    np.testing.assert_array_equal(averager.means(TEXTS), wanted)
    assert not averager.release_if_idle()
    np.testing.assert_array_equal(averager.means([" " * BULK_CHARS, *TEXTS])[1:], wanted)
    assert [averager.release_if_idle() for _ in range(3)] == [False, True, False]


def test_a_model_that_is_deleted_still_embeds_and_one_that_is_overwritten_does_not(tmp_path):
    for name in ("deleted", "overwritten"):
        make_model(tmp_path / name)
    deleted, overwritten = Embedder(tmp_path / "deleted", 0), Embedder(tmp_path / "overwritten", 0)
    wanted = deleted.embed_query("car")
    (tmp_path / "deleted/model.safetensors").unlink()
    os.truncate(tmp_path / "overwritten/model.safetensors", 100)
    for texts in (["car"], ["car", " " * BULK_CHARS]):
        np.testing.assert_array_equal(deleted.embed(texts)[0], wanted)
        with pytest.raises(ModelError, match="just changed"):
            overwritten.embed(texts)
