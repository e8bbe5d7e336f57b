"""Runs uv or pip, for what cannot be copied from this machine. Neither need be in the running environment."""

import ctypes
import importlib.util
import os
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote

from satori.core.errors import SatoriError
from satori.launcher.variables import CREDENTIALS

SECONDS = 1800
_QUOTED_LINES = 6
_PR_SET_PDEATHSIG = 1
_USER = re.compile(r"(?<=://)[^/\s]*@")
_QUERY = re.compile(r"(://[^\s?#]*)\?([^\s#]*)")


def without_credentials(text: str) -> str:
    """URLs lose their user, password and query. Over ssh a user alone is no secret, and is needed."""

    def user(found: re.Match[str]) -> str:
        return found[0] if found.string[: found.start()].endswith("ssh://") and ":" not in found[0] else ""

    return _QUERY.sub(r"\1", _USER.sub(user, text))


def install(words: list[str], python: Path, work: Path, failure: str) -> None:
    """`words` follow `pip install`. `failure` begins the error's message."""
    program, secrets = _program(python), [secret for word in words for secret in _secrets(word)]
    # Where it installs is ours to say; the index, proxy and certificates are the user's.
    ignored = ("PYTHON", "VIRTUAL_ENV", "PIP_TARGET", "PIP_PREFIX", "PIP_ROOT", "UV_SYSTEM_PYTHON", *CREDENTIALS)
    env = {name: value for name, value in os.environ.items() if not name.startswith(ignored)}
    env |= {"TMPDIR": str(work), "NO_COLOR": "1", "PIP_USER": "0", "PIP_REQUIRE_VIRTUALENV": "0", "PIP_NO_INPUT": "1"}
    env |= {"PIP_DISABLE_PIP_VERSION_CHECK": "1", "GIT_TERMINAL_PROMPT": "0"}
    env |= {"UV_LINK_MODE": "copy"} if env.get("UV_LINK_MODE") == "symlink" else {}
    command = [*program, "--quiet", *(["--no-cache-dir"] if secrets else []), *words]
    try:
        done = _run(command, env)
    except subprocess.TimeoutExpired:
        raise SatoriError(f"{failure} within {SECONDS // 60} minutes. Check the network, and try again.") from None
    if done.returncode:
        said = without_credentials(done.stdout.decode(errors="replace"))
        for secret in secrets:
            said = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", "***", said)  # Not `u` within every word.
        lines = "".join(f"\n  {line[:300]}" for line in [*filter(str.strip, said.splitlines())][-_QUOTED_LINES:])
        name = "uv" if program[1] == "pip" else "pip"
        raise SatoriError(f"{failure}. Check that it can be reached from here, and try again. {name} said:{lines}")


def _run(command: list[str], env: dict[str, str]) -> subprocess.CompletedProcess[bytes]:
    """It dies with this process, or it would go on writing into what the next run clears away."""
    prctl = getattr(ctypes.CDLL(None), "prctl", None)
    return subprocess.run(
        command,
        env=env,
        cwd="/",  # uv takes settings from the folders around it.
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=SECONDS,
        preexec_fn=(lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)) if prctl else None,
    )


def _secrets(word: str) -> list[str]:
    if without_credentials(word) == word:
        return []
    parts = [part for user in _USER.findall(word) for part in user[:-1].split(":")]
    parts += [pair.rpartition("=")[2] for _, query in _QUERY.findall(word) for pair in query.split("&")]
    return sorted({form for part in parts for form in (part, unquote(part)) if form}, key=len, reverse=True)


def _program(python: Path) -> list[str]:
    """Each reads only its own settings, so the one that installed this copy comes first."""
    uv = [path, "pip", "install", "--python", str(python)] if (path := shutil.which("uv")) else None
    if uv and (metadata.distribution("msgspec").read_text("INSTALLER") or "").strip() == "uv":
        return uv
    # Debian's Python may come without ensurepip, and has its wheels elsewhere.
    places = Path(sysconfig.get_path("stdlib"), "ensurepip/_bundled"), sysconfig.get_config_var("WHEEL_PKG_DIR")
    wheels = [wheel / "pip" for place in places if place for wheel in sorted(Path(place).glob("pip-*.whl"))]
    spec = importlib.util.find_spec("pip")
    if spec and spec.origin and (runner := Path(spec.origin).with_name("__pip-runner__.py")).exists():
        return [str(python), "-I", str(runner), "install"]
    if wheels:
        return [str(python), "-I", str(wheels[-1]), "install"]
    if uv:
        return uv
    if path := shutil.which("pip3") or shutil.which("pip"):
        return [path, "--python", str(python), "install"]
    raise SatoriError(f"This needs uv or pip, and neither is on PATH or in {sys.prefix}. Install one, and try again.")
