"""Defines the outcome of one check."""

from typing import Literal

from msgspec import Struct


class Check(Struct, frozen=True):
    """A warning means that Satori works less well, and a failure that something does not work."""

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
    """Turn an error into a failure. Our errors end with their remedy, so `remedy` is only for one that does not."""
    cause, stop, last = str(problem).strip().rpartition(". ")
    if stop:
        return failure(name, f"{cause}.", _sentence(last))
    return failure(name, _sentence(last), remedy)


def megabytes(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.1f} MB"


def _sentence(text: str) -> str:
    return f"{text.removesuffix('.')}."
