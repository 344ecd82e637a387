"""Move spans between the user's offsets and the windows that networks read."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from spacy.tokens import Doc

from ..annotations import Event, Mention
from ..layers.pointers import Scored
from ..models.schema import Schema
from ..text import TextView, Window, overlapping, view_of

_SENTENCES_JOINED = 16


def in_window(view: TextView, window: Window, mention: Mention, label: int) -> Scored | None:
    """The mention counted from the window's start, unless the window does not hold all of it."""
    start, end = view.to_view(*mention.offsets)
    if not window.start <= start < end <= window.end:
        return None
    return Scored(label, start - window.start, end - window.start)


def triggers_by_window(
    view: TextView,
    windows: Sequence[Window],
    events: Iterable[Event],
    schema: Schema,
    lost: Counter[str],
) -> list[dict[Scored, list[Event]]]:
    """For each window, its triggers and the events on each. Windows overlap, and may share one."""
    found: list[dict[Scored, list[Event]]] = [{} for _ in windows]
    for event in events:
        start = view.to_view(*event.trigger.offsets)[0]
        owner = bisect_right(windows, start, key=lambda window: window.own_start) - 1
        held = False
        for i in range(max(owner - 1, 0), min(owner + 2, len(found))):
            if span := in_window(view, windows[i], event.trigger, schema.type_ids[event.type]):
                found[i].setdefault(span, []).append(event)
                held |= i == owner
        lost["triggers that cross a sentence end or hold no text"] += not held
    return found


def stretches(
    view: TextView, wanted: Iterable[int], with_neighbours: bool
) -> Iterator[tuple[Window, list[str]]]:
    """The wanted windows with their texts. With neighbours, sentences of a paragraph are joined."""
    windows = view.windows
    indices = {i for i in wanted if i < len(windows)}

    def follows(i: int) -> bool:
        """The windows of one overlong sentence overlap, and so cannot be joined."""
        if not (with_neighbours and 0 < i < len(windows)):
            return False
        one, other = windows[i - 1], windows[i]
        apart = view.paragraph_at(one.start) != view.paragraph_at(other.start)
        return one.end <= other.start and not apart

    indices |= {i - 1 for i in indices if follows(i)} | {i + 1 for i in indices if follows(i + 1)}
    runs: list[list[Window]] = []
    for i in sorted(indices):
        if not (i - 1 in indices and follows(i)):
            runs.append([])
        runs[-1].append(windows[i])
    for run in runs:
        for part in overlapping(0, len(run), size=_SENTENCES_JOINED, margin=1):
            edges = [
                *(window.start for window in run[part.start : part.end]),
                run[part.end - 1].end,
            ]
            owned = run[part.own_start].own_start, run[part.own_end - 1].own_end
            yield Window(edges[0], edges[-1], *owned), [view.text[a:b] for a, b in pairwise(edges)]


def source_offsets(doc: Doc, window: Window, span: Scored) -> tuple[int, int]:
    view = view_of(doc)
    return view.to_source(*view.trimmed(window.start + span.start, window.start + span.end))
