"""The judge of defined types: whether a proposed word tells a particular happening of its type.

It has no weights for any type, so it serves those that it was never trained on.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import torch
from spacy.util import registry
from thinc.api import Model
from torch import Tensor, nn

from ..encoders import Encoder
from ..layers.corrections import Corrections
from ..layers.gelu import gelu
from ..layers.lstm import BiLSTM, Dropout
from ..layers.pointers import Scored, without_overlaps
from ..layers.ragged import Layout, gather, span_mean
from ..text import Window
from .bridge import Item, Network, on_encoder
from .lexicon import FEATURES, Proposals
from .schema import Schema
from .status import StatusHead, Trigger, status_loss, with_status

_STIFFNESS, _RISE = 1.5, 0.5
_LEAST_SCORE = 0.02


@dataclass
class Proposed(Item):
    window: Window
    proposals: Proposals
    triggers: list[Trigger] = field(default_factory=list)  # gold
    shift: float = 0.0  # what calibration adds to a logit, which examples need not add again


class JudgeNetwork(Network):
    def __init__(
        self, schema: Schema, *, width: int, word_width: int, own_width: int, dropout: float
    ) -> None:
        super().__init__()
        self.dropout = Dropout(dropout)
        self.narrow = nn.Linear(width, own_width)
        self.lstm = BiLSTM(width=own_width, dropout=dropout)
        self.context = nn.Linear(2 * own_width, own_width)
        self.features = nn.Linear(FEATURES + 1, own_width)
        self.mix = nn.Linear(own_width, own_width)
        self.judge = nn.Linear(own_width + FEATURES + 1, 1)
        self.status = StatusHead(width=width, statuses=schema.statuses) if schema.statuses else None
        taught = schema.extra.get("taught", ())
        self.corrections = Corrections(
            width=own_width + width + word_width + 1,
            types=schema.type_names,
            taught=taught,
            each=1,
            stiffness=_STIFFNESS,
        )

    def _logits(
        self, vectors: Tensor, layout: Layout, items: Sequence[Proposed]
    ) -> tuple[Tensor, Tensor, Tensor]:
        """For each proposal: its logit, what examples may correct that by, and its type."""
        _, *arrays = zip(*(item.proposals for item in items), strict=True)
        features, words, prototypes = (vectors.new_tensor(np.concatenate(a)) for a in arrays)
        rows = np.array(
            [
                (offset + span.start, offset + span.end, span.label)
                for offset, item in zip(layout.starts, items, strict=True)
                for span in item.proposals.spans
            ]
        )
        own = span_mean(vectors, rows[:, :2])
        read = self.lstm(self.narrow(self.dropout(vectors)), layout)
        edges = gather(read, layout.tensor(rows[:, :2] - [0, 1])).flatten(1)
        features = torch.cat(
            [features, 3 * torch.cosine_similarity(own, prototypes)[:, None]], dim=1
        )
        # Given the word's own vector, it would learn the triggers of its training types by heart.
        hidden = self.context(self.dropout(edges)) + 3 * self.features(features)
        hidden = gelu(self.mix(self.dropout(gelu(hidden))))
        logits = self.judge(torch.cat([hidden, 3 * features], dim=1))[:, 0].float()
        parts = [nn.functional.normalize(part.float()) for part in (hidden, own, words)]
        return (
            logits,
            torch.cat([*parts, torch.ones_like(own[:, :1]) / 2], dim=1),
            layout.tensor(rows[:, 2]),
        )

    def _targets(self, items: Sequence[Proposed], like: Tensor) -> Tensor:
        gold = ({trigger.span for trigger in item.triggers} for item in items)
        pairs = zip(items, gold, strict=True)
        return like.new_tensor([s in spans for item, spans in pairs for s in item.proposals.spans])

    def loss(self, vectors: Tensor, layout: Layout, items: Sequence[Proposed]) -> Tensor:
        logits = self._logits(vectors, layout, items)[0]
        loss = nn.functional.binary_cross_entropy_with_logits(
            logits, self._targets(items, logits), reduction="sum"
        )
        triggers = [item.triggers for item in items]
        judged = status_loss(self.status, self.dropout(vectors), layout, triggers, layout.starts)
        return (loss + judged) / len(items)

    def fit(self, vectors: Tensor, layout: Layout, items: Sequence[Proposed]) -> None:
        logits, features, types = self._logits(vectors, layout, items)
        targets = self._targets(items, logits)
        logits = logits + items[0].shift
        # Examples are chosen for their events, so they may raise a type's rate only by a little
        # more than its false alarms among them lower it.
        errors = targets - logits.sigmoid()
        missed, false = (types.bincount(e.clamp(min=0))[types] for e in (errors, -errors))
        weights = torch.where(targets > 0, ((false + _RISE) / missed).clamp(max=1), 1)
        self.corrections.fit(logits, features, types, targets, weights)

    def predict(
        self, vectors: Tensor, layout: Layout, items: Sequence[Proposed]
    ) -> list[list[Trigger]]:
        scores = iter(
            self.corrections.corrected(*self._logits(vectors, layout, items)).sigmoid().tolist()
        )
        scored = [[s._replace(score=next(scores)) for s in item.proposals.spans] for item in items]
        return with_status(self.status, vectors, layout, list(map(_best, scored)), layout.starts)


def _best(spans: list[Scored]) -> list[Scored]:
    """A character is in one trigger, of one type."""
    likely = sorted((s for s in spans if s.score > _LEAST_SCORE), key=lambda span: -span.score)
    return without_overlaps(likely, across_labels=True)


@registry.architectures("eventx.TriggerJudge.v1")
def trigger_judge(
    encoder: Encoder, word_width: int = 128, own_width: int = 96, dropout: float = 0.2
) -> Model:
    """The encoder must be a shared one, whose word vectors are `word_width` wide."""
    network = partial(JudgeNetwork, word_width=word_width, own_width=own_width, dropout=dropout)
    # Under this name, it can start from a trigger tagger's status head.
    return on_encoder("trigger_tagger", encoder, network)
