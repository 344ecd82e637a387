"""Passages: bounded runs of a document's events, with the sentences that hold them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..annotations import Event, Mention
from ..text import TextView, Window, overlapping
from .bridge import Item
from .schema import Schema

_OWNED_EVENTS = 64


@dataclass
class Passage(Item):
    """The arrays have a row for each mention: first the triggers, then any others."""

    events: Sequence[Event]
    owned: range  # the events that this passage answers for; the others are context
    types: np.ndarray  # of the events: 0 for unknown, else 1 + the index in the schema
    windows: list[Window]  # where `texts` lie in the view
    spans: np.ndarray  # start and end in `texts`, joined
    places: np.ndarray  # sentence and start in the view

    @classmethod
    def of(
        cls,
        view: TextView,
        events: Sequence[Event],
        owned: range,
        schema: Schema,
        others: Iterable[Mention] = (),
        **fields: Any,
    ) -> Self:
        located = [_locate(view, m) for m in (*(event.trigger for event in events), *others)]
        indices = sorted({index for index, _, _ in located})
        windows = [view.windows[index] for index in indices]
        ends = np.cumsum([window.end - window.start for window in windows])
        shift = {i: end - window.end for i, end, window in zip(indices, ends, windows, strict=True)}
        return cls(
            [view.read(window) for window in windows],
            events,
            owned,
            np.array([schema.type_ids.get(event.type, -1) + 1 for event in events]),
            windows,
            np.array([(start + shift[i], end + shift[i]) for i, start, end in located]),
            np.array([(index, start) for index, start, _ in located]),
            **fields,
        )


def _locate(view: TextView, mention: Mention) -> tuple[int, int, int]:
    """A window, and as much of the mention as is in it: a user's event may be anywhere."""
    start, end = view.to_view(*mention.offsets)
    index = view.window_at(start)
    window = view.windows[index]
    start = min(max(start, window.start), window.end - 1)
    return index, start, min(max(end, start + 1), window.end)


def runs(
    view: TextView, events: Sequence[Event], reach: int
) -> list[tuple[Sequence[Event], range]]:
    """Runs of events, in which each owned one has `reach` neighbours on both sides."""
    if len(events) < 2 or not view.text:
        return []
    return [
        (events[run.start : run.end], range(run.own_start - run.start, run.own_end - run.start))
        for run in overlapping(0, len(events), size=_OWNED_EVENTS + 2 * reach, margin=reach)
    ]


def starts_of(counts: Iterable[int]) -> np.ndarray:
    """Where each item's rows begin, once the rows of all items are joined."""
    return np.cumsum([0, *counts])[:-1]


def shifted(arrays: Sequence[np.ndarray], counts: Iterable[int]) -> np.ndarray:
    """Join the items' indices, which point into things of which each item has `counts`."""
    return np.concatenate([a + start for a, start in zip(arrays, starts_of(counts), strict=True)])


def split(values: np.ndarray, counts: Iterable[int]) -> list[np.ndarray]:
    return np.split(values, starts_of(counts)[1:])
