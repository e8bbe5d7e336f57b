"""The requests that embed many texts, against a server with Voyage's limits."""

import numpy as np
import pytest
from mock_voyage import KEY, Failure, vector_of
from proxies import ELSEWHERE, Proxy, serving

from satori.models.batching import Batcher
from satori.models.files import ModelError
from satori.models.provider import Identity
from satori.models.served import ServedModel
from satori.models.vector_config import Credentials, VectorConfig
from satori.models.voyage import Voyage


def check(vector_config, credentials):
    try:
        ServedModel(Voyage(vector_config, credentials), "Voyage").embed_query("code")
    except ModelError as error:
        return str(error)
    return ""


def embed(voyage, texts, pause=lambda seconds, why: None, model="voyage-code-3", dimension=256):
    served = ServedModel(Voyage(VectorConfig("voyage", model, dimension), Credentials(voyage.url, KEY)), "Voyage")
    vectors = np.concatenate(list(served.embed_chunks(iter(texts), pause)))
    np.testing.assert_allclose(vectors, [vector_of(text, served.dimension) for text in texts], atol=1e-6)
    assert voyage.paid == texts
    return vectors


def texts(count, size=0):
    return [f"car {n} {'é' * (size // 2)}" for n in range(count)]


@pytest.mark.parametrize(("count", "size", "requests"), [(2500, 0, 3), (200, 8000, 6)])
def test_batches_keep_within_the_limits_on_texts_and_tokens(voyage, count, size, requests):
    embed(voyage, texts(count, size))
    assert (len(voyage.requests), voyage.refused) == (requests, [])


def test_batches_stop_growing_at_the_providers_limit():
    class Single:
        max_texts, max_tokens = 1, 3000

        def embed(self, identity, texts, is_query):
            return np.ones((len(texts), 1), np.float32)

    batches = Batcher(Single(), Identity("single", 1)).embed(iter(texts(1000)), pytest.fail)
    assert list(map(len, batches)) == [1] * 1000


def test_a_batch_with_more_tokens_than_it_seemed_is_halved(voyage):
    voyage.bytes_per_token = 1
    embed(voyage, texts(100, 8000))
    assert set(voyage.refused) == {400}


def test_an_unknown_model_is_asked_for_its_dimension(voyage):
    assert embed(voyage, texts(2), model="voyage-next", dimension=0).shape == (2, 1024)


def test_passing_failures_are_retried_with_growing_pauses(voyage):
    pauses = []
    voyage.fail(Failure(500), Failure(0), Failure(408), Failure(503), Failure(429, headers={"Retry-After": 20}))
    embed(voyage, texts(3), lambda seconds, _: pauses.append(seconds))
    assert pauses == sorted(pauses) and len(set(pauses)) == 5 and pauses[-1] == 20


def test_an_account_without_a_payment_method_gets_through(voyage):
    now, taken = [0.0], []

    def three_requests_and_10000_tokens_a_minute(body):
        recent = [tokens for at, tokens in taken if at > now[0] - 60] + [voyage.tokens(*body["input"])]
        if len(recent) > 3 or sum(recent) > 10_000:
            raise Failure(429, "You have reduced rate limits of 3 RPM and 10K TPM.")
        taken.append((now[0], recent[-1]))

    def pause(seconds, _):
        now[0] += seconds

    voyage.before = three_requests_and_10000_tokens_a_minute
    embed(voyage, texts(400, 1000), pause)


@pytest.mark.parametrize(
    ("failure", "requests", "said"),
    [
        (Failure(401, f"{KEY[:12]}... is invalid"), 1, r"refused the key \(401\)\. Check VOYAGEAI_API_KEY$"),
        (Failure(403), 1, "refused the key"),
        (Failure(422, f"No,\n{KEY}."), 1, r"answered 422 \(No, KEY\)\. Check SATORI_EMBEDDING_MODEL"),
        (Failure(307, headers={"Location": "/v1/embeddings"}), 1, "Check the address"),
        (Failure(200), 1, "did not answer as its API does"),
        (Failure(200, data=[{"index": 0, "embedding": [1.0]}]), 1, "did not answer as its API does"),
        (Failure(200, data=[{"index": n, "embedding": [1.0]} for n in (0, 1)]), 1, "gave 1 dimensions"),
        (Failure(502), 5, "answered 502"),
        (Failure(429), 13, "rate limit"),
        (Failure(400, error_code="TOO_MANY_TOKENS_IN_BATCH"), 2, "TOO_MANY_TOKENS"),
    ],
)
def test_a_lasting_failure_ends_with_its_cause(voyage, failure, requests, said):
    voyage.fail(*[failure] * 20)
    with pytest.raises(ModelError, match=said):
        embed(voyage, texts(2))
    assert len(voyage.requests) == requests


def test_the_hosts_own_proxy_is_not_used(voyage, monkeypatch):
    with serving(Proxy("http", voyage.server_port)) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", proxy.address)
        said = check(
            VectorConfig("voyage", "voyage-4"), Credentials(f"https://{ELSEWHERE}:{voyage.server_port}/v1", KEY)
        )
    assert said and proxy.connections == 0


def test_a_key_that_was_pasted_badly_is_not_quoted(voyage):
    said = check(VectorConfig("voyage", "voyage-4"), Credentials(voyage.url, f"{KEY}\n“"))
    assert "Copy it again" in said and KEY not in said and not voyage.requests
