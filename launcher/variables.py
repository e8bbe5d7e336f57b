"""The environment variables that belong to a session, and the one setting that the launcher reads itself."""

import os

from satori.launcher.state import state_root

ALIASES = ("EMBEDDING_PROVIDER", "EMBEDDING_MODEL", "EMBEDDING_OUTPUT_DIMENSION", "VECTOR_STORE_PROVIDER")
ADDRESSES = ("OLLAMA_HOST", "LANCEDB_PATH", "MILVUS_ADDRESS")
CREDENTIALS = ("VOYAGEAI_API_KEY", "VOYAGE_API_KEY", "MILVUS_TOKEN")
# They say where packages are installed. Each is named, since others that begin with UV_ or POETRY_ hold passwords.
_OF_PACKAGES = """
PATH XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME
VIRTUAL_ENV WORKON_HOME PYENV_ROOT PYENV_VERSION PYTHONUSERBASE PYTHONNOUSERSITE HATCH_DATA_DIR
CONDA_PREFIX CONDA_ENVS_PATH CONDA_ENVS_DIRS MAMBA_ROOT_PREFIX
UV_PROJECT_ENVIRONMENT UV_PYTHON_INSTALL_DIR
POETRY_CACHE_DIR POETRY_CONFIG_DIR POETRY_VIRTUALENVS_PATH
COMPOSER_VENDOR_DIR
GOROOT GOPATH GOMODCACHE GOENV GOFLAGS GOWORK GOTOOLCHAIN
CARGO_HOME RUSTUP_HOME RUSTUP_TOOLCHAIN GRADLE_USER_HOME JAVA_HOME
"""
PACKAGE_VARIABLES = tuple(_OF_PACKAGES.split())

WORKSPACE = "SATORI_WORKSPACE"
MEMORY = "SATORI_MEMORY"
ON = ("1", "true", "yes", "on")
OFF = ("0", "false", "no", "off")


def is_network_variable(name: str) -> bool:
    return name.startswith(("HF_", "SSL_CERT_")) or name.lower().endswith("_proxy")


def is_session_variable(name: str) -> bool:
    return name.startswith("SATORI_") or name in ALIASES + ADDRESSES + CREDENTIALS or is_network_variable(name)


def is_package_variable(name: str) -> bool:
    """Tell whether finding a dependency needs it. It is no setting of Satori's, and its value is never stored."""
    return name in PACKAGE_VARIABLES


def is_unexpanded(value: str) -> bool:
    """Tell whether a value is a reference to an unset variable, which some clients pass on as it stands."""
    import re  # Every command imports this module, and none of them needs `re`.

    return bool(re.fullmatch(r"\$\{(env:)?\w+(:-)?\}|\$[A-Z_]+|\{env:\w+\}", value))


def memory_is_on() -> bool:
    """Tell whether memory is on. The launcher has to know, since it lists the tools without asking the host.

    Settings that cannot be read count as off. The host says what is wrong with them.
    """
    value = os.environ.get(MEMORY, "").strip()
    if not value or is_unexpanded(value):
        value = _stored_memory_setting()
    return value.lower() in ON


def _stored_memory_setting() -> str:
    try:
        with open(os.path.join(state_root(), "config.toml"), "rb") as file:
            data = file.read()
        if b"memory" not in data.replace(b"\0", b""):  # This spares the imports.
            return ""
        import json
        import tomllib

        text = data.decode(json.detect_encoding(data), "replace").removesuffix("\x1a")
        return str(tomllib.loads(text)["memory"]["enabled"]).strip()
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return ""
