"""Cores and memory, where plain POSIX is not enough."""

import os
import sys

_M_ARENA_MAX = -8  # From glibc's <malloc.h>.


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def limit_heaps() -> None:
    """Have all threads share one heap. Call it before any thread.

    glibc cannot be asked to give back the top of any other, and keeps there up to twice the largest block ever freed.
    """
    import ctypes

    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 1)


def release_memory() -> None:
    """Hand freed memory back to the system. glibc keeps it otherwise."""
    import ctypes

    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
