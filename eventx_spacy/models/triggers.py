"""The trigger tagger's network: a linear layer and a CRF over the encoder (BERT-CRF)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from spacy.util import registry
from thinc.api import Model
from torch import Tensor

from ..layers.crf import CRF, bio_tags
from ..layers.labels import LabelLinear
from ..layers.lstm import Dropout
from ..layers.pointers import Scored
from ..layers.ragged import Layout, gather
from ..text import Window
from .bridge import Encoder, Item, Network, on_encoder
from .schema import Schema


@dataclass
class Tagged(Item):
    window: Window
    triggers: list[Scored]


class TriggerNetwork(Network):
    """A tag scores its own weights plus those shared by all B or all I tags.

    Sharing lets rare types learn what a trigger's boundaries look like from the common ones.
    """

    def __init__(
        self, schema: Schema, *, width: int, crf: bool, dropout: float, start_bonus: float
    ) -> None:
        super().__init__()
        self.start_bonus = start_bonus
        self.dropout = Dropout(dropout)
        self.shared = LabelLinear(width=width, labels=["trigger"], each=2, bias=-4)
        self.typed = LabelLinear(width=width, labels=schema.type_names, each=2)
        self.crf = CRF(labels=len(schema.types), linked=crf)

    def _emissions(self, vectors: Tensor) -> Tensor:
        vectors = self.dropout(vectors)
        tags = (self.shared(vectors) + self.typed(vectors)).flatten(1)
        return torch.nn.functional.pad(tags, (1, 0))

    def loss(self, vectors: Tensor, layout: Layout, items: Sequence[Tagged]) -> Tensor:
        emissions = self._emissions(vectors)
        tags = layout.tensor(np.concatenate([bio_tags(item.triggers, item.size) for item in items]))
        cells, _, mask = layout.padded()
        with torch.autocast("cpu", enabled=False):
            return self.crf.loss(gather(emissions, cells), tags[cells], mask).mean()

    def predict(
        self, vectors: Tensor, layout: Layout, items: Sequence[Tagged]
    ) -> list[list[Scored]]:
        emissions = self._emissions(vectors)
        # The best path favours O, whose probability is not split among types. The bonus only
        # proposes more spans: their scores come from the model as it is.
        eager = emissions.clone()
        eager[:, 1::2] += self.start_bonus
        found: dict[int, list[Scored]] = {}
        for group in layout.groups(waste=8192, cells=32768):
            cells, _, mask = layout.padded(group)
            tags = self.crf.viterbi(eager[cells], mask)
            found |= dict(zip(group, self.crf.spans(emissions[cells], mask, tags), strict=True))
        return [found[i] for i in range(len(items))]


@registry.architectures("eventx.TriggerTagger.v1")
def trigger_tagger(
    encoder: Encoder, crf: bool = True, dropout: float = 0.3, start_bonus: float = 0.5
) -> Model:
    network = partial(TriggerNetwork, crf=crf, dropout=dropout, start_bonus=start_bonus)
    return on_encoder("trigger_tagger", encoder, network)
