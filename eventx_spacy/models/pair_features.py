"""What the events of a pair have to do with each other, apart from the words between them."""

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
    """(pairs, 6), each a category below VALUES."""
    first, second = pairs.T
    stated = [event.stated for event in events]
    status = np.array([status_id(event) for event in events])
    starts = view.offsets.searchsorted([event.trigger.start_char for event in events]).tolist()
    paragraph = np.array([view.paragraph_at(start) for start in starts])

    def shared(scene: bool) -> list[int]:
        texts = [{a.text for a in found if (a.role in _SCENE) == scene} for found in stated]
        return [
            min(len(texts[i] & texts[j]), 2) + 3 * bool(texts[i]) + 6 * bool(texts[j])
            for i, j in pairs.tolist()
        ]

    def holds(i: int, j: int) -> bool:
        return any(a.start_char <= events[j].trigger.start_char < a.end_char for a in stated[i])

    def alike(one: Event, other: Event) -> int:
        return (one.type == other.type) + 2 * (one.trigger.text == other.trigger.text)

    columns = [
        5 * status[first] + status[second],
        np.minimum(paragraph[second] - paragraph[first], 2),
        shared(scene=True),
        shared(scene=False),
        [holds(i, j) + 2 * holds(j, i) for i, j in pairs.tolist()],
        [alike(events[i], events[j]) for i, j in pairs.tolist()],
    ]
    return np.array(columns, dtype=np.int64).T
