"""Lists the reasons for leaving a file out. The keys are what `status` reports."""

import errno

from msgspec import Struct

_INCLUDE = "add it to `include` under [index] in satori.toml"

# reason: (cause, remedy)
REASONS = {
    "secret": ("it may hold secrets", "nothing lifts this rule"),
    "version_control": ("it is a version control system's own data", "nothing lifts this rule"),
    "state": ("it is Satori's own state", "nothing lifts this rule"),
    "notes": ("it is in the notes folder", "with memory on, `search_memory` and `satori notes` read those"),
    "symlink": ("it is a symbolic link", "use the file it points to, in its own repository"),
    "special_file": ("it is not a regular file", "only regular files are read"),
    "bad_name": ("its name holds control characters or is not UTF-8", "rename it"),
    "worktree": ("it is another git worktree", "pass it as `path`: it is its own root"),
    "excluded": ("satori.toml excludes it", "remove it from `exclude`"),
    "satoriignore": ("a .satoriignore leaves it out", f"remove that rule, or {_INCLUDE}"),
    "gitignore": ("git ignores it", _INCLUDE),
    "dependency": ("it is a dependency", _INCLUDE),
    "generated": ("it is generated output", _INCLUDE),
    "lock_file": ("it is a lock file", _INCLUDE),
    "bundle": ("it is a minified bundle", _INCLUDE),
    "source_map": ("it is a source map", _INCLUDE),
    "snapshot": ("it is a test snapshot", _INCLUDE),
    "log": ("it is a log", _INCLUDE),
    "database": ("it is a database", _INCLUDE),
    "binary": ("it is binary", "only text is indexed"),
    "profile": ("the profile does not take this kind of file", f'set `profile = "all-text"`, or {_INCLUDE}'),
    "too_large": ("it is larger than `max_file_bytes`", "raise that under [index] in satori.toml"),
    "unreadable": ("it cannot be read", "check its permissions"),
}


class Skip(Struct, frozen=True):
    reason: str
    rule: str = ""  # The pattern, and where it is written.
    depends_on_content: bool = False  # Or on the entry's metadata: not only on its name and the rules.
    transient: bool = False  # It may end with no change to the entry, as an I/O error can.

    def explain(self) -> str:
        cause, remedy = REASONS[self.reason]
        return f"{cause} ({self.rule}); {remedy}" if self.rule else f"{cause}; {remedy}"


def unreadable(error: OSError) -> Skip:
    """Turn a failure to read an entry into a skip. Raise it instead if this process has run out of something."""
    if error.errno in (errno.EMFILE, errno.ENFILE, errno.ENOMEM):
        raise error
    return Skip(
        "unreadable", error.strerror or "", depends_on_content=True, transient=not isinstance(error, PermissionError)
    )
