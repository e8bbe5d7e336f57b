import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from real_ollama import Ollama

CHECKOUT = Path(__file__).parents[2]
USERS_ENV = dict(os.environ)  # Before any test hides it: downloads need the user's own indexes, proxies and caches.

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MINILM_FILES = [
    *("model.safetensors", "config.json", "modules.json", "1_Pooling/config.json"),
    *("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"),
]


@pytest.fixture(scope="session")
def minilm_files():
    folder = CHECKOUT / ".real/minilm"
    if not all((folder / name).exists() for name in MINILM_FILES):
        fetch = "import sys, huggingface_hub as hub; hub.hf_hub_download(*sys.argv[1:3], local_dir=sys.argv[3])"
        env = USERS_ENV | {"HF_HOME": str(CHECKOUT / ".real/hub")}
        for name in MINILM_FILES:
            subprocess.run([sys.executable, "-c", fetch, MINILM, name, folder], env=env, check=True)
    return {name: (folder / name).read_bytes() for name in MINILM_FILES}


@pytest.fixture(scope="session")
def ollama(tmp_path_factory, minilm_files):
    """Start an Ollama that serves `minilm`: 384 dimensions, 512 tokens. A test that stops it starts it again."""
    server = Ollama(tmp_path_factory.mktemp("ollama"))
    try:
        server.start()
        server.create("minilm", minilm_files)
        yield server
    finally:
        server.stop()


@pytest.fixture(scope="session")
def index_env():
    """Return the variables that pip and uv need to reach the package index from a scratch home."""
    wanted = re.compile(r"(PIP|UV|SSL_CERT)_.*|.*_(CA_BUNDLE|PROXY)", re.IGNORECASE)
    caches = {"PIP_CACHE_DIR": str(CHECKOUT / ".real/pip"), "UV_CACHE_DIR": str(CHECKOUT / ".real/uv")}
    return {name: value for name, value in USERS_ENV.items() if wanted.fullmatch(name)} | caches
