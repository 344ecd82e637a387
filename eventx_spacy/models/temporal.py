"""The temporal linker's network: a classifier over pairs of nearby events."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from spacy.util import registry
from thinc.api import Model
from torch import Tensor

from ..encoders import Encoder
from ..layers.labels import LabelLinear
from ..layers.ragged import Layout
from .bridge import Network, on_encoder
from .pairs import PairPassage, PairReader, link_logits, pair_loss
from .passages import split
from .schema import Schema


class TemporalNetwork(Network):
    def __init__(
        self, schema: Schema, *, width: int, pair_width: int, dropout: float, unmarked_weight: float
    ) -> None:
        super().__init__()
        self.unmarked_weight = unmarked_weight
        self.reader = PairReader(schema, text_width=width, width=pair_width, dropout=dropout)
        self.links = LabelLinear(width=pair_width, labels=schema.links, each=2, bias=-2)

    def logits(self, vectors: Tensor, items: Sequence[PairPassage]) -> Tensor:
        return link_logits(
            self.links(self.reader.pairs(*self.reader.events(vectors, items), items))
        )

    def loss(self, vectors: Tensor, layout: Layout, items: Sequence[PairPassage]) -> Tensor:
        return pair_loss(self.logits(vectors, items), items, self.unmarked_weight)

    def predict(
        self, vectors: Tensor, layout: Layout, items: Sequence[PairPassage]
    ) -> list[np.ndarray]:
        scores = self.logits(vectors, items).softmax(1).cpu().numpy()
        return split(scores, (len(item.pairs) for item in items))


@registry.architectures("eventx.TemporalLinker.v1")
def temporal_linker(
    encoder: Encoder, pair_width: int = 128, dropout: float = 0.3, unmarked_weight: float = 0.4
) -> Model:
    """A pair that nobody marked is often a true link, so its loss counts for `unmarked_weight`."""
    network = partial(
        TemporalNetwork, pair_width=pair_width, dropout=dropout, unmarked_weight=unmarked_weight
    )
    return on_encoder("temporal_linker", encoder, network)
