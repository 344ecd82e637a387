"""Cut a long sequence into overlapping pieces, so that nothing is ever truncated."""

from collections.abc import Iterator
from typing import NamedTuple


class Window(NamedTuple):
    """A piece to read, and the part of it that it answers for. The owned parts tile the whole."""

    start: int
    end: int
    own_start: int
    own_end: int

    def owns(self, position: int) -> bool:
        return self.own_start <= position < self.own_end


def overlapping(start: int, end: int, *, size: int, margin: int) -> Iterator[Window]:
    """Windows of at most `size`, with `margin` of context on both sides of what they own."""
    own_start = start
    while own_start < end:
        first = max(start, min(own_start - margin, end - size))
        last = min(first + size, end)
        own_end = end if last == end else last - margin
        yield Window(first, last, own_start, own_end)
        own_start = own_end
