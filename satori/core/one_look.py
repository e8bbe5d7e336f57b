"""Lets a short step ask the file system each question only once, as finding the roots of several paths does.

No answer outlasts the step, or is seen by another thread.
"""

import functools
import threading
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class _Look(threading.local):
    answers: dict[tuple[object, str], Any] | None = None


_look = _Look()


def in_one_look(step: Callable[P, T]) -> Callable[P, T]:
    """Mark a step that neither waits nor writes, so that what it has seen of a folder holds until it ends."""

    @functools.wraps(step)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        if _look.answers is not None:
            return step(*args, **kwargs)
        _look.answers = {}
        try:
            return step(*args, **kwargs)
        finally:
            _look.answers = None

    return run


def asked_once(question: Callable[[str], T]) -> Callable[[str], T]:
    """Mark a question about a path. Outside such a step it is asked every time."""

    @functools.wraps(question)
    def ask(path: str) -> T:
        answers = _look.answers
        if answers is None:
            return question(path)
        key = question, path
        if key not in answers:
            answers[key] = question(path)
        answer: T = answers[key]
        return answer

    return ask
