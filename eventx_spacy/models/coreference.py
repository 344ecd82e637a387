"""The coreference network: each event chooses an earlier telling of its happening, or none."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from spacy.util import registry
from thinc.api import Model
from torch import Tensor, nn

from ..encoders import Encoder
from ..layers.choices import choice_loss, log_choices
from ..layers.gelu import GELU
from ..layers.labels import LabelEmbedding
from ..layers.lstm import Dropout
from ..layers.ragged import Layout, gather, segment_max, span_mean
from .agreement import LEVELS
from .bridge import Network, on_encoder
from .passages import Passage, shifted, split
from .schema import Schema

PAIR_FEATURES, VALUES = 9, 25


@dataclass
class Retellings(Passage):
    """The events that it owns are the later ones of its pairs. The earlier may be anywhere."""

    pairs: np.ndarray  # (pairs, 2): an earlier event and a later one
    features: np.ndarray  # (pairs, 9), each below VALUES
    levels: np.ndarray  # (pairs, roles): how their arguments agree
    right: np.ndarray  # (pairs,)


class CoreferenceNetwork(Network):
    """Mention ranking (Lee et al. 2017), over triggers, their sentences and their arguments."""

    def __init__(self, schema: Schema, *, width: int, pair_width: int, dropout: float) -> None:
        super().__init__()
        self.dropout = Dropout(dropout)
        self.gist = nn.Linear(width, pair_width)
        self.trigger = nn.Linear(width, pair_width)
        self.types = LabelEmbedding(labels=schema.type_names, width=pair_width)
        self.features = nn.Embedding(PAIR_FEATURES * VALUES, pair_width)
        nn.init.normal_(self.features.weight, std=0.1)
        self.levels = LabelEmbedding(
            labels=[f"{role} {level}" for role in schema.roles for level in range(LEVELS)],
            width=pair_width,
        )
        self.pair = nn.Linear(4 * pair_width, pair_width)
        self.judge = nn.Sequential(
            GELU(), nn.Linear(pair_width, pair_width), GELU(), nn.Linear(pair_width, 1)
        )

    def _choices(
        self, vectors: Tensor, layout: Layout, items: Sequence[Retellings]
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The log probability of each pair, and of "none" for each event; and each pair's event."""
        vectors = self.dropout(vectors)
        spans = shifted([item.spans for item in items], (item.size for item in items))
        types = layout.tensor(np.concatenate([item.types for item in items]))
        events = self.trigger(span_mean(vectors, spans)) + self.types(types)
        sentences = segment_max(self.gist(vectors).float(), layout.owner, len(layout.lengths))
        gists = gather(sentences, layout.owner[layout.tensor(spans[:, 0])])
        pairs = shifted([item.pairs for item in items], (len(item.events) for item in items))
        earlier, later = layout.tensor(pairs).T
        one, other = gather(events, earlier), gather(events, later)
        apart = (gather(gists, earlier) - gather(gists, later)).abs()
        hidden = self.pair(self.dropout(torch.cat([one, other, one * other, apart], dim=1)))
        features = np.concatenate([item.features for item in items])
        levels = np.concatenate([item.levels for item in items])
        for table, rows in (
            (self.features, features + np.arange(PAIR_FEATURES) * VALUES),
            (self.levels, levels + np.arange(levels.shape[1]) * LEVELS + 1),
        ):
            hidden = hidden + 3 * table(layout.tensor(rows)).sum(1)
        return *log_choices(self.judge(hidden).float()[:, 0], later, len(events)), later

    def loss(self, vectors: Tensor, layout: Layout, items: Sequence[Retellings]) -> Tensor:
        right = layout.tensor(np.concatenate([item.right for item in items]))
        return choice_loss(*self._choices(vectors, layout, items), right).sum() / len(items)

    def predict(
        self, vectors: Tensor, layout: Layout, items: Sequence[Retellings]
    ) -> list[np.ndarray]:
        scores = self._choices(vectors, layout, items)[0].exp().cpu().numpy()
        return split(scores, (len(item.pairs) for item in items))


@registry.architectures("eventx.Coreference.v1")
def coreference(encoder: Encoder, pair_width: int = 64, dropout: float = 0.2) -> Model:
    network = partial(CoreferenceNetwork, pair_width=pair_width, dropout=dropout)
    return on_encoder("coreference", encoder, network)
