"""What the events of a pair have to do with each other, apart from the words between them."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from ..annotations import Event
from ..annotations.types import STATUSES
from ..text import TextView

FEATURES, VALUES = 6, 25
_SCENE = ("Time", "Location")


def status_id(event: Event) -> int:
    """Below 5."""
    return STATUSES.index(event.status) + 1 if event.status else 0


def pair_features(view: TextView, events: Sequence[Event], pairs: np.ndarray) -> np.ndarray:
    """(pairs, 6), each a category below VALUES. The events are in text order."""
    stated = [event.stated for event in events]
    status = [status_id(event) for event in events]
    triggers = [event.trigger.start_char for event in events]
    paragraph = list(map(view.paragraph_at, view.offsets.searchsorted(triggers).tolist()))
    scenes, others = (
        [{a.text for a in found if (a.role in _SCENE) == scene} for found in stated]
        for scene in (True, False)
    )
    # The pairs in which an argument of the first holds the trigger of the second.
    holds = {
        (i, j)
        for i, found in enumerate(stated)
        for a in found
        for j in range(bisect_left(triggers, a.start_char), bisect_left(triggers, a.end_char))
    }

    def shared(one: set[str], other: set[str]) -> int:
        return min(len(one & other), 2) + 3 * bool(one) + 6 * bool(other)

    rows = [
        (
            5 * status[i] + status[j],
            min(paragraph[j] - paragraph[i], 2),
            shared(scenes[i], scenes[j]),
            shared(others[i], others[j]),
            ((i, j) in holds) + 2 * ((j, i) in holds),
            (events[i].type == events[j].type)
            + 2 * (events[i].trigger.text == events[j].trigger.text),
        )
        for i, j in pairs.tolist()
    ]
    return np.array(rows, dtype=np.int64).reshape(-1, FEATURES)
