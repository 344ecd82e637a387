"""A view in which each row of a table is spelled out: 质权人:远航证券;股数(万股):120;"""

from collections.abc import Sequence

import numpy as np

from .tables import Row
from .view import TextView

_ADDED = -1


class SpelledView:
    """`view` is what is read. `origin[i]` is where its character `i` stands in the user's text."""

    def __init__(self, plain: TextView, rows: Sequence[Row]) -> None:
        source, pieces, places, done = plain.source, [], [], 0
        cells: list[tuple[int, int]] = []
        spans: list[tuple[int, int]] = []
        size = 0

        def add(text: str, start: int | None = None) -> tuple[int, int]:
            nonlocal size
            pieces.append(text)
            places.append(
                np.full(len(text), _ADDED) if start is None else np.arange(len(text)) + start
            )
            size += len(text)
            return size - len(text), size

        for before, row in zip([None, *rows], rows, strict=False):
            between = source[done : row.start]
            # Labels down the page tell one thing, as the cells of a row do.
            if not (before and before.labelled and row.labelled and len(between) < 3):
                add(between, done)
                add("\n\n" + "\t" * bool(row.cells))
            first = size
            for cell in row.cells:
                add(f"{cell.heading}:" * bool(cell.heading))
                cells.append(add(source[cell.start : cell.end], cell.start))
                add(";\t")
            spans += [] if row.labelled else [(first, size)]
            done = row.end
        add("\n" * bool(rows))
        add(source[done:], done)
        self.view = TextView("".join(pieces)) if rows else plain
        self.origin = np.concatenate(places)[self.view.offsets]
        self.cells = [self.view.to_view(*span) for span in cells]
        self.row = np.zeros(len(self.origin), dtype=np.int64)  # from 1, under headings
        for number, span in enumerate(spans, 1):
            self.row[slice(*self.view.to_view(*span))] = number
        # A cell that stands for the empty ones below it is read several times: the first counts.
        self._place = np.full(len(source) + 1, _ADDED)
        self._place[self.origin[::-1]] = np.arange(len(self.origin))[::-1]

    def to_view(self, start: int, end: int) -> tuple[int, int]:
        places = [place for place in self._place[start:end].tolist() if place != _ADDED]
        read = [place for place in places if self.view.text[place] != " "]
        return (read[0], read[-1] + 1) if read else (0, 0)

    def to_source(self, start: int, end: int) -> tuple[int, int]:
        start, end = self.view.trimmed(start, end)
        return int(self.origin[start]), int(self.origin[end - 1]) + 1

    def is_written(self, start: int, end: int) -> bool:
        """Whether the span is the user's text, with nothing of a heading in it."""
        return bool((self.origin[start:end] != _ADDED).all())
