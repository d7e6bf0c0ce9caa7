"""Keeping the idle daemon small. These calls are glibc's; with another C library they do nothing."""

import ctypes
import gc
from contextlib import suppress

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Each job's thread would otherwise grow a heap of its own."""
    with suppress(AttributeError):
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def release_memory() -> None:
    """What the jobs have freed, such as a long reply's buffers, would otherwise stay for the daemon's whole life."""
    gc.collect()
    with suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)
