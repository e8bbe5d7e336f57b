from pathlib import Path

import pytest
from harness import ids, write

from satori.core.errors import Invalid
from satori.launcher.state import state_root
from satori.models.variables import MODEL, PROVIDER, RERANKER, Variables
from satori.models.vector_config import VectorConfig, credentials_from, destinations, vector_config_from

POTION = "minishlab/potion-code-16M-v2"
OLLAMA = (
    'format = 1\n[embedding]\nprovider = "ollama"\nmodel = "m:latest"\ndimension = 64\n[reranker]\nprovider = "lateon"'
)


def configured(config, **env):
    write(state_root(), {"config.toml": config})
    return Variables(env)


@pytest.mark.parametrize(
    ("env", "vector_config", "reranker"),
    [
        ({}, VectorConfig("ollama", "m", 64), "lateon"),
        ({"VOYAGEAI_API_KEY": "k", "EMBEDDING_PROVIDER": "voyage"}, VectorConfig("ollama", "m", 64), "lateon"),
        (
            {PROVIDER: "", MODEL: "${SATORI_EMBEDDING_MODEL}", RERANKER: "{env:X}"},
            VectorConfig("ollama", "m", 64),
            "lateon",
        ),
        ({MODEL: "other", RERANKER: "none"}, VectorConfig("ollama", "other", 64), "none"),
        ({"SATORI_RUNTIME_PROFILE": "offline", "EMBEDDING_MODEL": "x"}, VectorConfig("ollama", "x", 64), "lateon"),
        ({PROVIDER: "potion"}, VectorConfig("potion", POTION), "lateon"),
        ({"SATORI_RUNTIME_PROFILE": "connected"}, VectorConfig("voyage", "voyage-code-3"), "voyage"),
    ],
)
def test_the_environment_wins_and_one_providers_model_is_not_anothers(env, vector_config, reranker):
    variables = configured(OLLAMA, **env)
    assert (vector_config_from(variables, "/"), variables[RERANKER]) == (vector_config, reranker)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_however_it_was_saved(encoding):
    assert configured(OLLAMA.replace("\n", "\r\n").encode(encoding)) == configured(OLLAMA)


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ("[embedding]\nprovder = 'none'", "Did you mean `embedding.provider`"),
        ("[embedding]\nprovider = 'openai'", "`embedding.provider` in .*config.toml is 'openai'"),
        ("[embedding]\napi_key = 'pa-secret'", "only from the environment"),
        ("[embedding]\nmodel = ['a']", "wrong type"),
        ("[embedding", "not valid TOML"),
        ("format = 2\nfuture = true", "newer Satori"),
        ("[store]\nprovider = 'milvus'", "MILVUS_ADDRESS is not set"),
        ("[store]\nprovider = 'milvus'\nmilvus_address = 'https://me:pa-secret@db.invalid'", "not a plain address"),
        ("[embedding]\nprovider = 'voyage'\nvoyage_url = 'http://voyage.invalid/v1'", "in the clear"),
    ],
)
def test_a_mistake_is_named_and_no_credential_is_quoted(config, said):
    with pytest.raises(Invalid, match=said) as caught:
        variables = configured(config)
        credentials_from(variables, vector_config_from(variables, "/").provider)
    assert "pa-secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("given", "url", "is_remote"),
    [
        ("", "http://127.0.0.1:11434", False),
        ("0.0.0.0", "http://127.0.0.1:11434", False),
        (":8080", "http://127.0.0.1:8080", False),
        ("[::]:1", "http://[::1]:1", False),
        ("http://localhost:9/", "http://localhost:9", False),
        ("gpu.invalid", "http://gpu.invalid:11434", True),
        ("https://localhost.invalid/ollama", "https://localhost.invalid/ollama", True),
    ],
)
def test_ollama_is_remote_unless_it_is_on_this_machine(given, url, is_remote):
    credentials = credentials_from(Variables({"OLLAMA_HOST": given}), "ollama")
    assert (credentials.url, bool(destinations(VectorConfig("ollama"), credentials))) == (url, is_remote)


def test_a_key_picks_its_address_and_does_not_print():
    variables = Variables({"VOYAGE_API_KEY": "al-secret"})
    credentials = credentials_from(variables, "voyage")
    assert credentials.url == "https://ai.mongodb.com/v1" and "secret" not in f"{credentials} {variables}"


def test_a_session_reads_the_file_and_its_paths_start_there(host, repository):
    root = repository({"a.py": "def car(): pass\n", "model/config.json": "{}"})
    write(state_root(), {"config.toml": "[embedding]\nmodel = 'model'"})
    client = host.client(root, SATORI_EMBEDDING_PROVIDER="")
    assert ids(client.search("car")) == ["a.py::car"]
    assert client.session.settings.vector_config.model == str(Path(state_root(), "model"))
