"""SimSIMD has no wheel for every Python, and scores must not depend on it."""

import numpy as np
import pytest

from satori.store import vectors


@pytest.mark.parametrize("rows", [slice(None), slice(3, 4), np.array([7, 0])], ids=["all", "one", "chosen"])
@pytest.mark.parametrize("simsimd", [vectors.simsimd, None], ids=["as installed", "numpy"])
def test_products_are_exact(monkeypatch, simsimd, rows):
    monkeypatch.setattr(vectors, "simsimd", simsimd)
    codes = np.random.default_rng(1).integers(-127, 128, (50, 1024), dtype=np.int8)
    codes[0] = 127
    expected = codes[rows].astype(np.int64) @ codes[0].astype(np.int64)
    assert vectors._dot_products(codes[0], codes[rows]).tolist() == expected.tolist()
