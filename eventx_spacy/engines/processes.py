"""Extract in several processes of one machine, each on one thread, and keep the order."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

import torch

from ..errors import EventxError
from .extractor import Chunk, Extractor, Lines

_extractor: Extractor


def _start_worker(extractor: Extractor) -> None:
    global _extractor
    _extractor = extractor
    torch.set_num_threads(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A pool's workers would otherwise wait for ever once their parent is killed."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _lines(chunk: Chunk) -> Lines:
    return _extractor.lines(chunk)


def in_processes(extractor: Extractor, chunks: Iterable[Chunk], processes: int) -> Iterator[Lines]:
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(processes, initializer=_start_worker, initargs=(extractor,))
    # `pool.map` would read all of the input at once.
    waiting: deque[Future[Lines]] = deque()
    try:
        for chunk in chunks:
            waiting.extend([pool.submit(_lines, chunk)] if chunk else ())
            # An empty chunk means that the input pauses, and its writer may be waiting for us.
            while len(waiting) > 3 * processes * bool(chunk):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    except BrokenProcessPool:
        raise EventxError(
            "A worker process was killed. If memory ran out, use fewer --processes."
        ) from None
    except BaseException:
        # Waiting for the chunks in flight would invite a second Ctrl-C, which hangs the pool.
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        # The pool would wait for ever for the rest of a result that a worker was sending.
        pool._result_queue._writer.close()  # type: ignore[attr-defined]
        raise
    finally:
        pool.shutdown(cancel_futures=True)
