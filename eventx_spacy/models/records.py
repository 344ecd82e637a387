"""The record decoder's network (DE-PPN): candidates, a document encoder and a parallel decoder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from spacy.util import registry
from thinc.api import Model
from torch import Tensor, nn

from ..encoders import Encoder
from ..encoders.characters import code_points
from ..layers.distances import DistanceEmbedding
from ..layers.gate import BigramGate
from ..layers.labels import LabelEmbedding, LabelLinear
from ..layers.lstm import BiLSTM, Dropout
from ..layers.pointers import (
    END,
    POINTERS,
    START,
    Scored,
    decode_spans,
    pointer_loss,
    pointer_targets,
)
from ..layers.ragged import Layout, gather, segment_max, span_mean
from ..layers.set_decoder import UNKNOWN, SetDecoder, matching_loss
from ..text import Window
from .bridge import Item, Network, on_encoder
from .candidates import Candidates, pattern_spans
from .schema import Schema

_CANDIDATE_THRESHOLD = 0.1
_SEED_THRESHOLD, _FEWEST_SEEDS = 0.03, 5
_FREE_QUERIES = 2
# These bound what attends to what, so that cost is linear in the document.
_NODES_TOGETHER, _NEAREST, _SUREST = 256, 160, 32


@dataclass
class Report(Item):
    """A whole document. A mention has label 0, and also 1 + the id of each of its roles."""

    windows: list[Window]
    mentions: list[list[Scored]] | None = None  # gold, for each window
    records: list[tuple[int, dict[str, str | None]]] = field(default_factory=list)  # type, values


class Decoded(NamedTuple):
    type: int
    score: float
    values: list[tuple[str, int, float]]  # role, mention, score


class Reading(NamedTuple):
    candidates: Candidates
    role_scores: np.ndarray  # (mentions, roles): what each mention looks like, before decoding
    types: np.ndarray  # the probability of each type
    records: list[Decoded]


class _Document(NamedTuple):
    candidates: Candidates
    role_scores: np.ndarray
    entities: Tensor
    sentences: Tensor
    type_logits: Tensor


class RecordNetwork(Network):
    """Departure from the paper: beside a few learned event queries, there is one for each likely
    value of a type's key role, and pointers know how each entity lies to that seed. Learned queries
    alone need far more data, and their fixed number would cap the records of a document.
    """

    def __init__(
        self,
        schema: Schema,
        *,
        width: int,
        decoder_width: int,
        queries: int,
        dropout: float,
        empty_weight: float,
    ) -> None:
        super().__init__()
        self.schema, self.queries, self.empty_weight = schema, queries, empty_weight
        self.gate = BigramGate()
        self.dropout = Dropout(dropout)
        self.extract = LabelLinear(width=width, labels=["", *schema.roles], each=POINTERS, bias=-4)
        self.mention = nn.Linear(3 * width, decoder_width)
        self.sentence = nn.Linear(width, decoder_width)
        self.order = BiLSTM(width=decoder_width, dropout=dropout)
        self.document = nn.TransformerEncoderLayer(
            decoder_width, 4, 2 * decoder_width, dropout / 2, batch_first=True, norm_first=True
        )
        self.norm = nn.LayerNorm(decoder_width)
        self.classify = LabelLinear(width=decoder_width, labels=schema.type_names, each=1, bias=-2)
        self.types = LabelEmbedding(labels=schema.type_names, width=decoder_width)
        self.free_queries = nn.Parameter(torch.randn(_FREE_QUERIES, decoder_width))
        self.distances = nn.ModuleList(DistanceEmbedding(width=decoder_width) for _ in range(3))
        self.decoder = SetDecoder(width=decoder_width, roles=schema.roles, dropout=dropout / 2)

    def gate_logit(self, texts: list[str]) -> Tensor:
        """Whether the text may hold a record: its likeliest sentence decides."""
        layout = Layout([len(text) for text in texts], device=self.free_queries.device)
        return self.gate(layout.tensor(code_points(texts)), layout).max()

    def _documents(
        self, vectors: Tensor, logits: Tensor, items: Sequence[Report]
    ) -> Iterator[_Document]:
        sizes = [item.size for item in items]
        parts = zip(
            items, vectors.split(sizes), logits.detach().sigmoid().split(sizes), strict=True
        )
        for item, own, pointers in parts:
            yield self._read(item, own, pointers.cpu().numpy())

    def _read(self, report: Report, vectors: Tensor, pointers: np.ndarray) -> _Document:
        layout = Layout([len(text) for text in report.texts], device=vectors.device)
        candidates = _candidates(report, layout, pointers, self.training)
        spans = candidates.spans
        role_scores = np.minimum(
            pointers[spans[:, 0], 1:, START], pointers[spans[:, 1] - 1, 1:, END]
        )
        edges = gather(vectors, layout.tensor(spans - [0, 1])).flatten(1)
        mentions = self.mention(torch.cat([span_mean(vectors, spans), edges], dim=1))
        sentences = segment_max(self.sentence(vectors), layout.owner, len(report.texts))
        # Nodes are read in text order, which tells them their place without position embeddings.
        order = np.concatenate([layout.starts, spans[:, 0]]).argsort(kind="stable")
        nodes = gather(torch.cat([sentences, mentions]), layout.tensor(order))
        nodes = self.order(nodes, Layout([len(nodes)], device=vectors.device))
        parts = nodes.chunk(-(-len(nodes) // _NODES_TOGETHER))
        nodes = self.norm(torch.cat([self.document(part[None])[0] for part in parts]))
        type_logits = self.classify(nodes)[..., 0].amax(0)
        sentences, mentions = gather(nodes, layout.tensor(order.argsort())).split(
            [len(sentences), len(spans)]
        )
        entities = segment_max(mentions, layout.tensor(candidates.entity), len(candidates.ids))
        return _Document(candidates, role_scores, entities, sentences, type_logits)

    def _seeds(
        self, document: _Document, kind: int, gold: Sequence[int] = ()
    ) -> tuple[np.ndarray, np.ndarray]:
        """The entities that may be a key value, in text order; and those surest to be any value."""
        name = self.schema.type_names[kind]
        scores = np.zeros((len(document.entities), len(self.schema.roles)), dtype=np.float32)
        np.maximum.at(scores, document.candidates.entity, document.role_scores)
        key = scores[:, self.schema.role_ids[self.schema.extra["key_roles"][name]]]
        likely = (-key).argsort(kind="stable")[: max(_FEWEST_SEEDS, (key > _SEED_THRESHOLD).sum())]
        surest = (
            (-scores[:, self.schema.allowed[kind]]).argsort(0, kind="stable").flatten()[:_SUREST]
        )
        return np.unique([*likely, *gold]), surest

    def _decode(
        self, document: _Document, kind: int, seeds: np.ndarray, surest: np.ndarray
    ) -> Iterator[tuple[Tensor, Tensor, np.ndarray]]:
        """For each round of queries: both logits, and the entities that it chose among."""
        candidates, entities = document.candidates, document.entities
        tensor = partial(torch.as_tensor, device=entities.device)
        names = self.schema.types[self.schema.type_names[kind]]
        roles = tensor([self.schema.role_ids[role] + 1 for role in names])
        for i, part in enumerate(np.array_split(seeds, -(-len(seeds) // self.queries))):
            distances = candidates.distances(part, seeds)
            near = np.union1d(
                abs(distances[..., 0]).min(0).argsort(kind="stable")[:_NEAREST], surest
            )
            nearness = 3 * torch.stack(
                [embed(tensor(distances[:, near, j])) for j, embed in enumerate(self.distances)]
            ).sum(0)
            middle = np.median(candidates.sentence[np.isin(candidates.entity, part)])
            by_distance = abs(np.arange(len(document.sentences)) - middle).argsort(kind="stable")
            queries = torch.cat([self.free_queries, entities[tensor(part)]])
            exists, pointers = self.decoder(
                queries=queries + 5 * self.types(tensor([kind + 1])),
                roles=roles,
                sentences=document.sentences[tensor(by_distance[:_NEAREST])],
                entities=entities[tensor(near)],
                nearness=nn.functional.pad(nearness, (0, 0, 0, 0, _FREE_QUERIES, 0)),
            )
            if len(seeds) > self.queries and not self.training:
                between = np.pad(abs(distances[:, near, 2]), ((_FREE_QUERIES, 0), (0, 0)))
                pointers = _favour_near(pointers, tensor(between))
            # The learned queries keep every round alike, but answer only in the first.
            first = _FREE_QUERIES if i else 0
            yield exists[first:], pointers[first:], near

    def _record_loss(
        self, document: _Document, kind: int, records: list[dict[str, str | None]]
    ) -> Tensor:
        name, ids = self.schema.type_names[kind], document.candidates.ids
        roles = self.schema.types[name]

        def target(record: dict[str, str | None], role: str) -> int:
            if role not in record:
                return 0
            return ids[value] + 1 if (value := record[role]) in ids and value else UNKNOWN

        targets = np.array([[target(record, role) for role in roles] for record in records])
        keys = targets[:, roles.index(self.schema.extra["key_roles"][name])] - 1
        seeds, surest = self._seeds(document, kind, keys[keys >= 0].tolist())
        surest = np.union1d(surest, targets[targets > 0] - 1) if len(ids) > _NEAREST else surest
        exists, pointers = [], []
        for logits, among_near, near in self._decode(document, kind, seeds, surest):
            exists.append(logits)
            columns = torch.as_tensor([0, *(near + 1)], device=logits.device)
            blank = among_near.new_full((*among_near.shape[:2], 1 + len(ids)), -1e4)
            pointers.append(blank.index_copy(2, columns, among_near))
        # A record belongs with the query that its key value seeded.
        own = np.pad(seeds[:, None] == keys, ((_FREE_QUERIES, 0), (0, 0)))
        return matching_loss(
            torch.cat(exists),
            torch.cat(pointers),
            torch.as_tensor(targets, device=exists[0].device),
            prior=exists[0].new_tensor(4.0 * own),
            empty_weight=self.empty_weight,
        )

    def loss(self, vectors: Tensor, layout: Layout, items: Sequence[Report]) -> Tensor:
        vectors = self.dropout(vectors)
        logits = self.extract(vectors)
        mentions = (found for item in items for found in item.mentions or ())
        loss = pointer_loss(logits, pointer_targets(mentions, layout, logits.shape[1])).sum() / 8
        binary = partial(nn.functional.binary_cross_entropy_with_logits, reduction="sum")
        # These products are too small to gain from bfloat16.
        with torch.autocast("cpu", enabled=False):
            for item, document in zip(items, self._documents(vectors, logits, items), strict=True):
                kinds = sorted({kind for kind, _ in item.records})
                present = vectors.new_tensor([k in kinds for k in range(len(self.schema.types))])
                loss = loss + 2 * binary(document.type_logits, present)
                # A document that the gate turns away is lost, so a miss costs far more.
                loss = loss + binary(self.gate_logit(item.texts), present.max()) * (
                    5 if kinds else 1
                )
                for kind in kinds if document.candidates.ids else ():
                    records = [values for own, values in item.records if own == kind]
                    loss = loss + self._record_loss(document, kind, records)
        return loss / len(items)

    def _records(self, document: _Document, kind: int) -> Iterator[Decoded]:
        name = self.schema.type_names[kind]
        roles, key = self.schema.types[name], self.schema.extra["key_roles"][name]
        by_entity = document.candidates.entity.argsort(kind="stable")
        mentions = np.split(by_entity, np.bincount(document.candidates.entity).cumsum())
        for exists, pointers, near in self._decode(document, kind, *self._seeds(document, kind)):
            # Training made little of empty roles. Undoing that makes the scores probabilities.
            pointers[..., 0] -= np.log(self.empty_weight)
            scores, chosen = (values.tolist() for values in pointers.softmax(2).max(2))
            for query, score in enumerate(exists.sigmoid().tolist()):
                values, key_score = [], 0.0
                for role, choice, sure in zip(roles, chosen[query], scores[query], strict=True):
                    if choice:
                        own = mentions[near[choice - 1]]
                        looks = document.role_scores[own, self.schema.role_ids[role]]
                        values.append((role, int(own[looks.round(2).argmax()]), sure))
                        key_score = float(looks.max()) if role == key else key_score
                # The decoder and the extractor err differently, so together they judge better.
                yield Decoded(kind, 0.6 * score + 0.4 * key_score, values)

    def predict(self, vectors: Tensor, layout: Layout, items: Sequence[Report]) -> list[Reading]:
        readings = []
        for document in self._documents(vectors, self.extract(vectors), items):
            types = document.type_logits.sigmoid().cpu().numpy()
            records = []
            for kind in np.flatnonzero(types >= 0.5).tolist() if document.candidates.ids else ():
                best, *others = sorted(self._records(document, kind), key=lambda r: -r.score)
                # If the type is present, it has at least one record.
                records += [best._replace(score=max(best.score, float(types[kind]))), *others]
            readings.append(Reading(document.candidates, document.role_scores, types, records))
        return readings


def _favour_near(pointers: Tensor, seeds_between: Tensor) -> Tensor:
    """Shift each role's probability towards the entities near its seed, but not to or from none.

    In a longer list than training had, the many far rows would otherwise outweigh the seed's own.
    """
    none, entities = pointers[..., :1], pointers[..., 1:]
    moved = entities - 2 * (seeds_between[:, None] - 1).clamp(min=0).log1p()
    return torch.cat([none, moved.log_softmax(2) + entities.logsumexp(2, keepdim=True)], dim=2)


def _candidates(report: Report, layout: Layout, pointers: np.ndarray, training: bool) -> Candidates:
    """The gold mentions, where they are given, and what the extractor and the patterns propose.

    Training has both, so that the decoder learns to pass over wrong candidates.
    """
    found = [
        [(m.start, m.end) for m in mentions]
        for mentions in report.mentions or [[]] * len(report.texts)
    ]
    if training or report.mentions is None:
        # An untrained extractor proposes nearly everything; at a quarter it is worth hearing.
        proposed = decode_spans(pointers, layout, _CANDIDATE_THRESHOLD * (2.5 if training else 1))
        for spans, text, window, more in zip(
            found, report.texts, report.windows, proposed, strict=True
        ):
            others = pattern_spans(text) + [(m.start, m.end) for m in more]
            spans += [span for span in others if window.owns(window.start + span[0])]
    starts = layout.starts.tolist()
    joined = ((at + s, at + e) for at, spans in zip(starts, found, strict=True) for s, e in spans)
    return Candidates(report.texts, joined)


@registry.architectures("eventx.RecordDecoder.v1")
def record_decoder(
    encoder: Encoder,
    decoder_width: int = 128,
    queries: int = 16,
    dropout: float = 0.2,
    empty_weight: float = 0.4,
) -> Model:
    """`queries` are decoded at a time, in as many rounds as a document needs."""
    network = partial(
        RecordNetwork,
        decoder_width=decoder_width,
        queries=queries,
        dropout=dropout,
        empty_weight=empty_weight,
    )
    return on_encoder("record_decoder", encoder, network)
