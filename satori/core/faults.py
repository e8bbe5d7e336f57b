"""Logs a bug without its message, which could quote source, a query or a repository's path."""

import errno
import logging
import os
import traceback

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def system_cause(error: BaseException) -> str:
    """The system's own words, if it is the cause. tantivy and LanceDB have those only within their messages."""
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno)
    return next((words for words in map(os.strerror, _NO_ROOM) if words in str(error)), "")


def describe_fault(error: BaseException) -> str:
    frames = (
        f"{'/'.join(frame.f_code.co_filename.split(os.sep)[-2:])}:{line} {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
    )
    cause = f" ({words})" if (words := system_cause(error)) else ""
    inner = "".join(f"\n{describe_fault(inner)}" for inner in getattr(error, "exceptions", ()))
    return "\n  ".join((f"{type(error).__name__}{cause}", *frames)) + inner


def log_fault(log: logging.Logger, error: BaseException) -> None:
    log.error("%s", describe_fault(error))
