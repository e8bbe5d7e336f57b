"""Turns `install`'s flags into settings. They go into config.toml, so that the command line and all agents agree."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from satori import profiles
from satori.core.errors import Denied, Invalid
from satori.index.roots import check_root, root_of
from satori.install.clients.record import ClientRecord
from satori.install.editing import toml
from satori.install.editing.document import Document
from satori.install.editing.editor import Edit, Editor
from satori.install.editing.syntax import Refused
from satori.launcher.variables import MEMORY, OFF, ON, is_session_variable
from satori.models.lateon_files import EXTRA as RERANKER_EXTRA
from satori.models.variables import (
    DIMENSION,
    FORMAT,
    KEYS,
    MODEL,
    PROFILE,
    PROVIDER,
    RERANKER,
    STORE,
    Variables,
    config_path,
    read_config,
)
from satori.models.vector_config import credentials_from, destinations, vector_config_from
from satori.source.config import FILE_NAME, load_config

_OLLAMA = "OLLAMA_HOST"
_VOYAGE = "SATORI_VOYAGE_URL"
_MILVUS = "MILVUS_ADDRESS"
_LATEON_SETTINGS = ("SATORI_LATEON_MODEL_PATH", "SATORI_LATEON_PROFILE")

TURNED_OFF = "The reranker is now off unless it is asked for. `satori install --reranker` turns it on again."


class Flags(Struct, frozen=True):
    runtime: str | None = None
    reranker: str | None = None
    ollama_model: str | None = None
    vector_store: str | None = None
    memory: bool | None = None


def has_unasked_reranker(record: ClientRecord) -> bool:
    """Detect the LateOn that the first release chose for everyone. Only a setting of LateOn shows that it is wanted."""
    config = read_config()
    if record.reranker_is_opt_in or any(name in config for name in _LATEON_SETTINGS):
        return False
    return config.get(PROFILE) == "offline" and config.get(RERANKER) == "lateon"


def stored_choices(record: ClientRecord) -> dict[str, str]:
    """Read config.toml, by variable, and leave out a reranker that nobody asked for."""
    return _without(read_config(), RERANKER) if has_unasked_reranker(record) else read_config()


def extras_for(*settings: Mapping[str, str]) -> list[str]:
    """Name the package's extras that any of these settings needs."""
    needs = {"milvus": (STORE, "milvus"), RERANKER_EXTRA: (RERANKER, "lateon")}
    return [
        extra for extra, (name, value) in needs.items() if any(each.get(name, "").lower() == value for each in settings)
    ]


def choose(flags: Flags, record: ClientRecord) -> dict[str, str]:
    """Return config.toml as it is to be, by variable. Raise Invalid if no session could run on it."""
    chosen = stored_choices(record)
    earlier = Variables({}, chosen)
    shell = in_this_shell({})
    provider = earlier[PROVIDER].lower()
    if flags.runtime or flags.ollama_model:
        profile = "connected" if flags.runtime == "voyage" else "offline"
        local_provider = "ollama" if flags.ollama_model else "potion"
        provider = "voyage" if profile == "connected" else local_provider
        if profile != earlier[PROFILE].lower():
            chosen = _without(chosen, PROVIDER) | {PROFILE: profile}
            if chosen.get(RERANKER, "").lower() == ("lateon" if profile == "connected" else "voyage"):
                del chosen[RERANKER]  # It belongs to the profile that is left.
        if provider != earlier[PROVIDER].lower():
            chosen = _without(chosen, PROVIDER, MODEL, DIMENSION)
            if provider != "ollama":
                chosen.pop(_OLLAMA, None)
    if flags.ollama_model:
        if flags.ollama_model != chosen.get(MODEL):
            chosen = _without(chosen, DIMENSION)
        chosen |= {PROVIDER: "ollama", MODEL: flags.ollama_model}
    chosen.setdefault(PROFILE, "offline")
    if flags.reranker:
        chosen[RERANKER] = flags.reranker
    if flags.vector_store:
        chosen[STORE] = flags.vector_store
        if flags.vector_store != "milvus":
            chosen.pop(_MILVUS, None)
    if flags.memory is not None:
        chosen = _without(chosen, MEMORY) | ({MEMORY: "on"} if flags.memory else {})
    # An agent started from a desktop does not see this shell, so the addresses that the flags need are kept.
    needed = {_OLLAMA: flags.ollama_model, _VOYAGE: flags.runtime == "voyage", _MILVUS: flags.vector_store == "milvus"}
    addresses = {name: shell[name] for name, is_needed in needed.items() if is_needed and name in shell}
    variables = Variables(addresses, chosen)
    vector_config = vector_config_from(variables, os.getcwd())
    credentials = credentials_from(variables, provider)
    plain = {_OLLAMA: credentials.url, _VOYAGE: credentials.url, _MILVUS: vector_config.address}
    chosen |= {name: plain[name] for name in addresses if plain[name]}
    # Each of these calls raises Invalid for a bad setting.
    for variables in (Variables({}, chosen), in_this_shell(chosen)):
        variables.choice(RERANKER, ("lateon", "voyage", "none"))
        variables.choice(MEMORY, ON + OFF)
        credentials_from(variables, vector_config_from(variables, os.getcwd()).provider)
    return chosen


def in_this_shell(config: Mapping[str, str]) -> Variables:
    return Variables({name: value for name, value in os.environ.items() if is_session_variable(name)}, config)


def destinations_of(config: Mapping[str, str]) -> list[str]:
    """List where indexing sends data by these settings alone. The list is empty if no session could run on them."""
    with suppress(Invalid):
        stored = Variables({}, config)
        vector_config = vector_config_from(stored, os.getcwd())
        return destinations(vector_config, credentials_from(stored, vector_config.provider))
    return []


def recover_choices() -> None:
    """Put right what an interrupted edit of config.toml left. The file is read before it is edited again."""
    try:
        Editor(rehearsal=False).recover(Path(config_path()))
    except Refused as refusal:
        raise Invalid(f"{config_path()} {refusal}, and run this again.") from None


def write_choices(editor: Editor, chosen: Mapping[str, str]) -> bool:
    stored = read_config()

    def edit(text: str | None) -> str:
        document = Document(toml, text or "")
        if "format" not in document.data:
            document.set(("format",), FORMAT)
        for dotted, name in KEYS.items():
            if name in chosen and chosen[name] != stored.get(name):
                document.set(tuple(dotted.split(".")), chosen[name])
            elif name in stored and name not in chosen:
                document.remove(tuple(dotted.split(".")))
        return document.text

    values = [value for value in (*stored.values(), *chosen.values()) if "@" not in value and "?" not in value]
    words = [*KEYS, *(part for dotted in KEYS for part in dotted.split(".")), *map(toml.spell, values)]
    return _change(editor, Path(config_path()), edit, f"format {FORMAT} {' '.join(words)}")


def profile_path() -> Path:
    """Return the path of satori.toml at the root of the repository that the shell is in."""
    root = root_of(os.path.realpath(os.getcwd()))
    try:
        check_root(root)
    except Denied:
        raise Invalid(f"--profile writes a repository's {FILE_NAME}, and {root} is none. Run it inside one.") from None
    # A clone is not trusted, and its link could lead to any file of the user's.
    path = Path(root, FILE_NAME)
    if not path.resolve().is_relative_to(root):
        raise Invalid(f"{path} is a link out of the repository. Set `index.profile` in its target yourself.")
    return path


def write_profile(editor: Editor, path: Path, profile: str) -> bool:
    def edit(text: str | None) -> str:
        document = Document(toml, text or "")
        if document.get(("index", "profile")) != profile:
            document.set(("index", "profile"), profile)
        return document.text

    return _change(editor, path, edit, f"index profile index.profile {toml.spell(list(profiles.load('profiles')))}")


def flaw_beside_the_profile() -> list[str]:
    """List what else in satori.toml keeps the repository from being searched."""
    try:
        load_config(str(profile_path().parent))
    except Invalid as error:
        return [f"This repository cannot be searched: {error}"]
    return []


def _change(editor: Editor, path: Path, edit: Edit, ours: str) -> bool:
    try:
        return editor.change(path, edit, ours)
    except Refused as refusal:
        raise Invalid(f"{path} {refusal}, and run this again. It is left as it was.") from None


def _without(values: Mapping[str, str], *names: str) -> dict[str, str]:
    return {name: value for name, value in values.items() if name not in names}
