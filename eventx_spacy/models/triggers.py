"""The trigger tagger's network: a linear layer and a CRF over the encoder (BERT-CRF)."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import torch
from spacy.util import registry
from thinc.api import Model
from torch import Tensor, nn

from ..encoders import Encoder
from ..layers.crf import CRF, FORBIDDEN
from ..layers.gelu import gelu
from ..layers.labels import LabelLinear
from ..layers.lstm import BiLSTM, Dropout
from ..layers.narrowing import Narrowing
from ..layers.pointers import Scored
from ..layers.ragged import Layout, gather
from ..text import Window
from .bridge import Item, Network, codes_of, on_encoder
from .schema import Schema
from .status import StatusHead, Trigger, status_loss, with_status


@dataclass
class Tagged(Item):
    window: Window
    triggers: list[Trigger] = field(default_factory=list)
    unknown: np.ndarray | None = None  # (types,): those that the gold may have left out


class TriggerNetwork(Network):
    """A tag scores its own weights plus those shared by all B or all I tags.

    Sharing lets rare types learn what a trigger's boundaries look like from the common ones.
    With `tied`, all types also share their I tag and their transitions. The types of B then sum
    out, so the chain has three tags however many types there are, and stays exact.
    """

    def __init__(
        self,
        schema: Schema,
        *,
        width: int,
        tied: bool,
        depth: int,
        word_width: int,
        crf: bool,
        dropout: float,
        start_bonus: float,
    ) -> None:
        super().__init__()
        self.tied, self.start_bonus = tied, start_bonus
        self.own = nn.ModuleList(BiLSTM(width=width, dropout=dropout) for _ in range(depth))
        self.words = None
        if word_width:
            self.words = Narrowing(width=width, own_width=word_width, dropout=dropout, pace=5)
            self.widen = nn.Linear(word_width, width, bias=False)
            nn.init.zeros_(self.widen.weight)
        self.dropout = Dropout(dropout)
        self.shared = LabelLinear(width=width, labels=["trigger"], each=2, bias=-4)
        bias = -np.log(len(schema.types)) if tied else 0
        self.typed = LabelLinear(width=width, labels=schema.type_names, each=2 - tied, bias=bias)
        self.crf = CRF(labels=1 if tied else len(schema.types), linked=crf)
        self.status = StatusHead(width=width, statuses=schema.statuses) if schema.statuses else None

    def _read(self, vectors: Tensor, layout: Layout, items: Sequence[Tagged]) -> Tensor:
        if self.words:
            vectors = vectors + self.widen(gelu(self.words(vectors, layout, codes_of(items))))
        for layer in self.own:
            vectors = layer(vectors, layout)
        return self.dropout(vectors)

    def _emissions(self, shared: Tensor, typed: Tensor) -> Tensor:
        """(characters, 1, 2) and (characters, types, 1 or 2) to (characters, tags)."""
        if self.tied:
            typed = nn.functional.pad(typed.logsumexp(1, keepdim=True), (0, 1))
        return nn.functional.pad((shared + typed).flatten(1), (1, 0))

    def _allowed(self, items: Sequence[Tagged], layout: Layout) -> tuple[Tensor, Tensor]:
        """What the gold allows: (characters, types, B or I), and (characters,) for O."""
        spans = np.zeros((layout.lengths.sum(), len(self.typed.labels), 2), dtype=bool)
        outside = np.ones(len(spans), dtype=bool)
        for offset, item in zip(layout.starts, items, strict=True):
            if item.unknown is not None:
                spans[offset : offset + item.size] = item.unknown[:, None]
            for label, start, end, _ in (trigger.span for trigger in item.triggers):
                start, end = offset + start, offset + end
                spans[start:end] = outside[start:end] = False
                spans[start, label, 0] = spans[start + 1 : end, label, 1] = True
            # Nor may a span of an unknown type run on from a gold one.
            for span, _ in item.triggers:
                if span.end < item.size:
                    spans[offset + span.end, :, 1] = False
        return torch.as_tensor(spans, device=layout.device), layout.tensor(outside).bool()

    def loss(self, vectors: Tensor, layout: Layout, items: Sequence[Tagged]) -> Tensor:
        """Minus the log of the summed probability of all paths that the gold allows."""
        vectors = self._read(vectors, layout, items)
        shared, typed = self.shared(vectors), self.typed(vectors)
        spans, outside = self._allowed(items, layout)
        gold = self._emissions(shared, typed.masked_fill(~spans[..., : self.typed.each], FORBIDDEN))
        tags = spans.any(1, keepdim=True) if self.tied else spans
        gold = gold.masked_fill(~torch.cat([outside[:, None], tags.flatten(1)], dim=1), FORBIDDEN)
        cells, mask = layout.padded()
        both = torch.cat([gather(self._emissions(shared, typed), cells), gather(gold, cells)])
        with torch.autocast("cpu", enabled=False):
            every, allowed = self.crf.log_sum(both, mask.repeat(2, 1)).chunk(2)
        triggers = [item.triggers for item in items]
        judged = status_loss(self.status, vectors, layout, triggers, layout.starts)
        return ((every - allowed).sum() + judged) / len(items)

    def predict(
        self, vectors: Tensor, layout: Layout, items: Sequence[Tagged]
    ) -> list[list[Trigger]]:
        vectors = self._read(vectors, layout, items)
        typed = self.typed(vectors)
        emissions = self._emissions(self.shared(vectors), typed)
        # The best path favours O, whose probability is not split among spans. The bonus only
        # proposes more of them: their scores come from the model as it is.
        eager = emissions.clone()
        eager[:, 1::2] += self.start_bonus
        found: dict[int, list[Scored]] = {}
        for group in layout.groups(waste=8192, cells=32768):
            cells, mask = layout.padded(group)
            tags = self.crf.viterbi(eager[cells], mask)
            found |= dict(zip(group, self.crf.spans(emissions[cells], mask, tags), strict=True))
        spans = [found[i] for i in range(len(items))]
        if self.tied:
            spans = _with_types(spans, typed[..., 0], layout)
        return with_status(self.status, vectors, layout, spans, layout.starts)


def _with_types(spans: list[list[Scored]], logits: Tensor, layout: Layout) -> list[list[Scored]]:
    starts = [
        o + span.start for o, found in zip(layout.starts, spans, strict=True) for span in found
    ]
    best = logits[layout.tensor(starts)].softmax(1).max(1)
    labels, shares = iter(best.indices.tolist()), iter(best.values.tolist())
    return [
        [span._replace(label=next(labels), score=span.score * next(shares)) for span in found]
        for found in spans
    ]


@registry.architectures("eventx.TriggerTagger.v1")
def trigger_tagger(
    encoder: Encoder, crf: bool = True, dropout: float = 0.3, start_bonus: float = 0.5
) -> Model:
    """The paper's CRF, with a B and an I tag for each type. Its cost is the square of the types."""
    network = partial(
        TriggerNetwork,
        tied=False,
        depth=0,
        word_width=0,
        crf=crf,
        dropout=dropout,
        start_bonus=start_bonus,
    )
    return on_encoder("trigger_tagger", encoder, network)


@registry.architectures("eventx.TriggerTagger.v2")
def tied_trigger_tagger(
    encoder: Encoder,
    depth: int = 0,
    crf: bool = True,
    dropout: float = 0.3,
    start_bonus: float = 1.0,
    word_width: int = 0,
) -> Model:
    """The CRF with tied transitions, after `depth` BiLSTM layers of its own.

    With `word_width`, a layer that wide can learn trigger words that a frozen encoder passes over.
    """
    network = partial(
        TriggerNetwork,
        tied=True,
        depth=depth,
        word_width=word_width,
        crf=crf,
        dropout=dropout,
        start_bonus=start_bonus,
    )
    return on_encoder("trigger_tagger", encoder, network)
