"""Builds histories for tests. All commits have the same time, as those of a script or a rebase do."""

import os
import subprocess

from harness import git, write


def commit(root, message, files=(), removed=(), time="2024-03-01T12:00:00Z"):
    write(root, dict(files))
    for name in removed:
        (root / name).unlink()
    git(root, "add", "-A")
    env = os.environ | {"GIT_AUTHOR_DATE": time, "GIT_COMMITTER_DATE": time}
    command = ["git", "-c", "user.name=Ada", "-c", "user.email=ada@example.invalid", "commit", "-q", "--allow-empty"]
    subprocess.run([*command, "-m", message], cwd=root, env=env, check=True)
    return git(root, "rev-parse", "HEAD").strip()


def function(name, *changes):
    """Return a function that shares no line with one of another name, and has a line for each change."""
    lines = [f"{name}_items = load_{name}(order)", f"check_{name}({name}_items, order)"]
    lines += [f"{name}_items.apply({change!r})" for change in changes]
    return f"def {name}(order):\n" + "".join(f"    {line}\n" for line in lines) + f"    return {name}_items\n\n\n"


def subjects(reply):
    assert reply["status"] == "ok", reply
    return [each["subject"] for each in reply["commits"]]
