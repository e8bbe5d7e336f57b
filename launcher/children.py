"""How Satori starts its own processes."""

import sys


def module_command(module: str, *arguments: str) -> list[str]:
    # -P keeps the working directory off the import path: it may be a repository that nobody has vetted.
    return [sys.executable, "-P", "-m", module, *arguments]
