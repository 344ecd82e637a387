"""The head that judges whether an event happened, from its trigger and the words around it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ..layers.distances import DistanceEmbedding
from ..layers.gelu import gelu
from ..layers.labels import LabelLinear
from ..layers.pointers import Scored
from ..layers.ragged import Layout, gather, span_mean

UNJUDGED = -1
_BEFORE, _AFTER, _WIDTH = 40, 20, 64


class Trigger(NamedTuple):
    span: Scored
    status: int = UNJUDGED  # an index into the schema's statuses


class StatusHead(nn.Module):
    """拟, 否认 and 未果 may stand clauses away, so nearby text is read with the trigger."""

    def __init__(self, *, width: int, statuses: Sequence[str]) -> None:
        super().__init__()
        self.trigger = nn.Linear(width, 2 * _WIDTH)
        self.context = nn.Linear(width, _WIDTH)
        self.distances = DistanceEmbedding(width=_WIDTH)
        self.judge = LabelLinear(width=2 * _WIDTH, labels=statuses, each=1)

    def forward(self, vectors: Tensor, layout: Layout, spans: np.ndarray) -> Tensor:
        """spans: (triggers, 2) flat positions to logits (triggers, statuses)."""
        sentence = layout.starts.searchsorted(spans[:, :1], side="right") - 1
        first, steps = layout.starts[sentence], np.arange(-_BEFORE, _AFTER)
        places = (spans[:, :1] + steps).clip(first, first + layout.lengths[sentence] - 1)
        own, query = self.trigger(span_mean(vectors, spans)).chunk(2, dim=1)
        cells = gather(self.context(vectors), layout.tensor(places)) + query[:, None]
        cells = cells + 3 * self.distances(layout.tensor(places - spans[:, :1]))
        return self.judge(gelu(torch.cat([own, cells.amax(1)], dim=1)))[..., 0]


def flat_triggers(triggers: Sequence[Sequence[Trigger]], starts: np.ndarray) -> np.ndarray:
    rows = [
        (start + span.start, start + span.end, status)
        for start, found in zip(starts.tolist(), triggers, strict=True)
        for span, status in found
    ]
    return np.array(rows, dtype=np.int64).reshape(-1, 3)


def status_loss(
    head: StatusHead | None,
    vectors: Tensor,
    layout: Layout,
    triggers: Sequence[Sequence[Trigger]],
    starts: np.ndarray,
) -> Tensor | float:
    """`triggers` has a list for each item, whose text begins at `starts` among the vectors."""
    rows = flat_triggers(triggers, starts)
    rows = rows[rows[:, 2] != UNJUDGED]
    if head is None or not len(rows):
        return 0.0
    logits = head(vectors, layout, rows[:, :2])
    return nn.functional.cross_entropy(logits, layout.tensor(rows[:, 2]), reduction="sum")


def with_status(
    head: StatusHead | None,
    vectors: Tensor,
    layout: Layout,
    spans: Sequence[Sequence[Scored]],
    starts: np.ndarray,
) -> list[list[Trigger]]:
    triggers = [[Trigger(span) for span in found] for found in spans]
    if head is None or not any(triggers):
        return triggers
    places = flat_triggers(triggers, starts)[:, :2]
    judged = iter(head(vectors, layout, places).argmax(1).tolist())
    return [[Trigger(span, next(judged)) for span in found] for found in spans]
