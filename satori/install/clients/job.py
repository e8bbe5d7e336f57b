"""Puts a client's entry, guidance and hook in place, or takes them out."""

import json
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from satori.install.clients.catalog import NAME, Client, editions, locate
from satori.install.clients.entry import put_entry, remove_entry, wanted_entry
from satori.install.clients.guidance import BLOCK, has_guidance, with_guidance, without_guidance
from satori.install.clients.hook import put_hooks, remove_hooks, wanted_hooks
from satori.install.clients.inspection import config_path, document_of, entry_in, inspect, is_ours
from satori.install.clients.record import ClientRecord, Trace, Wishes
from satori.install.editing.document import Document
from satori.install.editing.editor import Editor
from satori.install.editing.syntax import Refused

ENTRY, GUIDANCE, HOOK = "entry", "guidance", "hook"
_NOTHING = "{}\n"


def places(client: Client, part: str, record: ClientRecord) -> list[Path]:
    """List the files that the client reads today, and those that we wrote. Its variables may have changed since."""
    configs = (*client.configs, *(edition.config for edition in client.other_editions))
    templates = {ENTRY: configs, GUIDANCE: client.guidance, HOOK: (client.hooks,)}[part]
    recorded = (Path(trace.path) for trace in record.traces_of(client.name, part))
    return list(dict.fromkeys([*recorded, *map(locate, filter(None, templates))]))


class Job:
    """One client's part of a command. A file that is refused becomes a problem, and the rest goes on."""

    def __init__(self, client: Client, editor: Editor, record: ClientRecord, shared: Collection[str]) -> None:
        self.client = client
        self._editor = editor
        self._record = record
        self._shared = shared  # The real paths of the guidance files that other clients still need.
        self.written: list[tuple[str, Path]] = []
        self.removed: list[tuple[str, Path]] = []
        self.notes: list[str] = []
        self.problems: list[str] = []
        self.configured = False  # Whether our entry is, or may be, in its config afterwards.

    def install(self, wishes: Wishes) -> None:
        client = self.client
        for edition in editions(client):
            path = config_path(edition)
            with self._trying(path):
                self._put_entry(path)
        if not self.configured:
            return
        self._record.clients[client.name] = wishes
        traces = (self._record.trace(client.name, ENTRY, path) for _, path in self.written)
        if any(trace and trace.adopted for trace in traces):
            self.notes.append(f"Your own `{NAME}` entry now runs the launcher. `satori uninstall` puts it back.")
        if wishes.guidance is False:
            self._remove(GUIDANCE)
        elif wishes.guidance and client.guidance:
            self._guide()
        if wishes.hook is False:
            self._remove(HOOK)
        elif wishes.hook and client.hooks:
            path = locate(client.hooks)
            with self._trying(path):
                edit = _text_edit(path, lambda document, trace: put_hooks(document, client, trace))
                if self._put(HOOK, path, edit) and client.hook_note:
                    self.notes.append(client.hook_note)

    def update(self) -> None:
        """Give our entries what they lack, but add no entry."""
        for path in places(self.client, ENTRY, self._record):
            if NAME in self._peek(path):
                with self._trying(path):
                    if is_ours(entry_in(self.client, path)):
                        self._put_entry(path)

    def uninstall(self) -> None:
        entries = [found for found in map(inspect, editions(self.client)) if found.configured]
        if entries and not any(found.ours for found in entries) and self.client.name not in self._record.clients:
            # Its guidance and hook, if it has any, belong to another state root.
            self.notes.append(
                f"The `{NAME}` entry in {entries[0].path} does not run this launcher, and stays. "
                "If it was installed with another SATORI_HOME, uninstall with that."
            )
            return
        self._remove(ENTRY)
        self.configured = bool(self.problems)
        self._remove(GUIDANCE)
        self._remove(HOOK)
        if not self.problems:
            self._record.clients.pop(self.client.name, None)

    def _put_entry(self, path: Path) -> None:
        self._put(ENTRY, path, _text_edit(path, lambda document, trace: put_entry(document, self.client, trace)))
        self.configured = True

    def _guide(self) -> None:
        paths = [locate(template) for template in self.client.guidance]
        path = next((path for path in paths if self._peek(path).strip()), paths[-1])
        with self._trying(path, ", or pass --no-guidance"):
            text = self._editor.read(path)
            limit = self.client.guidance_limit
            fallback = locate(self.client.guidance_fallback)
            made_by_us = text is None or (str(path) in self._record.created and not without_guidance(text))
            if self.client.guidance_fallback and made_by_us and (theirs := self._peek(fallback)):
                self._remove(GUIDANCE)
                if not has_guidance(theirs):
                    self.notes.append(f"No guidance is written: a new {path} would hide {fallback} from it.")
            elif limit and len(with_guidance(text or "")) > limit and not has_guidance(text or ""):
                self.notes.append(f"No guidance is written: {path} would pass its limit of {limit:,} characters.")
            else:
                self._put(GUIDANCE, path, lambda text, _: with_guidance(text))

    def _put(self, part: str, path: Path, edit: Callable[[str, Trace], str]) -> bool:
        """Edit a file, and return whether it changed. The record is updated first, so it is saved before the file."""
        record = self._record
        earlier = record.trace(self.client.name, part, path) or Trace(self.client.name, part, str(path))
        traces = list(record.traces)
        created = list(record.created)

        def recorded(text: str | None) -> str:
            trace = Trace(earlier.client, part, earlier.path, list(earlier.steps), earlier.adopted)
            new = edit(text or "", trace)
            if new != text or earlier not in traces:
                made = [place for place in (path, *path.parents) if text is None and not os.path.lexists(place)]
                # Ours was there, so its record is lost or names an old home. The file goes if nothing else is in it.
                if new == text or (part != GUIDANCE and earlier not in traces and not trace.steps):
                    made.append(path)
                record.traces = [*(other for other in traces if other != earlier), trace]
                record.created = sorted({*created, *map(str, made)})
            return new

        try:
            changed = self._editor.change(path, recorded, self._own_text(part), 0o666 if part == GUIDANCE else 0o600)
        except Refused:
            record.traces = traces
            record.created = created
            raise
        if changed:
            self.written.append((part, path))
        return changed

    def _remove(self, part: str) -> None:
        for path in places(self.client, part, self._record):
            trace = self._record.trace(self.client.name, part, path)
            # A file that is broken, but has nothing of ours, is not our concern.
            if not trace and NAME not in self._peek(path):
                continue
            with self._trying(path):
                if part != GUIDANCE or os.path.realpath(path) not in self._shared:
                    self._remove_from(part, path, trace)
                self._record.traces = [other for other in self._record.traces if other is not trace]

    def _remove_from(self, part: str, path: Path, trace: Trace | None) -> None:
        def without(text: str | None) -> str | None:
            if text is None:
                return None
            if part == GUIDANCE:
                new = without_guidance(text)
            else:
                document = document_of(path, text)
                if part == HOOK:
                    remove_hooks(document, self.client, trace)
                else:
                    remove_entry(document, self.client, trace)
                new = document.text
            # Without a record, a file that is left with nothing counts as ours.
            made_by_us = str(path) in self._record.created if trace else new != text
            if new not in ("", _NOTHING) or not made_by_us:
                return new
            if path.is_symlink():  # It has since been moved, and must stay readable.
                return _NOTHING if path.suffix.startswith(".json") else new
            return None

        if self._editor.change(path, without, self._own_text(part)):
            self.removed.append((part, path))
            if trace and trace.adopted:
                self.notes.append(f"Your own `{NAME}` entry, from before `satori install`, takes its place.")

    def _own_text(self, part: str) -> str:
        """Return the words that a diff of this part may show."""
        if part == GUIDANCE:
            return BLOCK
        ours = wanted_hooks(self.client) if part == HOOK else {NAME: wanted_entry(self.client)}
        servers = self.client.servers
        bare = f"{servers}.{NAME} command args env_vars"  # TOML spells keys without quotes.
        return f"{json.dumps({servers: ours}, ensure_ascii=False)} {bare}"

    def _peek(self, path: Path) -> str:
        with suppress(Refused):
            return self._editor.read(path) or ""
        return ""

    @contextmanager
    def _trying(self, path: Path, otherwise: str = "") -> Iterator[None]:
        try:
            yield
        except Refused as refusal:
            self.problems.append(f"{path} {refusal}{otherwise}, and run this again. It is left as it was.")


def _text_edit(path: Path, put: Callable[[Document, Trace], None]) -> Callable[[str, Trace], str]:
    """Turn an edit of a document into an edit of its text."""

    def edit(text: str, trace: Trace) -> str:
        document = document_of(path, text)
        put(document, trace)
        return document.text

    return edit
