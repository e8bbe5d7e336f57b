"""Logs a bug without its message, which could quote source, a query or a repository's path."""

import logging
import os
import traceback


def describe_fault(error: BaseException) -> str:
    frames = (
        f"{'/'.join(frame.f_code.co_filename.split(os.sep)[-2:])}:{line} {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
    )
    cause = f" ({os.strerror(error.errno)})" if isinstance(error, OSError) and error.errno else ""
    inner = "".join(f"\n{describe_fault(inner)}" for inner in getattr(error, "exceptions", ()))
    return "\n  ".join((f"{type(error).__name__}{cause}", *frames)) + inner


def log_fault(log: logging.Logger, error: BaseException) -> None:
    log.error("%s", describe_fault(error))
