"""Vectors for events and for pairs of nearby events, which both link components classify."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from ..layers.distances import DistanceEmbedding
from ..layers.gelu import gelu
from ..layers.labels import LabelEmbedding
from ..layers.lstm import BiLSTM, Dropout
from ..layers.ragged import Layout, gather, segment_max, span_mean
from .pair_features import FEATURES, VALUES
from .passages import Passage, shifted
from .schema import Schema

UNKNOWN = -1  # the target of a pair of which the gold says nothing


@dataclass
class PairPassage(Passage):
    pairs: np.ndarray  # (pairs, 2): an earlier event and a later one
    targets: np.ndarray  # (pairs,): 0 for no link, 2i + 1 for link i forwards, 2i + 2 backwards
    features: np.ndarray  # (pairs, 6), or (pairs, 0) for a network that reads none


def nearby_pairs(events: int, owned: range, reach: int) -> np.ndarray:
    pairs = [(i, j) for i in owned for j in range(i + 1, min(i + reach + 1, events))]
    return np.array(pairs, dtype=np.int64).reshape(-1, 2)


class PairReader(nn.Module):
    """Words such as 导致 and 随后 stand between triggers, so the text there is pooled too."""

    def __init__(self, schema: Schema, *, text_width: int, width: int, dropout: float) -> None:
        super().__init__()
        self.dropout = Dropout(dropout)
        self.cues = nn.Linear(text_width, width // 2)
        self.event = nn.Linear(text_width + width, width)
        self.types = LabelEmbedding(labels=schema.type_names, width=width)
        self.lstm = BiLSTM(width=width, dropout=dropout)
        self.pair = nn.Linear(3 * width + width // 2, width)
        self.distances = nn.ModuleList(DistanceEmbedding(width=width) for _ in range(3))
        self.type_pairs = nn.ModuleList(
            LabelEmbedding(labels=schema.type_names, width=width) for _ in range(2)
        )
        self.features = None
        if schema.extra.get("pair_features"):
            self.features = nn.Embedding(FEATURES * VALUES, width)
            nn.init.normal_(self.features.weight, std=0.05)

    def _types(self, items: Sequence[PairPassage], device: torch.device) -> Tensor:
        types = torch.as_tensor(np.concatenate([item.types for item in items]), device=device)
        # Events may come from any component, with types that training never saw.
        return types * (torch.rand(len(types), device=device) > 0.15) if self.training else types

    def events(
        self, vectors: Tensor, items: Sequence[PairPassage]
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Each event's vector, its type, and the text from its trigger to the next, pooled."""
        vectors = self.dropout(vectors)
        layout = Layout([len(item.events) for item in items], device=vectors.device)
        # An item's text falls into one more stretch than it has triggers.
        stretches = [
            item.spans[:, 0].searchsorted(np.arange(item.size), side="right") for item in items
        ]
        owner = layout.tensor(shifted(stretches, layout.lengths + 1))
        pooled = segment_max(
            self.cues(vectors).float(), owner, int(layout.lengths.sum()) + len(items)
        )
        before = torch.arange(len(layout.owner), device=vectors.device) + layout.owner
        after = gather(pooled, before + 1)
        triggers = span_mean(vectors, shifted([i.spans for i in items], (i.size for i in items)))
        types = self._types(items, vectors.device)
        events = self.event(torch.cat([triggers, gather(pooled, before), after], dim=1))
        return self.lstm(events + self.types(types), layout), types, after

    def pairs(
        self, events: Tensor, types: Tensor, after: Tensor, items: Sequence[PairPassage]
    ) -> Tensor:
        pairs = shifted([item.pairs for item in items], (len(item.events) for item in items))
        path = Layout(pairs[:, 1] - pairs[:, 0], device=events.device)
        first, second = path.tensor(pairs).T
        between = segment_max(
            gather(after, first[path.owner] + path.position), path.owner, len(pairs)
        )
        one, other = gather(events, first), gather(events, second)
        vectors = self.pair(self.dropout(torch.cat([one, other, one * other, between], dim=1)))
        places = path.tensor(np.concatenate([item.places for item in items]))
        gaps = second - first, *(places[second] - places[first]).T
        for embed, gap in zip(self.distances, gaps, strict=True):
            vectors = vectors + 3 * embed(gap)
        for embed, end in zip(self.type_pairs, (first, second), strict=True):
            vectors = vectors + 3 * embed(types[end])
        if self.features:
            rows = np.concatenate([item.features for item in items]) + np.arange(FEATURES) * VALUES
            vectors = vectors + 3 * self.features(path.tensor(rows)).sum(1)
        return gelu(vectors)


def link_logits(directed: Tensor) -> Tensor:
    """(pairs, links, 2) to (pairs, classes), with no link as class 0."""
    return nn.functional.pad(directed.flatten(1), (1, 0))


def pair_loss(logits: Tensor, items: Sequence[PairPassage], unmarked_weight: float) -> Tensor:
    targets = torch.as_tensor(
        np.concatenate([item.targets for item in items]), device=logits.device
    )
    losses = nn.functional.cross_entropy(logits, targets, reduction="none", ignore_index=UNKNOWN)
    return (losses * torch.where(targets == 0, unmarked_weight, 1.0)).sum() / len(items)
