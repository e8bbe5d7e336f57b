"""The process that holds one work tree's commit messages. It goes on reading them between searches."""

import gc
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from satori.core.errors import SatoriError
from satori.core.parent import Parent, serve
from satori.history.finding import Finder
from satori.history.messages import Messages
from satori.history.wire import Found, Search
from satori.source.git import GitFailed


class _Server:
    """The reading thread is stopped for each search, so only one thread at a time uses the messages."""

    def __init__(self) -> None:
        self._finder: Finder | None = None
        self._reader: threading.Thread | None = None
        self._is_wanted = threading.Event()

    def handle(self, search: Search, parent: Parent[Found]) -> None:
        self._is_wanted.set()
        if self._reader:
            self._reader.join()
        else:
            parent.yield_priority()
        if self._finder is None or not self._finder.messages.can_move_to(search.checkout):
            self._finder = Finder(Messages(search.checkout))
        self._finder.messages.move_to(search.checkout)
        parent.reply(_answer(self._finder, search))
        self._is_wanted.clear()
        self._reader = threading.Thread(target=self._read_on, args=(self._finder.messages,), daemon=True)
        self._reader.start()

    def _read_on(self, messages: Messages) -> None:
        with suppress(GitFailed):  # The next search tries again, and reports it.
            _read(messages, self._is_wanted.is_set)


def _read(messages: Messages, should_stop: Callable[[], bool]) -> None:
    while not (messages.is_complete or messages.is_full or should_stop()):
        messages.read_more()


def _answer(finder: Finder, search: Search) -> Found:
    deadline = time.monotonic() + search.seconds
    messages = finder.messages
    failure = ""
    try:
        _read(messages, lambda: bool(messages.ancestors) and time.monotonic() > deadline)
    except GitFailed as error:
        failure = str(error)
    try:
        found = finder.find(search)
    except SatoriError as error:
        return Found(refusal=str(error))
    except GitFailed as error:
        return Found(failure=str(error))
    found.failure = failure
    return found


if __name__ == "__main__":
    gc.freeze()
    serve(Search, _Server().handle)
