"""A process that does one piece of a host's work on an index, with the host's own code, for a test to interrupt.

It has no background threads but the libraries', so it takes the same steps each time. It reports what a client could
have seen.
"""

import os
import pickle
import socket
import threading
from types import SimpleNamespace

import disk_steps
from forks import fork_job

from satori.core import child as core_child
from satori.index import catalog, upkeep, workers
from satori.index.failures import explain
from satori.index.progress import Progress
from satori.index.services import Consent, Selection, Services
from satori.index.writer import Writer
from satori.models.loader import LocalModelLoader
from satori.models.vector_config import Credentials

_CHANNEL, _WORKER = 3, 4


def open_writer(root, vector_config, parsers, folder=None, kind=Writer):
    folder = folder or catalog.create_index_folder(str(root), vector_config)
    selection = Selection(LocalModelLoader(vector_config), Credentials(), lambda *_: True)
    return kind(str(root), folder, parsers, Services(selection, Consent(str(root), folder)))


def work(writer, job=""):
    """Catch up with the source, do that job of upkeep, and commit, in the order in which the loop does."""
    progress = Progress(threading.Event())
    if writer.sync(writer.scan(), progress):
        writer.commit()
    segments = writer.snapshot.segments
    if job and (job != "reading" or writer.lacks_references):  # A second try may have only the commit left.
        runs = {"merging": segments[1:], "compacting": segments, "storing": segments[:1], "reading": segments[:1]}
        writer.replace(runs[job], writer.rewrite(upkeep.Job(job, runs[job]), progress))
    writer.commit()


def reports(child):
    """Yield what a victim that has ended reported."""
    while child.stdout.peek(1):
        yield pickle.load(child.stdout)


def _report(*what):
    os.write(1, pickle.dumps(what))


class _AnnouncingWriter(Writer):
    def __setattr__(self, name, value):
        super().__setattr__(name, value)
        if name == "snapshot" and value:
            _report("served", value.number)


def _lent_worker():
    """Return the test's own worker, since starting one takes longer than all the rest."""
    worker = workers._new_worker()
    worker._process = SimpleNamespace()
    worker._socket = socket.socket(fileno=_WORKER)
    worker._socket.settimeout(workers.SILENCE_SECONDS)
    return worker


def main(root, vector_config, job):
    """Do the job. After a failure try once more, as the next call would."""
    os.setpgid(0, 0)
    core_child._spawn = fork_job
    parsers = workers.Workers()
    parsers.retire = lambda: None  # Its one worker is lent.
    writer = None
    parsers._idle.append(_lent_worker())
    disk_steps.submit(_CHANNEL)
    for last in (False, True):
        try:
            if writer is None:
                writer = open_writer(root, vector_config, parsers, kind=_AnnouncingWriter)
            return work(writer, job)
        except BaseException as error:
            if last:
                raise
            _report("failed", str(explain(error, root, catalog.index_folder(root, vector_config))))
    return None
