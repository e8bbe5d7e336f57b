"""What an agent's start hook runs. It never fails, since that would disturb the agent."""

import os
from contextlib import suppress

from satori.launcher.guidance import GUIDANCE


def run(_options: object) -> int:
    with suppress(OSError):
        os.write(1, f"{GUIDANCE}\n".encode())
    return 0
