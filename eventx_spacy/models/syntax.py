"""Networks that give each character a tag, and a head in its sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import torch
from spacy.util import registry
from thinc.api import Model
from torch import Tensor, nn

from ..encoders import Encoder
from ..layers.distances import DistanceEmbedding
from ..layers.gelu import gelu
from ..layers.labels import LabelLinear
from ..layers.lstm import BiLSTM
from ..layers.narrowing import Narrowing
from ..layers.ragged import Layout, gather
from ..layers.trees import greedy_trees
from ..text import Window
from .bridge import Item, Network, codes_of, on_encoder
from .passages import split
from .schema import Schema

UNKNOWN = -100
_FAR = -1e4


@dataclass
class Sentence(Item):
    window: Window
    gold: np.ndarray | None = None  # (characters, 2): the id of a label, and the head

    @cached_property
    def nodes(self) -> np.ndarray:
        """A space between words is in no tree, nor is the margin that a window does not own."""
        (text,), window = self.texts, self.window
        nodes = np.frombuffer(text.encode("utf-32-le"), dtype=np.uint32) != ord(" ")
        nodes[: window.own_start - window.start] = nodes[window.own_end - window.start :] = False
        return nodes


def _gold(items: Sequence[Sentence], layout: Layout) -> Tensor:
    return layout.tensor(np.concatenate([item.gold for item in items])).T


class TagNetwork(Network):
    def __init__(self, schema: Schema, *, width: int, own_width: int, dropout: float) -> None:
        super().__init__()
        self.narrow = Narrowing(width=width, own_width=own_width, dropout=dropout)
        self.labels = LabelLinear(width=own_width, labels=schema.type_names, each=1)

    def _logits(self, vectors: Tensor, layout: Layout, items: Sequence[Sentence]) -> Tensor:
        return self.labels(gelu(self.narrow(vectors, layout, codes_of(items))))[..., 0]

    def loss(self, vectors: Tensor, layout: Layout, items: Sequence[Sentence]) -> Tensor:
        return nn.functional.cross_entropy(
            self._logits(vectors, layout, items), _gold(items, layout)[0]
        )

    def predict(
        self, vectors: Tensor, layout: Layout, items: Sequence[Sentence]
    ) -> list[np.ndarray]:
        return split(
            self._logits(vectors, layout, items).argmax(1)[:, None].cpu().numpy(), layout.lengths
        )


class ParseNetwork(Network):
    """Each character chooses its head (Dozat and Manning 2017). A root chooses itself."""

    def __init__(self, schema: Schema, *, width: int, own_width: int, dropout: float) -> None:
        super().__init__()
        self.narrow = Narrowing(width=width, own_width=own_width, dropout=dropout)
        self.lstm = BiLSTM(width=own_width, dropout=dropout)
        self.ends = nn.Linear(own_width, 2 * own_width)
        self.distances = DistanceEmbedding(width=1)
        # What a character itself says of being a root, or of leaning on the next one.
        self.near = nn.Linear(own_width, 2)
        self.labels = LabelLinear(width=2 * own_width, labels=schema.type_names, each=1)

    def _read(self, vectors: Tensor, layout: Layout, items: Sequence[Sentence]) -> Tensor:
        return self.lstm(self.narrow(vectors, layout, codes_of(items)), layout)

    def _arcs(self, read: Tensor, cells: Tensor, allowed: Tensor) -> Tensor:
        """Logits (sentences, characters, heads), of which only the `allowed` can be chosen."""
        own = gather(read, cells)
        children, heads = self.ends(own).chunk(2, dim=2)
        places = torch.arange(cells.shape[1], device=cells.device)
        by_distance = 8 * self.distances(places - places[:, None])[..., 0]
        bias = by_distance + torch.where(allowed, 0, _FAR)[:, None]
        arcs = torch.baddbmm(bias, children, heads.mT, alpha=read.shape[1] ** -0.5).float()
        near = 3 * self.near(own)
        arcs.diagonal(0, 1, 2).add_(near[..., 0])
        arcs.diagonal(1, 1, 2).add_(near[:, :-1, 1])
        return arcs

    def _label_logits(self, read: Tensor, heads: Tensor, layout: Layout) -> Tensor:
        above = gather(read, layout.tensor(layout.starts)[layout.owner] + heads)
        return self.labels(torch.cat([read, above], dim=1))[..., 0]

    def loss(self, vectors: Tensor, layout: Layout, items: Sequence[Sentence]) -> Tensor:
        read, (labels, heads) = self._read(vectors, layout, items), _gold(items, layout)
        entropy = partial(nn.functional.cross_entropy, reduction="sum")
        loss = entropy(self._label_logits(read, heads.clamp(min=0), layout), labels)
        for group in layout.groups(waste=400, cells=4000):
            cells, mask = layout.padded(group)
            loss = loss + entropy(self._arcs(read, cells, mask)[mask], heads[cells[mask]])
        return loss / len(read)

    def predict(
        self, vectors: Tensor, layout: Layout, items: Sequence[Sentence]
    ) -> list[np.ndarray]:
        read, heads = self._read(vectors, layout, items), torch.empty_like(layout.owner)
        nodes = layout.tensor(np.concatenate([item.nodes for item in items])).bool()
        for group in layout.groups(waste=400, cells=4000):
            cells, mask = layout.padded(group)
            allowed = mask & nodes[cells]
            heads[cells[mask]] = greedy_trees(self._arcs(read, cells, allowed), allowed)[mask]
        labels = self._label_logits(read, heads, layout).argmax(1)
        return split(torch.stack([labels, heads], dim=1).cpu().numpy(), layout.lengths)


@registry.architectures("eventx.Tagger.v1")
def tagger(encoder: Encoder, own_width: int = 64, dropout: float = 0.05) -> Model:
    return on_encoder("tagger", encoder, partial(TagNetwork, own_width=own_width, dropout=dropout))


@registry.architectures("eventx.Parser.v1")
def parser(encoder: Encoder, own_width: int = 64, dropout: float = 0.05) -> Model:
    return on_encoder(
        "parser", encoder, partial(ParseNetwork, own_width=own_width, dropout=dropout)
    )
