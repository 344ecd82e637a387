"""`eventx.RecordDecoder.v2`: a query for each mention of a key value, over spelled-out tables."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from spacy.util import registry
from thinc.api import Model
from torch import Tensor, nn

from ..batching import by_size
from ..encoders import Encoder
from ..layers.distances import DistanceEmbedding
from ..layers.lstm import BiLSTM
from ..layers.ragged import Layout, gather
from .bridge import CHARACTERS_AT_ONCE, on_encoder
from .records import NEAREST, Document, RecordNetwork, Report, Round
from .schema import Schema

NAME = "record_decoder_by_mention"
_DATE = re.compile(r"(?<!\d)\d{4}([-/.])\d\d?\1\d\d?(?!\d)")
_LONGEST_CELL = 40
_COUNTS = 4


class MentionNetwork(RecordNetwork):
    """Two records may share a key value, and a date may begin one row and end the next. So seeds
    are mentions, and each reads an entity at the mention that is nearest to it.
    """

    def __init__(self, schema: Schema, *, width: int, depth: int, **settings: Any) -> None:
        super().__init__(schema, width=width, **settings)
        inner = settings["decoder_width"]
        self.own = nn.ModuleList(
            BiLSTM(width=width, dropout=settings["dropout"]) for _ in range(depth)
        )
        self.own_distances = nn.ModuleList(DistanceEmbedding(width=inner) for _ in range(3))
        self.beside = nn.Linear(inner, inner)
        self.repeats = nn.Embedding(_COUNTS**2, inner)
        nn.init.normal_(self.repeats.weight, std=0.1)

    def refined(self, vectors: Tensor, layout: Layout) -> Tensor:
        # A layer's working memory is many times its output, and an item is a whole document.
        runs = list(by_size(layout.lengths.tolist(), int, CHARACTERS_AT_ONCE))
        parts, in_place = [], torch.is_inference_mode_enabled()
        for given, lengths in zip(vectors.split(list(map(sum, runs))), runs, strict=True):
            part, run = given, Layout(lengths, device=layout.device)
            for layer in self.own:
                part = layer(part, run)
            parts.append(given.copy_(part) if in_place else part)
        return vectors if in_place else torch.cat(parts)

    def proposals(self, report: Report) -> list[list[tuple[int, int]]]:
        found = super().proposals(report)
        starts = [window.start for window in report.windows]
        for spans, text in zip(found, report.texts, strict=True):
            spans += [match.span() for match in _DATE.finditer(text)]
        for start, end in report.spelled.cells:
            i = int(np.searchsorted(starts, start, side="right")) - 1
            if i >= 0 and 1 < end - start <= _LONGEST_CELL and end <= report.windows[i].end:
                found[i].append((start - starts[i], end - starts[i]))
        return found

    def seeds(self, document: Document, keys: np.ndarray) -> np.ndarray:
        return np.flatnonzero(np.isin(document.candidates.entity, keys))

    def prior(
        self, document: Document, seeds: np.ndarray, keys: np.ndarray, places: Sequence[int]
    ) -> np.ndarray:
        own = document.places[seeds, None] == places
        return (document.candidates.entity[seeds, None] == keys) * (4.0 + 2 * own)

    def round(
        self, document: Document, part: np.ndarray, seeds: np.ndarray, surest: np.ndarray
    ) -> Round:
        candidates = document.candidates
        tensor = partial(torch.as_tensor, device=document.entities.device)
        nearest = candidates.nearest(part)
        scales = candidates.scales(seeds)
        own = scales[nearest] - scales[part, None]
        together = np.flatnonzero((own[..., 1] == 0).any(0))
        closest = abs(own[..., 0]).min(0).argsort(kind="stable")[:NEAREST]
        near = np.unique(np.concatenate([closest, together[: 4 * NEAREST], surest]))
        anywhere = candidates.distances(candidates.entity[part], candidates.entity[seeds])
        distances = np.concatenate([own[:, near], anywhere[:, near]], axis=2)
        embeddings = [*self.own_distances, *self.distances]
        nearness = 2 * sum(embed(tensor(distances[..., j])) for j, embed in enumerate(embeddings))
        nearness = nearness + self.beside(gather(document.mentions, tensor(nearest[:, near])))
        same = candidates.entity[part, None] == candidates.entity
        before = (same & (np.arange(same.shape[1]) < part[:, None])).sum(1)
        counts = np.minimum([before, same.sum(1) - before - 1], _COUNTS - 1)
        queries = document.mentions[tensor(part)] + 5 * self.repeats(
            tensor(counts[0] * _COUNTS + counts[1])
        )
        return Round(queries, near, nearness, candidates.sentence[part], nearest[:, near], None)

    def scored(self, exists: float, key: float, present: float, is_best: bool) -> float:
        return exists * present


@registry.architectures("eventx.RecordDecoder.v2")
def record_decoder(
    encoder: Encoder,
    depth: int = 0,
    decoder_width: int = 128,
    queries: int = 16,
    dropout: float = 0.2,
    empty_weight: float = 0.4,
) -> Model:
    """It has `depth` BiLSTM layers of its own. `queries` are decoded at a time."""
    network = partial(
        MentionNetwork,
        depth=depth,
        decoder_width=decoder_width,
        queries=queries,
        dropout=dropout,
        empty_weight=empty_weight,
    )
    return on_encoder(NAME, encoder, network)
