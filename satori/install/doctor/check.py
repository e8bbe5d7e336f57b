"""The outcome of one check."""

from typing import Literal

from msgspec import Struct


class Check(Struct, frozen=True):
    """With a warning Satori works, less well. With a failure something does not work."""

    name: str
    status: Literal["ok", "warning", "failure"]
    message: str
    remedy: str = ""


def ok(name: str, message: str) -> Check:
    return Check(name, "ok", message)


def warning(name: str, message: str, remedy: str) -> Check:
    return Check(name, "warning", message, remedy)


def failure(name: str, message: str, remedy: str) -> Check:
    return Check(name, "failure", message, remedy)


def failure_from(name: str, problem: object, remedy: str) -> Check:
    """Our errors end with their remedy. `remedy` is for one that does not."""
    cause, stop, last = str(problem).strip().rpartition(". ")
    return failure(name, f"{cause}.", _sentence(last)) if stop else failure(name, _sentence(last), remedy)


def megabytes(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.1f} MB"


def _sentence(text: str) -> str:
    return f"{text.removesuffix('.')}."
