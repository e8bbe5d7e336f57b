from types import SimpleNamespace

import pytest

from satori.core import word_cache
from satori.store import terms


@pytest.mark.parametrize(("seconds_per_word", "least", "most"), [(0, 12_000, 12_000), (0.1, 5000, 5100)])
def test_a_build_keeps_its_words_and_a_trickle_of_edits_does_not(monkeypatch, seconds_per_word, least, most):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(word_cache, "time", SimpleNamespace(monotonic=lambda: clock.now))
    cache = terms._Terms(12_000)
    sizes = []
    for number in range(20_000):
        clock.now += seconds_per_word
        assert cache[b"%d" % (number + 10)] == f"{number + 10} "
        sizes.append(len(cache))
    assert least <= max(sizes) <= most
