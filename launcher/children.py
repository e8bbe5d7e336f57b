"""How Satori starts its own processes."""

import sys


def module_command(module: str, *arguments: str) -> list[str]:
    # -P keeps the working directory off the import path: it may be a repository that nobody has vetted.
    # -I does too, and a managed runtime uses it to be deaf to PYTHONPATH and the like.
    return [sys.executable, "-I" if sys.flags.isolated else "-P", "-m", module, *arguments]
