"""Works out the session that a client's entry would start: its variables, and the settings that a host would read."""

import os
import re
from collections.abc import Mapping

from satori.api.settings import Settings
from satori.core.errors import Invalid
from satori.install.clients.catalog import Client
from satori.install.clients.inspection import Inspection
from satori.install.trial import Start
from satori.launcher.variables import CREDENTIALS, is_session_variable
from satori.models.variables import ENVIRONMENT

ENTRY = "client entry"
FOLDER = "a local folder"

# What a client passes on even if it keeps the rest of its environment to itself.
_ALWAYS = ("HOME", "PATH", "USER", "LOGNAME", "SHELL", "LANG", "LC_ALL", "TERM", "TMPDIR", "TZ")


class Setup:
    """The settings of one session. `literal` holds the variables that the entry itself sets."""

    def __init__(
        self, title: str, env: Mapping[str, str], literal: Mapping[str, str], start: Start = Start.IN_WORKSPACE
    ) -> None:
        """Raise Invalid where the session's first search would."""
        self.title = title
        self.env = {**env, **literal}
        self._literal = literal
        self.start = start
        if any("\0" in name + value or "=" in name for name, value in literal.items()):
            raise Invalid("its entry sets a variable that no process can have: one with a NUL or a `=`. Remove it.")
        passed = {name: value for name, value in self.env.items() if is_session_variable(name)}
        settings = Settings(passed, os.getcwd())
        self.variables = settings.variables
        self.vector_config = settings.vector_config
        self.credentials = settings.credentials
        self.reranking = settings.reranking
        self.has_memory = settings.has_memory

    def origin(self, name: str) -> str:
        origin = self.variables.origin(name)
        return ENTRY if origin == ENVIRONMENT and self.variables.called(name) in self._literal else origin

    def redact(self, text: object) -> str:
        """Take models' folders and credentials out of a message that doctor did not write itself."""
        text = str(text)
        models = (self.vector_config.model, self.reranking.model if self.reranking else "")
        for folder in sorted(filter(os.path.isabs, models), key=len, reverse=True):
            text = text.replace(folder, "the model's folder")
        return without_credentials(text, self.env)


def passed_on(client: Client, entry: Inspection) -> dict[str, str]:
    """Return the variables that the client would give its server, if it were started from this shell."""
    env = {name: value for name, value in os.environ.items() if client.inherits or name in _ALWAYS}
    return env | {name: os.environ[source] for name, source in entry.forwarded.items() if source in os.environ}


def start_of(client: Client, entry: Inspection) -> Start:
    """Say how the client would start the launcher. A command of the user's own may find the workspace by itself."""
    if not (client.starts_at_home and entry.ours):
        return Start.IN_WORKSPACE
    return Start.AT_HOME_NAMING_WORKSPACE if entry.names_workspace else Start.AT_HOME


def without_credentials(text: str, env: Mapping[str, str]) -> str:
    for name in (*CREDENTIALS, "HF_TOKEN"):
        value = env.get(name, "").strip()
        if len(value) > 5:  # A shorter one would only garble other words.
            # One that was also put into another variable is quoted from there: cut short, and in lower case.
            text = re.sub(f"{re.escape(value)}|{re.escape(value[:50])}", f"<{name}>", text, flags=re.IGNORECASE)
    return text


def shown(model: str) -> str:
    return FOLDER if os.path.isabs(model) else model
