"""The causal tagger's network: a BiLSTM with tag features, a temporal GCN, and two heads."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from spacy.util import registry
from thinc.api import Model
from torch import Tensor, nn

from ..encoders import Encoder
from ..layers.labels import LabelEmbedding, LabelLinear
from ..layers.lstm import BiLSTM
from ..layers.ragged import Layout
from ..layers.rgcn import RelationalGCN
from .bridge import Network, on_encoder
from .pairs import UNKNOWN, PairPassage, PairReader, link_logits, pair_loss
from .passages import shifted, split
from .schema import Schema

CAUSAL_TAGS = "OCE"


@dataclass
class CausalPassage(PairPassage):
    tags: np.ndarray  # (characters,): the Doc's own tags
    edges: np.ndarray  # (edges, 3): the temporal graph
    causal_tags: np.ndarray  # (events,): the targets of the C/E/O head
    contradictions: int


class CausalScores(NamedTuple):
    pairs: np.ndarray  # (pairs, 3): no link, forwards, backwards
    tags: np.ndarray  # (events, 3): O, C, E


class CausalNetwork(Network):
    """The paper tags words; only triggers can be C or E, so the graph's nodes here are events.

    The pair head is ours. It reads the C/E/O head's output, and users' tags follow its links.
    """

    def __init__(
        self,
        schema: Schema,
        *,
        width: int,
        pair_width: int,
        dropout: float,
        graph_dropout: float,
        tag_dropout: float,
        unmarked_weight: float,
    ) -> None:
        super().__init__()
        self.graph_dropout, self.tag_dropout = graph_dropout, tag_dropout
        self.unmarked_weight = unmarked_weight
        self.tags = LabelEmbedding(labels=schema.tags, width=pair_width)
        self.narrow = nn.Linear(width, pair_width)
        self.lstm = BiLSTM(width=pair_width, dropout=dropout / 2)
        self.reader = PairReader(schema, text_width=pair_width, width=pair_width, dropout=dropout)
        relations = [f"{kind} {side}" for kind in schema.links for side in ("to", "from")]
        self.gcn = RelationalGCN(width=pair_width, relations=relations)
        self.tag_head = nn.Linear(pair_width, len(CAUSAL_TAGS))
        self.from_tags = nn.Linear(len(CAUSAL_TAGS), pair_width)
        self.pair_head = LabelLinear(width=pair_width, labels=["causes"], each=2, bias=-2)

    def _kept(self, rate: float) -> bool:
        return not self.training or random.random() >= rate

    def logits(
        self, vectors: Tensor, layout: Layout, items: Sequence[CausalPassage]
    ) -> tuple[Tensor, Tensor]:
        tags = layout.tensor(np.concatenate([i.tags * self._kept(self.tag_dropout) for i in items]))
        vectors = self.lstm(self.narrow(vectors) + self.tags(tags), layout)
        events, types, after = self.reader.events(vectors, items)
        graphs = [i.edges if self._kept(self.graph_dropout) else i.edges[:0] for i in items]
        edges = np.concatenate(graphs)
        edges[:, :2] = shifted([graph[:, :2] for graph in graphs], (len(i.events) for i in items))
        events = self.gcn(events, edges=layout.tensor(edges))
        tag_logits = self.tag_head(self.reader.dropout(events)).float()
        events = events + self.from_tags(tag_logits.softmax(1))
        return link_logits(
            self.pair_head(self.reader.pairs(events, types, after, items))
        ), tag_logits

    def loss(self, vectors: Tensor, layout: Layout, items: Sequence[CausalPassage]) -> Tensor:
        pair_logits, tag_logits = self.logits(vectors, layout, items)
        targets = layout.tensor(np.concatenate([item.causal_tags for item in items]))
        tag_loss = nn.functional.cross_entropy(
            tag_logits, targets, reduction="sum", ignore_index=UNKNOWN
        )
        return pair_loss(pair_logits, items, self.unmarked_weight) + tag_loss / len(items) / 2

    def predict(
        self, vectors: Tensor, layout: Layout, items: Sequence[CausalPassage]
    ) -> list[CausalScores]:
        pairs, tags = (
            torch.softmax(x, 1).cpu().numpy() for x in self.logits(vectors, layout, items)
        )
        by_item = (
            split(pairs, (len(i.pairs) for i in items)),
            split(tags, (len(i.events) for i in items)),
        )
        return list(map(CausalScores, *by_item))


@registry.architectures("eventx.CausalTagger.v1")
def causal_tagger(
    encoder: Encoder,
    pair_width: int = 128,
    dropout: float = 0.3,
    graph_dropout: float = 0.3,
    tag_dropout: float = 0.2,
    unmarked_weight: float = 1.0,
) -> Model:
    """Tags and the graph are sometimes dropped in training, so that it also works without them."""
    network = partial(
        CausalNetwork,
        pair_width=pair_width,
        dropout=dropout,
        graph_dropout=graph_dropout,
        tag_dropout=tag_dropout,
        unmarked_weight=unmarked_weight,
    )
    return on_encoder("causal_tagger", encoder, network)
