"""Batches bounded by size, so that memory does not depend on how long the documents are."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def by_size(
    items: Iterable[T], size: Callable[[T], int], most: int, count: int = 0
) -> Iterator[list[T]]:
    """Consecutive items, until their sizes reach `most` or there are `count` of them.

    An empty item counts a little too.
    """
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += max(size(item), 10)
        if total >= most or len(batch) == count:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
