"""Runs uv with the user's package index, whether that is configured for uv or only for pip."""

import configparser
import ctypes
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from satori.core.errors import SatoriError
from satori.launcher.variables import CREDENTIALS

SECONDS = 1800
_QUOTED_LINES = 8
_PR_SET_PDEATHSIG = 1
_URL_USER = re.compile(r"(?<=://)[^/\s]*@")
_URL_QUERY = re.compile(r"(://[^\s?#]*)\?([^\s#]*)")
_UV_INDEX_VARIABLES = ("UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_FIND_LINKS")
_UV_INDEX_SETTING = re.compile(r"(?m)^[\s\[]*(pip\.)?(index|(extra-)?index-url|no-index|find-links)\s*[=\]]")
_PIP_TO_UV = {
    "index-url": "UV_DEFAULT_INDEX",
    "extra-index-url": "UV_INDEX",
    "trusted-host": "UV_INSECURE_HOST",
    "cert": "SSL_CERT_FILE",
    "client-cert": "SSL_CLIENT_CERT",
    "constraint": "UV_CONSTRAINT",
    "keyring-provider": "UV_KEYRING_PROVIDER",
}


def program() -> str:
    """Find uv. A venv that an older Satori built may hold uv's package without the program, so PATH is tried too."""
    with suppress(ImportError, FileNotFoundError):
        from uv import find_uv_bin

        return find_uv_bin()
    if path := shutil.which("uv"):
        return path
    raise SatoriError(f"This needs uv, which is neither in {sys.prefix} nor on PATH. Install it, and try again.")


def create_venv(folder: Path, python: Path, work: Path) -> None:
    # The user's settings for uv could choose another Python, or add packages.
    env = {name: value for name, value in _inherited().items() if not name.startswith("UV_")}
    words = ["venv", "--no-config", "--no-project", "--no-cache", "--allow-existing", "-p", str(python), str(folder)]
    _run(words, env, work, "The runtime could not be created", remedy=f"Check that {python} can be run")


def install(words: list[str], python: Path, work: Path, failure: str) -> None:
    """Run `uv pip install` with `words`. If it fails, raise an error whose message begins with `failure`."""
    command = ["pip", "install", "--python", str(python), "--link-mode", "hardlink"]  # A symlink dies with the cache.
    if any(map(_secrets_in, words)):
        command.append("--no-cache")
    env = _inherited()
    if not _uv_has_an_index():
        pip = _pip_settings()
        env = _as_uv_variables(pip) | env
        if pip.get("no-index", "").lower() in ("1", "true", "yes", "on"):
            command.append("--no-index")
    _run([*command, *words], env, work, failure, remedy="Check that it can be reached from here")


def without_credentials(text: str) -> str:
    """Remove the user, password and query from each URL. Over ssh a user alone is no secret, and is needed."""

    def replacement(user: re.Match[str]) -> str:
        is_ssh = user.string[: user.start()].endswith("ssh://")
        return user[0] if is_ssh and ":" not in user[0] else ""

    return _URL_QUERY.sub(r"\1", _URL_USER.sub(replacement, text))


def _inherited() -> dict[str, str]:
    """Return the variables that uv gets. The user chooses the index, proxy and certificates, but not the Python."""
    ignored = ("PYTHON", "VIRTUAL_ENV", "UV_PYTHON", "UV_MANAGED_PYTHON", "UV_NO_MANAGED_PYTHON", *CREDENTIALS)
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(ignored) and not name.endswith("_SYSTEM_PYTHON")
    }


def _run(words: list[str], env: dict[str, str], work: Path, failure: str, remedy: str) -> None:
    prctl = getattr(ctypes.CDLL(None), "prctl", None)
    try:
        done = subprocess.run(
            [program(), "--quiet", *words],
            env=env | {"TMPDIR": str(work), "NO_COLOR": "1", "UV_NO_WRAP": "1", "GIT_TERMINAL_PROMPT": "0"},
            cwd="/",  # uv takes settings from the folders around it.
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=SECONDS,
            # uv must die with this process, or it would go on writing into what the next run clears away.
            preexec_fn=(lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)) if prctl else None,
        )
    except subprocess.TimeoutExpired:
        raise SatoriError(f"{failure} within {SECONDS // 60} minutes. Check the network, and try again.") from None
    if done.returncode == 0:
        return
    output = without_credentials(done.stdout.decode(errors="replace"))
    for word in words:
        for secret in _secrets_in(word):
            # Only whole words are masked: a user called `u` must not garble every other word.
            output = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", "***", output)
    lines = [line for line in output.splitlines() if line.strip()]
    quoted = "".join(f"\n  {line[:300]}" for line in lines[-_QUOTED_LINES:])
    raise SatoriError(f"{failure}. {remedy}, and try again. uv said:{quoted}")


def _secrets_in(word: str) -> list[str]:
    """List the parts of a URL's user and query, both encoded and decoded, with the longest first."""
    if without_credentials(word) == word:
        return []
    parts = [part for user in _URL_USER.findall(word) for part in user[:-1].split(":")]
    parts += [pair.rpartition("=")[2] for _, query in _URL_QUERY.findall(word) for pair in query.split("&")]
    return sorted({form for part in parts for form in (part, unquote(part)) if form}, key=len, reverse=True)


def _config_folders() -> tuple[list[str], str]:
    """Return the system's folders of settings, and the user's."""
    system = (os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":")
    return system, os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")


def _uv_has_an_index() -> bool:
    if any(map(os.environ.get, _UV_INDEX_VARIABLES)):
        return True
    system, user = _config_folders()
    files = [] if os.environ.get("UV_NO_CONFIG") else [f"{folder}/uv/uv.toml" for folder in (*system, "/etc", user)]
    for file in (*files, os.environ.get("UV_CONFIG_FILE", "")):
        with suppress(OSError):
            if _UV_INDEX_SETTING.search(Path(file).read_text(errors="replace")):
                return True
    return False


def _pip_settings() -> dict[str, str]:
    """Read the settings that `pip install` would use here. pip itself may not be installed."""
    system, user = _config_folders()
    mac = "/Library/Application Support/pip"
    folders = [*(f"{folder}/pip" for folder in system), "/etc", mac, "~/.pip", f"~{mac}", f"{user}/pip", sys.prefix]
    files = [os.path.expanduser(f"{folder}/pip.conf") for folder in folders]  # A later one overrides an earlier.
    named = os.environ.get("PIP_CONFIG_FILE", "")
    config = configparser.RawConfigParser()
    for file in () if named == os.devnull else (*files, named):
        with suppress(configparser.Error, UnicodeError):
            config.read(file)
    pairs = [pair for section in ("global", "install") if section in config for pair in config.items(section)]
    pairs += [(name[4:].lower(), value) for name, value in os.environ.items() if name.startswith("PIP_")]
    return {name.replace("_", "-"): value.strip() for name, value in pairs if value.strip()}


def _as_uv_variables(pip: dict[str, str]) -> dict[str, str]:
    """Translate pip's settings. They become variables and not flags, since other users can read a command line."""
    env = {variable: " ".join(pip[name].split()) for name, variable in _PIP_TO_UV.items() if name in pip}
    if "extra-index-url" in pip:
        env["UV_INDEX_STRATEGY"] = "unsafe-best-match"  # Like pip, take the best version of all the indexes.
    if "proxy" in pip:
        env["ALL_PROXY"] = pip["proxy"]
    if "index-url" in pip and "cert" not in pip:
        env["UV_SYSTEM_CERTS"] = "1"  # pip trusts the system's certificates, where a company puts its own.
    links = []
    for link in pip.get("find-links", "").split():
        if "://" in link:
            links.append(link)
        elif os.path.exists(path := os.path.expanduser(link)):  # pip skips a missing folder, where uv would fail.
            links.append(os.path.abspath(path))
    if links:
        env["UV_FIND_LINKS"] = ",".join(links)
    return env
