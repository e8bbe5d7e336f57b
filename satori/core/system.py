"""Cores and memory, where plain POSIX is not enough."""

import os
import sys

_M_ARENA_MAX = -8  # From glibc's <malloc.h>.


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def limit_heaps() -> None:
    """glibc gives each thread a heap, and cannot give back the top of any but the first. Call it before any thread."""
    import ctypes

    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 2)


def release_memory() -> None:
    """Hand freed memory back to the system. glibc keeps it otherwise."""
    import ctypes

    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
