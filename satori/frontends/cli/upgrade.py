"""Switches the agents to a newer Satori, and then updates the files that the last install wrote."""

import argparse

from satori.core.errors import Invalid
from satori.frontends.cli.report import show_jobs, tell
from satori.install import choices
from satori.install.clients.catalog import CLIENTS
from satori.install.clients.job import Job
from satori.install.clients.record import editing_record, load_record, save_record
from satori.install.editing.editor import Editor
from satori.install.venvs import lifecycle


def add_flags(parser: argparse.ArgumentParser) -> None:
    about = "where to take it from, now and later (default: where this copy was installed from)"
    parser.add_argument("--from", dest="source", metavar="WHEEL|GIT_URL|CHECKOUT", help=about)


def run(options: argparse.Namespace) -> int:
    try:
        chosen = choices.stored_choices(load_record())
    except Invalid as error:  # The new version may be the one that can read them.
        lifecycle.upgrade(options.source, tell)
        tell(f"The agents' entries were not updated: {error}")
        return 0
    lifecycle.upgrade(options.source, tell, choices.extras_for(chosen))
    jobs = _update_files()
    show_jobs([job for job in jobs if job.written or job.problems], done=True)
    return int(any(job.problems for job in jobs))


def _update_files() -> list[Job]:
    with editing_record() as record:
        editor = Editor(rehearsal=False, before_writing=lambda: save_record(record))
        if choices.has_unasked_reranker(record):
            choices.write_choices(editor, choices.stored_choices(record))
            tell(choices.TURNED_OFF)
        record.reranker_is_opt_in = True
        jobs = [Job(client, editor, record, shared=()) for client in CLIENTS.values()]
        for job in jobs:
            job.update()
    return jobs
