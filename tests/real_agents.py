"""Runs real agents in a scratch home, set to talk to a mock model and to nothing else."""

import json
import os
import signal
import subprocess
from contextlib import suppress

from harness import TIMEOUT, write
from mock_model import replies_in

CODEX_CONFIG = """\
# The user's own settings.
model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false

[model_providers.mock]
name = "mock"
base_url = "{url}"
wire_api = "responses"
"""
GEMINI_CONFIG = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
}
_QUIET = ("OPENCODE_DISABLE_AUTOUPDATE", "OPENCODE_DISABLE_MODELS_FETCH", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC")
_TURN = {"codex": ("exec", "hi"), "opencode": ("run", "hi")}


class Agents:
    def __init__(self, world, model):
        self.world = world
        self.model = model
        provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": model.url}, "models": {"m": {}}}
        opencode = {"autoupdate": False, "share": "disabled", "model": "mock/m", "enabled_providers": ["mock"]}
        files = {
            ".codex/config.toml": CODEX_CONFIG.format(url=model.url),
            ".config/opencode/opencode.json": json.dumps(opencode | {"provider": {"mock": provider}}, indent=2),
            ".gemini/settings.json": json.dumps(GEMINI_CONFIG, indent=2),
        }
        write(world.home, files)
        # None of Satori's variables: an agent started from a desktop has none.
        self.env = {name: value for name, value in world.env.items() if not name.startswith("SATORI_")}
        self.env |= dict.fromkeys(_QUIET, "1")
        self.env["npm_config_offline"] = "true"  # OpenCode would fetch its plugin library in the background.

    def run(self, *command, cwd=None, timeout=2 * TIMEOUT, **env):
        """Run the agent, and return its output.

        What it leaves in its process group is ended, but a host has left that group.
        """
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        cwd = cwd or self.world.folder
        env = self.env | {"PWD": str(cwd)} | env
        with subprocess.Popen(command, cwd=cwd, env=env, start_new_session=True, **streams) as process:
            try:
                output, _ = process.communicate(timeout=timeout)
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
        assert process.returncode == 0, output
        return output

    def converse(self, agent, root, calls, **env):
        """Have an agent make these calls, and return what the model received for each.

        A call is a tool with its arguments, or with a function that makes them from the earlier replies.
        """
        self.model.calls = calls
        self.model.requests = []
        output = self.run(agent, *_TURN[agent], cwd=root, **env)
        assert len(self.model.requests) == len(calls) + 1, output
        return replies_in(self.model.requests[-1])
