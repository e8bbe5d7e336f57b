"""Takes out of the agents' files what `install` put there. The venv goes with the last client."""

import argparse

from satori.core.errors import Invalid
from satori.frontends.cli.report import say, show_diffs, show_jobs, tell
from satori.install.clients.catalog import CLIENTS, Client
from satori.install.clients.job import Job
from satori.install.clients.record import ClientRecord, editing_record, load_record, remove_empty_folders
from satori.install.clients.selection import CHOICES, client_names, guidance_in_use, is_installed, named
from satori.install.editing.editor import Editor
from satori.install.purge import purge
from satori.install.venvs import lifecycle
from satori.install.venvs.record import current
from satori.launcher.state import state_root
from satori.store.vector_stores import outside


def add_flags(parser: argparse.ArgumentParser) -> None:
    clients = f"{', '.join(CHOICES)}; repeat it or use commas (default: all)"
    parser.add_argument("--client", action="extend", type=client_names, metavar="NAME", help=clients)
    parser.add_argument("--purge", action="store_true", help="also delete indexes, models and settings; never notes")
    parser.add_argument("--dry-run", action="store_true", help="show the diff, and change nothing")


def run(options: argparse.Namespace) -> int:
    clients = named(options.client or ["all"])
    record = load_record()
    staying = [client.title for client in CLIENTS.values() if client not in clients and is_installed(client, record)]
    if options.purge and staying:
        raise Invalid(f"--purge would take Satori from {', '.join(staying)} too. Leave out --client, or --purge.")
    has_venv = current() is not None  # It refuses a newer Satori's, before anything is changed.
    if options.dry_run:
        rehearsal = Editor(rehearsal=True)
        jobs = _edit(rehearsal, record, clients)
        show_diffs(rehearsal)
    else:
        with editing_record() as record:
            jobs = _edit(Editor(rehearsal=False), record, clients)
            remove_empty_folders(record)
    show_jobs(jobs, done=not options.dry_run)
    changed = any(job.removed for job in jobs)
    staying += [job.client.title for job in jobs if job.configured]
    if staying:
        unpurged = ", and nothing is purged" if options.purge else ""
        tell(f"The runtime stays for {', '.join(staying)}{unpurged}.")
    elif options.purge:
        changed |= purge(say, options.dry_run)
    else:
        if not options.dry_run:
            lifecycle.remove()
        if has_venv:
            changed = True
            tell(f"{'Would remove' if options.dry_run else 'Removed'} the launcher and the runtime.")
            tell(f"Indexes, models and settings stay in {state_root()}. `satori uninstall --purge` deletes them.")
            for store in outside.claimed_stores():
                if store.extra:
                    copy = f"a copy of `satori-codemap[{store.extra}]`"
                    tell(f"Vectors stay in {store.place}. To drop them, run that from {copy}.")
    failed = any(job.problems for job in jobs)
    if not (failed or changed):
        tell("There was nothing of Satori's to remove.")
    elif options.dry_run:
        tell("A dry run: nothing was changed.")
    return int(failed)


def _edit(editor: Editor, record: ClientRecord, clients: list[Client]) -> list[Job]:
    shared = guidance_in_use(clients, record)
    jobs = [Job(client, editor, record, shared) for client in clients]
    known = set(record.clients)
    for job in jobs:
        job.uninstall()
    record.passed_over = sorted({*record.passed_over, *(known - set(record.clients))})
    return jobs
