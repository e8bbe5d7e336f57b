"""Works out how many sessions a host can take, and asks for the descriptors that they need."""

import resource
from contextlib import suppress

MAX_SESSIONS = 500
_OPEN_FILES = 8192  # A session takes one. Many shells allow 256 or 1,024 unless asked for more.


def raise_descriptor_limit() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(_OPEN_FILES, hard)), hard))


def session_limit() -> int:
    """Return how many sessions fit. Under a low hard limit, half the descriptors are kept for indexes and workers."""
    return min(MAX_SESSIONS, resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 2)


def full_message(limit: int) -> str:
    message = f"The host already has {limit} sessions, which is its limit. Close some, then repeat this call."
    if limit < MAX_SESSIONS:
        message += f" For {MAX_SESSIONS}, raise `ulimit -Hn` to {2 * MAX_SESSIONS} or more and run `satori terminate`."
    return message
