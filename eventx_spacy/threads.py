"""Share pieces of work among as many threads as torch is set to use.

Our tensors are small, and torch gains little by splitting each operation. A thread a piece does.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from threading import Barrier
from typing import TypeVar

import torch

T = TypeVar("T")
U = TypeVar("U")

if hasattr(os, "register_at_fork"):
    # Once torch has used several threads, a forked worker that does so too never returns.
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


@lru_cache(maxsize=1)
def _workers(count: int, process: int) -> ThreadPoolExecutor:
    """Threads in which torch uses no further ones."""
    pool, all_started = ThreadPoolExecutor(count, "eventx"), Barrier(count)

    def start(_: int) -> None:
        torch.get_num_threads()  # a thread's first use of torch would undo the next line
        torch.set_num_threads(1)
        all_started.wait()

    list(pool.map(start, range(count)))
    # Each thread has its own count, but the one set last is also that of any new thread.
    torch.set_num_threads(count)
    return pool


def spread(work: Callable[[T], U], pieces: Sequence[T]) -> list[U]:
    count = torch.get_num_threads()
    if count == 1 or len(pieces) < 2:
        return list(map(work, pieces))
    return list(_workers(count, os.getpid()).map(work, pieces))
