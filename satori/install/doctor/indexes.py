"""Checks every stored index against its digests. Nothing is loaded, mended or locked against a writer."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from satori.core.errors import SatoriError
from satori.core.wording import count
from satori.index import catalog, package_shelf
from satori.index.package_shelf import UNUSED_DAYS
from satori.index.recovery import PinnedGeneration
from satori.install.doctor.check import Check, failure, failure_from, megabytes, ok, warning
from satori.install.doctor.sessions import Setup, shown
from satori.launcher.state import state_root
from satori.models.variables import KEYS
from satori.models.vector_config import VectorConfig, destinations
from satori.source.admission import NOTES_FOLDER
from satori.source.config import load_config
from satori.store.disk import bytes_under
from satori.store.generations import Generations
from satori.store.manifest import FORMAT, Manifest, NewerFormat, Part

NAME = "index"


def check_indexes(of_clients: list[Setup], shell: Setup | None) -> Iterator[Check]:
    labels = dict(catalog.indexes())
    for folder, label in sorted(labels.items(), key=lambda entry: (entry[1].root, entry[0])):
        users = [setup for setup in (shell, *of_clients) if setup and setup.vector_config == label.vector_config]
        yield _check(folder, label, max(users, key=lambda user: user.has_memory, default=None), shell)
    unlabelled = sorted(set(Path(state_root(), "repos").glob("[!.]*/")) - labels.keys())
    for folder in unlabelled:
        said = f"{folder} has no sound {catalog.LABEL} to say whose index it is ({megabytes(bytes_under(folder))})."
        yield warning(NAME, said, "The next use of its repository mends that. Otherwise delete the folder.")
    if not labels and not unlabelled:
        yield ok(NAME, "None yet. A repository is indexed on first use.")
    if packages := package_shelf.folders():
        held = f"{count(len(packages), 'package')}, {megabytes(sum(map(bytes_under, packages)))}"
        yield ok(NAME, f"{held}. Each is verified when it is used, and dropped after {UNUSED_DAYS} days without use.")


def _check(folder: Path, label: catalog.Label, user: Setup | None, shell: Setup | None) -> Check:
    root = shlex.quote(label.root)
    size = megabytes(bytes_under(folder))
    whose, settings = _whose(label, user, shell)
    broken = failure if user else warning
    try:
        manifest, damage = _verified(folder)
        if user and user.has_memory and os.path.isdir(f"{label.root}/{NOTES_FOLDER}"):
            _, in_notes = _verified(catalog.notes_index(folder))
            damage += [f"notes/{name}" for name in in_notes]
    except NewerFormat:
        said = f"{whose}: a newer Satori wrote it, and this one reads only format {FORMAT}."
        return broken(NAME, said, f"Run `satori upgrade`, or drop it with `satori clear {root}`{settings}.")
    except OSError as error:
        return broken(NAME, f"{whose}: it cannot be read: {error.strerror}.", f"Check the permissions in {folder}.")
    if not os.path.isdir(label.root):
        return warning(NAME, f"{whose}: the folder is gone.", f"To free {size}, run `satori clear {root}`{settings}.")
    if user and (problem := _flaw_in_rules(label.root)):
        return failure_from(NAME, f"{whose}: {problem}", "Correct it.")
    if damage:
        more = f" and {len(damage) - 1} more" if len(damage) > 1 else ""
        said = f"{whose}: damaged: {damage[0]}{more}."
        facts = manifest and [f"segments/{manifest.segments[0].id}/{name}" for name in Part.FACTS.value]
        command = "repair" if facts and set(facts).isdisjoint(damage) else "index --reindex"
        return broken(NAME, said, f"Run `satori {command} {root}`{settings}.")
    if manifest is None:
        return warning(NAME, f"{whose}: its first build has not ended.", f"Run `satori index {root}`{settings}.")
    lacking = ", no vectors yet" if label.vector_config.provider != "none" and not manifest.segments[0].model else ""
    said = f"{whose}: {count(manifest.file_count, 'file')}{lacking}, {size}, digests match."
    if Generations(folder).was_interrupted():
        remedy = f"To rebuild it after all, run `satori index --reindex {root}`{settings}."
        return warning(NAME, f"{said} A rebuild was interrupted; the index from before it serves.", remedy)
    if lacking and user and destinations(user.vector_config, user.credentials):
        return warning(NAME, said, f"To have them made, run `satori index {root}`{settings}. It asks before it sends.")
    return ok(NAME, said)


def _whose(label: catalog.Label, user: Setup | None, shell: Setup | None) -> tuple[str, str]:
    """Name the index, and say what a remedy must add, since a command reaches only the index of its own settings."""
    if user is None:
        name = f"{label.root} ({_kind(label.vector_config)}, which nothing is set to use)"
        return name, ", with the settings that built it"
    if user is shell:
        return label.root, ""
    names = [name for name in KEYS.values() if shell and shell.variables.get(name) != user.variables.get(name)]
    return f"{label.root} (for {user.title})", f", with {', '.join(names) or 'the variables'} as in {user.title}"


def _verified(folder: Path) -> tuple[Manifest | None, list[str]]:
    """Return the manifest, and the names of the damaged files."""
    generations = Generations(folder)
    while True:
        generations.note_current()
        manifest, damage = generations.read()
        damage += PinnedGeneration(generations, manifest).verify() if manifest else []
        if not (damage and generations.changed_outside()):  # Else a running host has swept away what was being read.
            return manifest, damage


def _flaw_in_rules(root: str) -> str:
    try:
        load_config(root)
    except SatoriError as error:
        return str(error)
    return ""


def _kind(vector_config: VectorConfig) -> str:
    if vector_config.provider == "none":
        return "without vectors"
    dimension = f" at {vector_config.dimension} dimensions" if vector_config.dimension else ""
    return f"for {shown(vector_config.model)}{dimension} in {vector_config.store}"
