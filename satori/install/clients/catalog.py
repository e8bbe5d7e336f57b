"""Describes each coding agent as data. A path may begin with `~` or `${VARIABLE:-default}`."""

import os
import re
import shutil
import sys
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from satori.launcher.variables import ADDRESSES, ALIASES, CREDENTIALS, PACKAGE_VARIABLES, WORKSPACE
from satori.models.variables import KEYS
from satori.search.rerank.settings import Bounds

NAME = "satori"  # Our entry's name.
COMMAND = "LAUNCHER"  # It stands for the launcher's path in an entry.
OPEN_FOLDER = "${workspaceFolder}"  # Cursor and VS Code replace it with the window's folder.
SESSION_START, SUBAGENT_START = "SessionStart", "SubagentStart"


class Edition(Struct, frozen=True):
    """One build of a client, or one side of it, that has a config of its own."""

    title: str
    folder: str  # It shows that the edition is installed.
    config: str


class Client(Struct, frozen=True):
    name: str
    title: str
    programs: tuple[str, ...]
    folders: tuple[str, ...]  # Like a program or a config file, each shows that it is installed.
    configs: tuple[str, ...]  # The one that it prefers comes first, the one to create last.
    servers: str  # The key that holds the entries.
    entry: dict[str, Any]
    env_key: str = "env"
    inherits: bool = False  # Whether a server gets the client's whole environment.
    expands: bool = True  # Whether it replaces references to variables in an entry.
    guidance: tuple[str, ...] = ()  # It reads the first that is not empty.
    guidance_fallback: str = ""  # Another client's file, which it reads while it has none of its own.
    guidance_limit: int = 0  # The most characters that it reads of that file.
    hooks: str = ""  # The file that holds its hooks.
    hook_events: tuple[str, ...] = ()  # When it is to run ours.
    hook_note: str = ""  # What its user must know once they are written.
    starts_at_home: bool = False  # Whether it starts a server in the home folder, and not in the workspace.
    other_editions: tuple[Edition, ...] = ()


_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
# Codex passes on only what is named. SATORI_HOME is not: the launcher knows its own state root.
_FORWARDED = [
    *CREDENTIALS,
    *(name for name in KEYS.values() if name not in ADDRESSES),
    *(f"SATORI_LATEON_{bound.upper()}" for bound in Bounds.__struct_fields__),
    *ALIASES,
    *ADDRESSES,
    *("HF_ENDPOINT", "HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_TOKEN", "SSL_CERT_FILE", "SSL_CERT_DIR"),
    *_PROXIES,
    *(name.lower() for name in _PROXIES),
    *PACKAGE_VARIABLES,  # Of these, XDG_CONFIG_HOME also says where git's global ignore file is.
]

_RUN = {"command": COMMAND, "args": ["mcp"]}
_BY_REFERENCE = {name: f"${{env:{name}}}" for name in CREDENTIALS}
_WITH_WORKSPACE = _BY_REFERENCE | {WORKSPACE: OPEN_FOLDER}
_XDG = "${XDG_CONFIG_HOME:-~/.config}"
_CODEX = "${CODEX_HOME:-~/.codex}"
_CLAUDE = "${CLAUDE_CONFIG_DIR:-~/.claude}"
_GEMINI = "${GEMINI_CLI_HOME:-~}/.gemini"
_WINDSURF = "~/.codeium/windsurf"
_APPLICATIONS = "~/Library/Application Support" if sys.platform == "darwin" else _XDG
_CODE = f"{_APPLICATIONS}/Code/User"
_INSIDERS = f"{_APPLICATIONS}/Code - Insiders/User"
_SERVER = "~/.vscode-server"  # VS Code uses this over WSL or SSH, and in a container.
_INSIDERS_SERVER = "~/.vscode-server-insiders"

_ALL = (
    Client(
        "codex",
        "Codex",
        programs=("codex",),
        folders=(_CODEX,),
        configs=(f"{_CODEX}/config.toml",),
        servers="mcp_servers",
        entry=_RUN | {"env_vars": _FORWARDED},
        expands=False,
        guidance=(f"{_CODEX}/AGENTS.override.md", f"{_CODEX}/AGENTS.md"),
        hooks=f"{_CODEX}/hooks.json",
        hook_events=(SESSION_START,),
        hook_note="The start hook runs only once you have approved it with /hooks.",
    ),
    Client(
        "claude",
        "Claude Code",
        programs=("claude",),
        folders=(_CLAUDE,),
        configs=("${CLAUDE_CONFIG_DIR:-~}/.claude.json",),
        servers="mcpServers",
        entry={"type": "stdio", **_RUN, "env": {}},
        inherits=True,
        guidance=(f"{_CLAUDE}/CLAUDE.md",),
        hooks=f"{_CLAUDE}/settings.json",
        hook_events=(SESSION_START, SUBAGENT_START),
    ),
    Client(
        "opencode",
        "OpenCode",
        programs=("opencode",),
        folders=(f"{_XDG}/opencode",),
        configs=(f"{_XDG}/opencode/opencode.jsonc", f"{_XDG}/opencode/opencode.json"),
        servers="mcp",
        entry={"type": "local", "command": [COMMAND, "mcp"]},
        env_key="environment",
        inherits=True,
        guidance=(f"{_XDG}/opencode/AGENTS.md",),
        guidance_fallback="~/.claude/CLAUDE.md",
    ),
    Client(
        "cursor",
        "Cursor",
        programs=("cursor", "cursor-agent"),
        folders=("~/.cursor",),
        configs=("~/.cursor/mcp.json",),
        servers="mcpServers",
        entry=_RUN | {"env": _WITH_WORKSPACE},
        starts_at_home=True,
    ),
    Client(
        "gemini",
        "Gemini CLI",
        programs=("gemini",),
        folders=(_GEMINI,),
        configs=(f"{_GEMINI}/settings.json",),
        servers="mcpServers",
        entry=_RUN | {"env": {name: f"${{{name}}}" for name in CREDENTIALS}},
        guidance=(f"{_GEMINI}/GEMINI.md",),
    ),
    Client(
        "vscode",
        "VS Code",
        programs=("code", "code-insiders"),
        folders=(_CODE,),
        configs=(f"{_CODE}/mcp.json",),
        servers="servers",
        entry={"type": "stdio", **_RUN, "env": _WITH_WORKSPACE},
        starts_at_home=True,
        other_editions=(
            Edition("VS Code Insiders", _INSIDERS, f"{_INSIDERS}/mcp.json"),
            Edition("VS Code (remote)", _SERVER, f"{_SERVER}/data/User/mcp.json"),
            Edition("VS Code Insiders (remote)", _INSIDERS_SERVER, f"{_INSIDERS_SERVER}/data/User/mcp.json"),
        ),
    ),
    Client(
        "windsurf",
        "Windsurf",
        programs=("windsurf",),
        folders=(f"{_XDG}/devin", _WINDSURF),
        configs=(f"{_XDG}/devin/mcp_config.json", f"{_WINDSURF}/mcp_config.json"),
        servers="mcpServers",
        entry=_RUN | {"env": _BY_REFERENCE},
        guidance=(f"{_WINDSURF}/memories/global_rules.md",),
        guidance_limit=6000,
    ),
)
CLIENTS = {client.name: client for client in _ALL}


def locate(template: str) -> Path:
    path = re.sub(r"^\$\{(\w+):-(.*?)\}", lambda match: os.environ.get(match[1]) or match[2], template)
    return Path(os.path.expanduser(path)).absolute()


def editions(client: Client) -> list[Client]:
    """Return each edition that is installed as a client of its own, or the usual one if none is."""
    usual = replace(client, other_editions=())
    others = [
        replace(usual, title=edition.title, folders=(edition.folder,), configs=(edition.config,))
        for edition in client.other_editions
    ]
    return [each for each in (usual, *others) if _has_files(each)] or [usual]


def is_detected(client: Client) -> bool:
    return any(map(_has_files, editions(client))) or any(map(shutil.which, client.programs))


def _has_files(client: Client) -> bool:
    return any(os.path.lexists(locate(template)) for template in client.folders + client.configs)
