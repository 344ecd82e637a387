"""Share out training steps among forked processes that all update one copy of the weights.

This is Hogwild (Niu et al. 2011). Our networks are too small for a second thread to help much, but
a second process nearly doubles the speed. Runs are then not repeatable to the last digit.
"""

import multiprocessing
import random
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import torch
from thinc.api import fix_random_seed

from ..encoders.shared import reader_of
from ..errors import EventxError
from ..pipeline.base import EventPipe
from ..shims import module_of


def _share_weights(pipes: Iterable[Any]) -> None:
    for pipe in pipes:
        if not isinstance(pipe, EventPipe) or any(node.param_names for node in pipe.model.walk()):
            raise EventxError(f"{pipe.name} cannot be trained in several processes. Use one.")
        reader = reader_of(pipe.model)
        for node in (*pipe.model.walk(), *([reader.holder] if reader else ())):
            for weights in module_of(node).parameters() if node.shims else ():
                weights.data = weights.data.clone().share_memory_()


def share_steps(
    steps: int, processes: int, pipes: Iterable[Any], work: Callable[[Iterator[int]], None]
) -> None:
    """Call `work` in each process, with the numbers of those steps that it is the first to take."""
    if processes == 1:
        return work(iter(range(steps)))
    if "fork" not in multiprocessing.get_all_start_methods():
        raise EventxError("Training in several processes needs a system that forks. Use one.")
    _share_weights(pipes)
    context = multiprocessing.get_context("fork")
    taken = context.Value("q", 0)

    def tickets() -> Iterator[int]:
        while True:
            with taken.get_lock():
                step, taken.value = taken.value, taken.value + 1
            if step >= steps:
                return
            yield step

    def helper(seed: int) -> None:
        fix_random_seed(seed)
        work(tickets())

    seeds = (random.getrandbits(31) for _ in range(processes - 1))
    helpers = [context.Process(target=helper, args=[seed], daemon=True) for seed in seeds]
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        for process in helpers:
            process.start()
        work(tickets())
    finally:
        taken.value = steps
        torch.set_num_threads(threads)
    for process in helpers:
        process.join()
        if process.exitcode:
            raise EventxError("A training process failed. The same command resumes.")
