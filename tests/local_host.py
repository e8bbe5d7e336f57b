"""Runs a host's indexer and tools inside the test's process, with real workers. It ticks only when it is told to."""

import time

from harness import PATIENT, TIMEOUT, Client, until, with_defaults
from msgspec.structs import replace

from satori.api.actor import Decision, agent_role
from satori.api.workspace import Workspace
from satori.frontends.dispatch import dispatch
from satori.frontends.session import Hello, agent_session


class LocalClient(Client):
    def __init__(self, session):
        self.session = session
        self.user_agrees = False

    def text(self, tool, /, **arguments):
        deadline = time.monotonic() + TIMEOUT

        def report(_):
            assert time.monotonic() < deadline, "the call hangs"

        answer = dispatch(self.session, tool, arguments, report)
        if answer.question and self.user_agrees:
            decision = Decision(answer.question.subject, agrees=True)
            answer = dispatch(self.session, tool, arguments, report, decision=decision)
        self.session.workspace.result_sets.finish()  # As a server does after its reply.
        return answer.text

    def waits(self, **seconds):
        """Change how long its calls wait for an index."""
        self.session.role = replace(agent_role(self.session.settings), **seconds)

    def index_with_consent(self):
        """Index its workspace, with a user who agrees when asked."""
        self.user_agrees = True
        try:
            return self.call("index_codebase")
        finally:
            self.user_agrees = False

    @property
    def repository(self):
        return self.session.workspace.indexer.loaded(self.session.folders.main, self.session.settings.vector_config)


class LocalHost:
    def __init__(self, workers, **env):
        """Start a host whose sessions all get the variables in `env`."""
        self.env = {"HF_HUB_OFFLINE": "1"} | PATIENT | env
        self.workers = workers
        self._clients = []
        self._start()

    def _start(self):
        self._workspace = Workspace()
        self.indexer = self._workspace.indexer
        self.indexer.workers = self.workers

    def client(self, root, open_session=agent_session, **env):
        hello = Hello(str(root), with_defaults(self.env, env))
        self._clients.append(LocalClient(open_session(self._workspace, hello)))
        return self._clients[-1]

    @property
    def packages(self):
        return self._workspace.packages

    def tick(self):
        self._workspace.tick()

    def rest(self):
        """Tick until a tick finds nothing to do."""

        def generations():
            writers = [client.repository._writer for client in self._clients if client.repository]
            return [(writer.snapshot.number, writer.is_tidy) for writer in writers]

        def is_idle():
            before = generations()
            self.indexer.tick()
            return not self.indexer.busy and generations() == before and all(tidy for _, tidy in before)

        until(is_idle)

    def close(self):
        """End as if it were killed: what is not committed is lost."""
        self._clients.clear()
        self.indexer.close()

    def stop(self):
        """Close it, and let a new host take the next call."""
        self.close()
        self._start()
