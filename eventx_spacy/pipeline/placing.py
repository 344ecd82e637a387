"""Move spans between the user's offsets and the windows that networks read."""

from collections import Counter
from collections.abc import Iterable

from spacy.tokens import Doc

from ..annotations import Event, Mention
from ..layers.pointers import Scored
from ..text import TextView, Window, view_of


def in_window(view: TextView, window: Window, mention: Mention, label: int) -> Scored | None:
    """The mention counted from the window's start, unless the window does not hold all of it."""
    start, end = view.to_view(*mention.offsets)
    if not window.start <= start < end <= window.end:
        return None
    return Scored(label, start - window.start, end - window.start)


def triggers_by_window(
    view: TextView, events: Iterable[Event], labels: dict[str, int], lost: Counter[str]
) -> list[list[tuple[Scored, Event]]]:
    """For each window, the triggers that it holds. Windows overlap, so one may come twice."""
    found: list[list[tuple[Scored, Event]]] = [[] for _ in view.windows]
    for event in events:
        owner = view.window_of(*event.trigger.offsets)
        held = False
        for i in range(max(owner - 1, 0), min(owner + 2, len(found))):
            if span := in_window(view, view.windows[i], event.trigger, labels[event.type]):
                found[i].append((span, event))
                held |= i == owner
        lost["triggers that cross a sentence end or hold no text"] += not held
    return found


def source_offsets(doc: Doc, window: Window, span: Scored) -> tuple[int, int]:
    view = view_of(doc)
    start, end = window.start + span.start, window.start + span.end
    # An untrained network may put a span's edge on the space between two words.
    start += end - start > 1 and view.text[start] == " "
    end -= end - start > 1 and view.text[end - 1] == " "
    return view.to_source(start, end)
