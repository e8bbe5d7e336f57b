"""Holds a child of a test at each system call that changes a file, so that the test can kill it there or fail the call.

The child asks the kernel for this itself (seccomp's user notification, Linux 5.5). Unlike an audit hook, it also shows
what Arrow, tantivy and LanceDB do, on any thread and in any process that the child starts.
"""

import ctypes
import fcntl
import os
import platform
import select
import socket
import struct
from contextlib import suppress
from typing import NamedTuple

from harness import TIMEOUT

# Name: its kind, its numbers on x86_64 and aarch64, and its first arguments (descriptor, path, or folder and path).
_CALLS = {
    "open": ("create", 2, None, "p"),
    "openat": ("create", 257, 56, "a"),
    "mkdir": ("mkdir", 83, None, "p"),
    "mkdirat": ("mkdir", 258, 34, "a"),
    "write": ("write", 1, 64, "d"),
    "pwrite64": ("write", 18, 68, "d"),
    "writev": ("write", 20, 66, "d"),
    "pwritev": ("write", 296, 70, "d"),
    "sendfile": ("write", 40, 71, "d"),
    "ftruncate": ("write", 77, 46, "d"),
    "fallocate": ("write", 285, 47, "d"),
    "fsync": ("sync", 74, 82, "d"),
    "fdatasync": ("sync", 75, 83, "d"),
    "rename": ("rename", 82, None, "pp"),
    "renameat": ("rename", 264, 38, "aa"),
    "renameat2": ("rename", 316, 276, "aa"),
    "link": ("link", 86, None, "pp"),
    "linkat": ("link", 265, 37, "aa"),
    "unlink": ("remove", 87, None, "p"),
    "rmdir": ("remove", 84, None, "p"),
    "unlinkat": ("remove", 263, 35, "a"),
}
_COLUMN, _SECCOMP = {"x86_64": (1, 317), "aarch64": (2, 277)}.get(platform.machine(), (0, 0))
_BY_NUMBER = {call[_COLUMN]: (call[0], call[3]) for call in _CALLS.values() if _COLUMN and call[_COLUMN]}

_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_ALLOW, _NOTIFY = 0x7FFF0000, 0x7FC00000
_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_NO_NEW_PRIVILEGES, _SET_FILTER, _NEW_LISTENER, _CONTINUE = 38, 1, 8, 1


class Step(NamedTuple):
    kind: str
    path: str  # Of a rename or a link, the new name.
    source: str = ""


def submit(channel):
    """Hand this process's disk calls to the test.

    Call it while the child has one thread. `channel` is the child's end of a socket to the test.
    """
    program = [(_LOAD, 0, 0, 0)]
    for number, (kind, arguments) in _BY_NUMBER.items():
        verdict = [(_RETURN, 0, 0, _NOTIFY)]
        if kind == "create":
            flags = (_LOAD, 0, 0, 24 if arguments == "p" else 32)
            verdict = [flags, (_IF_ANY_BIT, 0, 1, os.O_CREAT | os.O_TRUNC), *verdict, (_RETURN, 0, 0, _ALLOW)]
        program += [(_IF_EQUAL, 0, len(verdict), number), *verdict]
    program.append((_RETURN, 0, 0, _ALLOW))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in program))
    libc = ctypes.CDLL(None)
    header = struct.pack("HP", len(program), ctypes.addressof(code))
    listener = -1
    if _COLUMN and platform.system() == "Linux":
        libc.prctl(_NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0)))
        listener = libc.syscall(*map(ctypes.c_long, (_SECCOMP, _SET_FILTER, _NEW_LISTENER)), header)
    with socket.socket(fileno=channel) as test:
        socket.send_fds(test, [b"."], [listener] if listener >= 0 else [])
    if listener < 0:
        os._exit(0)
    os.close(listener)


class Steps:
    """Yields to the test the child's steps under `folder`. Each step is taken when the next is asked for."""

    def __init__(self, channel, child, folder):
        message, descriptors, *_ = socket.recv_fds(channel, 1, 1)
        assert message, "the child ended before it began"
        assert descriptors, "this system does not let a process hand its system calls to its parent (seccomp)"
        self._listener = descriptors[0]
        self._child = child
        self._folder = str(folder)
        self._processes = {}  # Of those that have taken a step: a descriptor that is readable once it has ended.
        self.error = 0  # Set it to have the present step fail instead.

    def __iter__(self):
        waiting = select.poll()
        waiting.register(self._listener, select.POLLIN)
        waiting.register(self._child.stdout, 0)  # It hangs up when the child ends.
        while True:
            events = dict(waiting.poll(1000 * TIMEOUT))
            assert events, "the child hangs"
            if not events.get(self._listener, 0) & select.POLLIN:
                return
            try:
                fcntl.ioctl(self._listener, _RECEIVE, notice := bytearray(80))
            except FileNotFoundError:  # A signal came first.
                continue
            ticket, thread, _, number, _, _, *arguments = struct.unpack("QIIiIQ6Q", notice)
            kind, shape = _BY_NUMBER[number]
            step = Step(kind, *reversed(_paths(thread, shape, iter(arguments))))
            self.error = 0
            if step.path.startswith(self._folder):
                self._remember(thread)
                yield step
            skipped = self.error or kind == "sync"  # Only a power cut could tell, and it takes most of the time.
            with suppress(FileNotFoundError):
                answer = struct.pack("QqiI", ticket, 0, -self.error, 0 if skipped else _CONTINUE)
                fcntl.ioctl(self._listener, _SEND, answer)

    def wait_for_the_end(self):
        """Wait until each process that took a step has ended, since a killed one holds its locks a moment longer."""
        for descriptor in self._processes.values():
            assert select.select([descriptor], [], [], TIMEOUT)[0], "it does not end"

    def close(self):
        for descriptor in (self._listener, *self._processes.values()):
            os.close(descriptor)

    def _remember(self, thread):
        if thread not in self._processes:
            with suppress(OSError):  # It is not a process's first thread.
                self._processes[thread] = os.pidfd_open(thread)


def _paths(thread, shape, arguments):
    paths = []
    try:
        for letter in shape:
            descriptor = -1 if letter == "p" else ctypes.c_int(next(arguments)).value
            path = os.readlink(f"/proc/{thread}/fd/{descriptor}" if descriptor >= 0 else f"/proc/{thread}/cwd")
            if letter != "d":
                with open(f"/proc/{thread}/mem", "rb", buffering=0) as memory:
                    name = os.pread(memory.fileno(), 4096, next(arguments)).partition(b"\0")[0]
                path = os.path.normpath(os.path.join(path, os.fsdecode(name)))
            paths.append(path)
    except (FileNotFoundError, ProcessLookupError):  # It has just ended.
        return [""]
    return paths
