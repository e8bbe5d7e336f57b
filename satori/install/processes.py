"""Finds and stops a state root's hosts and workers, of any version. No process id on disk is trusted."""

import glob
import os
import signal
import time
from contextlib import closing, suppress

import psutil
from msgspec import Struct

from satori.launcher.sockets import NoHost, connect, peer

GRACE_SECONDS = 5
_HOST = "satori.host.main"


class Stopped(Struct):
    hosts: int
    orphans: int  # Workers that had no host.
    failures: list[str]


def stop_all(root: str, grace_seconds: float = GRACE_SECONDS) -> Stopped:
    """Stop the hosts, and then their workers. A host that a call starts meanwhile is left alone."""
    hosts, workers = _find(root)
    orphans = [worker for worker in workers if _parent(worker) not in hosts]
    failures: dict[int, str] = {}
    if hosts:
        _mark(root)
    # A suspended host must run to tell its sessions why it goes.
    _signal(hosts, (signal.SIGTERM, signal.SIGCONT), failures)
    if hung := _outlasting([host for host in hosts if host.pid not in failures], grace_seconds):
        _mark(root)
        for host in hung:
            with suppress(OSError, psutil.Error):
                if host.is_running() and os.getpgid(host.pid) == host.pid == os.getsid(host.pid):
                    os.killpg(host.pid, signal.SIGKILL)  # This ends its children too, git among them.
        _signal(hung, (signal.SIGKILL,), failures)
    successors, late = _find(root)
    workers += [worker for worker in late if worker not in workers and _parent(worker) not in successors]
    _signal(workers, (signal.SIGKILL,), failures)
    for process in _outlasting([each for each in hosts + workers if each.pid not in failures], GRACE_SECONDS):
        failures[process.pid] = f"Process {process.pid} does not end, even when killed. It may wait for a disk."
    hosts = [host for host in hosts if host.pid not in failures]
    orphans = [orphan for orphan in orphans if orphan.pid not in failures]
    return Stopped(len(hosts), len(orphans), [*failures.values(), *_out_of_reach(root)])


def _find(root: str) -> tuple[list[psutil.Process], list[psutil.Process]]:
    hosts, workers = [], []
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)  # It knows its start time, and signals no later process with this id.
            module, started_by_us = _module(process.cmdline())
            if not module.startswith("satori.") or process.uids().real != os.getuid():
                continue
            # Satori starts every host in `/` with its state root spelled out, and the workers inherit both.
            ours = started_by_us and process.environ().get("SATORI_HOME") == root and process.cwd() == "/"
            if module == _HOST and (ours or _holds_a_lock(process, root)):
                hosts.append(process)
            elif ours and module != _HOST and not module.startswith(("satori.frontends.cli", "satori.__main__")):
                workers.append(process)
    # Until a host's child has started its own program, it has the host's command line.
    starting = [host for host in hosts if _parent(host) in hosts]
    return [host for host in hosts if host not in starting], workers + starting


def _module(words: list[str]) -> tuple[str, bool]:
    """Return the module that Python was told to run, and whether it was told as `module_command` does."""
    at = words.index("-m") if "-m" in words[:-1] else 0
    if not at or not all(word.startswith("-") and word != "-c" for word in words[1:at]):
        return "", False
    return words[at + 1], words[1:at] in (["-P"], ["-I"])


def _holds_a_lock(process: psutil.Process, root: str) -> bool:
    """Say whether it holds a host's lock. That is how a host that was started by hand is known."""
    return any(it.path.startswith(f"{root}/run/host-") and it.path.endswith(".lock") for it in process.open_files())


def _parent(process: psutil.Process) -> psutil.Process | None:
    with suppress(psutil.Error):
        return process.parent()
    return None


def _mark(root: str) -> None:
    """Note the time of a deliberate stop, which launchers read through `last_termination`."""
    with suppress(OSError):
        descriptor = os.open(f"{root}/run/terminated", os.O_WRONLY | os.O_CREAT, 0o600)
        os.utime(descriptor, ns=(time.time_ns(),) * 2)
        os.close(descriptor)


def _signal(processes: list[psutil.Process], numbers: tuple[int, ...], failures: dict[int, str]) -> None:
    for process in processes:
        try:
            for number in numbers:
                process.send_signal(number)
        except psutil.NoSuchProcess:
            pass
        except (psutil.Error, OSError):
            failures[process.pid] = f"Process {process.pid} may not be signalled from here. Stop it where it started."


def _outlasting(processes: list[psutil.Process], seconds: float) -> list[psutil.Process]:
    """Wait for the processes to end, and return those that have not."""
    deadline = time.monotonic() + seconds
    while True:
        processes = [process for process in processes if _lives(process)]
        if not processes or time.monotonic() >= deadline:
            return processes
        time.sleep(0.02)


def _lives(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _out_of_reach(root: str) -> list[str]:
    found = []
    for path in sorted(glob.glob(os.path.join(glob.escape(root), "run", "host-*.sock"))):
        try:
            if connection := connect(path):
                with closing(connection):
                    if peer(connection)[0] <= 0:
                        found.append(f"The host on {path} runs in another container. Terminate it there.")
        except NoHost as error:
            found.append(str(error))
        except OSError as error:
            found.append(f"{path} cannot be reached: {error.strerror}. Check its permissions.")
    return found
