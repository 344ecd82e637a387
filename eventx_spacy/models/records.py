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
from ..text.spelled import SpelledView
from .bridge import Item, Network, on_encoder
from .candidates import Candidates, pattern_spans
from .schema import Schema

_CANDIDATE_THRESHOLD = 0.1
_SEED_THRESHOLD, _FEWEST_SEEDS = 0.03, 5
_FREE_QUERIES = 2
# These bound what attends to what, so that cost is linear in the document.
_NODES_TOGETHER, NEAREST, _SUREST = 256, 160, 32


class GoldRecord(NamedTuple):
    type: int
    values: dict[str, str | None]
    place: int  # of its key value in the view, or -1


@dataclass
class Report(Item):
    """A whole document. A mention has label 0, and also 1 + the id of each of its roles."""

    spelled: SpelledView
    windows: list[Window]
    mentions: list[list[Scored]] | None = None  # gold, for each window
    records: list[GoldRecord] = field(default_factory=list)


class Decoded(NamedTuple):
    type: int
    score: float
    values: list[tuple[str, int, float]]  # role, mention, score


class Reading(NamedTuple):
    candidates: Candidates
    places: np.ndarray  # where each mention begins in the view
    role_scores: np.ndarray  # (mentions, roles): what each mention looks like, before decoding
    types: np.ndarray  # the probability of each type
    records: list[Decoded]


class Document(NamedTuple):
    candidates: Candidates
    places: np.ndarray  # where each mention begins in the view
    role_scores: np.ndarray
    mentions: Tensor
    entities: Tensor
    sentences: Tensor
    type_logits: Tensor


class Round(NamedTuple):
    """Some seeded queries, and the entities that they choose among."""

    queries: Tensor
    near: np.ndarray
    nearness: Tensor  # (queries, near, width)
    sentences: np.ndarray  # those that the seeds are in
    mentions: np.ndarray | None  # (queries, near): the one that each query means
    between: np.ndarray | None  # (queries, near): how many seeds away, if nearer is to be favoured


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
        return self.gate(code_points(texts), layout).max()

    def refined(self, vectors: Tensor, layout: Layout) -> Tensor:
        return vectors

    def proposals(self, report: Report) -> list[list[tuple[int, int]]]:
        return list(map(pattern_spans, report.texts))

    def _candidates(self, report: Report, layout: Layout, pointers: np.ndarray) -> Candidates:
        """The gold mentions, where they are given, and what the extractor and the patterns propose.

        Training has both, so that the decoder learns to pass over wrong candidates.
        """
        given = report.mentions or [[]] * len(report.texts)
        found = [[(m.start, m.end) for m in mentions] for mentions in given]
        if self.training or report.mentions is None:
            # An untrained extractor proposes nearly everything; at a quarter it is worth hearing.
            proposed = decode_spans(
                pointers, layout, _CANDIDATE_THRESHOLD * (2.5 if self.training else 1)
            )
            for spans, matched, window, more in zip(
                found, self.proposals(report), report.windows, proposed, strict=True
            ):
                spans += [
                    (start, end)
                    for start, end in {*matched, *((m.start, m.end) for m in more)}
                    if window.owns(window.start + start)
                    and report.spelled.is_written(window.start + start, window.start + end)
                ]
        starts = layout.starts.tolist()
        joined = (
            (at + s, at + e) for at, spans in zip(starts, found, strict=True) for s, e in spans
        )
        return Candidates(report.texts, joined)

    def _documents(
        self, vectors: Tensor, logits: Tensor, items: Sequence[Report]
    ) -> Iterator[Document]:
        sizes = [item.size for item in items]
        parts = zip(
            items, vectors.split(sizes), logits.detach().sigmoid().split(sizes), strict=True
        )
        for item, own, pointers in parts:
            yield self._read(item, own, pointers.cpu().numpy())

    def _read(self, report: Report, vectors: Tensor, pointers: np.ndarray) -> Document:
        layout = Layout([len(text) for text in report.texts], device=vectors.device)
        candidates = self._candidates(report, layout, pointers)
        spans = candidates.spans
        shifts = np.array([window.start for window in report.windows]) - layout.starts
        places = spans[:, 0] + shifts[candidates.sentence]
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
        return Document(candidates, places, role_scores, mentions, entities, sentences, type_logits)

    def _keys(
        self, document: Document, kind: int, gold: Sequence[int] = ()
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

    def seeds(self, document: Document, keys: np.ndarray) -> np.ndarray:
        """What seeds the queries, given the entities that may be a key value."""
        return keys

    def prior(
        self, document: Document, seeds: np.ndarray, keys: np.ndarray, places: Sequence[int]
    ) -> np.ndarray:
        """(seeds, records): a record belongs with the query that its key value seeded."""
        return 4.0 * (seeds[:, None] == keys)

    def round(
        self, document: Document, part: np.ndarray, seeds: np.ndarray, surest: np.ndarray
    ) -> Round:
        candidates = document.candidates
        tensor = partial(torch.as_tensor, device=document.entities.device)
        distances = candidates.distances(part, seeds)
        near = np.union1d(abs(distances[..., 0]).min(0).argsort(kind="stable")[:NEAREST], surest)
        nearness = 3 * torch.stack(
            [embed(tensor(distances[:, near, j])) for j, embed in enumerate(self.distances)]
        ).sum(0)
        sentences = candidates.sentence[np.isin(candidates.entity, part)]
        is_long = len(seeds) > self.queries and not self.training
        between = abs(distances[:, near, 2]) if is_long else None
        return Round(document.entities[tensor(part)], near, nearness, sentences, None, between)

    def scored(self, exists: float, key: float, present: float, is_best: bool) -> float:
        """From the decoder's, the extractor's and the type's probabilities."""
        return max(0.6 * exists + 0.4 * key, present * is_best)

    def _decode(
        self, document: Document, kind: int, seeds: np.ndarray, surest: np.ndarray
    ) -> Iterator[tuple[Tensor, Tensor, Round]]:
        """For each round of queries, both logits."""
        tensor = partial(torch.as_tensor, device=document.entities.device)
        names = self.schema.types[self.schema.type_names[kind]]
        roles = tensor([self.schema.role_ids[role] + 1 for role in names])
        for i, part in enumerate(np.array_split(seeds, -(-len(seeds) // self.queries))):
            own = self.round(document, part, seeds, surest)
            apart = abs(np.arange(len(document.sentences)) - np.median(own.sentences))
            exists, pointers = self.decoder(
                queries=torch.cat([self.free_queries, own.queries])
                + 5 * self.types(tensor([kind + 1])),
                roles=roles,
                sentences=document.sentences[tensor(apart.argsort(kind="stable")[:NEAREST])],
                entities=document.entities[tensor(own.near)],
                nearness=nn.functional.pad(own.nearness, (0, 0, 0, 0, _FREE_QUERIES, 0)),
            )
            if own.between is not None:
                pointers = _favour_near(
                    pointers, tensor(np.pad(own.between, ((_FREE_QUERIES, 0), (0, 0))))
                )
            # The learned queries keep every round alike, but answer only in the first.
            first = _FREE_QUERIES if i else 0
            yield exists[first:], pointers[first:], own

    def _record_loss(self, document: Document, kind: int, records: list[GoldRecord]) -> Tensor:
        name, ids = self.schema.type_names[kind], document.candidates.ids
        roles = self.schema.types[name]

        def target(values: dict[str, str | None], role: str) -> int:
            if role not in values:
                return 0
            return ids[value] + 1 if (value := values[role]) in ids and value else UNKNOWN

        targets = np.array([[target(record.values, role) for role in roles] for record in records])
        keys = targets[:, roles.index(self.schema.extra["key_roles"][name])] - 1
        likely, surest = self._keys(document, kind, keys[keys >= 0].tolist())
        surest = np.union1d(surest, targets[targets > 0] - 1) if len(ids) > NEAREST else surest
        exists, pointers, seeds = [], [], self.seeds(document, likely)
        for logits, among_near, own in self._decode(document, kind, seeds, surest):
            exists.append(logits)
            columns = torch.as_tensor([0, *(own.near + 1)], device=logits.device)
            blank = among_near.new_full((*among_near.shape[:2], 1 + len(ids)), -1e4)
            pointers.append(blank.index_copy(2, columns, among_near))
        prior = self.prior(document, seeds, keys, [record.place for record in records])
        return matching_loss(
            torch.cat(exists),
            torch.cat(pointers),
            torch.as_tensor(targets, device=exists[0].device),
            prior=exists[0].new_tensor(np.pad(prior, ((_FREE_QUERIES, 0), (0, 0)))),
            empty_weight=self.empty_weight,
        )

    def loss(self, vectors: Tensor, layout: Layout, items: Sequence[Report]) -> Tensor:
        vectors = self.dropout(self.refined(vectors, layout))
        logits = self.extract(vectors)
        mentions = (found for item in items for found in item.mentions or ())
        loss = pointer_loss(logits, pointer_targets(mentions, layout, logits.shape[1])).sum() / 8
        binary = partial(nn.functional.binary_cross_entropy_with_logits, reduction="sum")
        # These products are too small to gain from bfloat16.
        with torch.autocast("cpu", enabled=False):
            for item, document in zip(items, self._documents(vectors, logits, items), strict=True):
                kinds = sorted({record.type for record in item.records})
                present = vectors.new_tensor([k in kinds for k in range(len(self.schema.types))])
                loss = loss + 2 * binary(document.type_logits, present)
                # A document that the gate turns away is lost, so a miss costs far more.
                loss = loss + binary(self.gate_logit(item.texts), present.max()) * (
                    5 if kinds else 1
                )
                for kind in kinds if document.candidates.ids else ():
                    records = [record for record in item.records if record.type == kind]
                    loss = loss + self._record_loss(document, kind, records)
        return loss / len(items)

    def _records(self, document: Document, kind: int, present: float) -> list[Decoded]:
        name = self.schema.type_names[kind]
        roles, key = self.schema.types[name], self.schema.extra["key_roles"][name]
        likely, surest = self._keys(document, kind)
        found = []
        for exists, pointers, own in self._decode(
            document, kind, self.seeds(document, likely), surest
        ):
            # Training made little of empty roles. Undoing that makes the scores probabilities.
            pointers[..., 0] -= np.log(self.empty_weight)
            scores, chosen = (values.tolist() for values in pointers.softmax(2).max(2))
            for query, score in enumerate(exists.sigmoid().tolist()):
                seed = query - len(exists) + len(own.queries)
                values, key_score = [], 0.0
                for role, choice, sure in zip(roles, chosen[query], scores[query], strict=True):
                    if not choice:
                        continue
                    mentions = document.candidates.mentions_of(own.near[choice - 1])
                    if own.mentions is not None and seed >= 0:
                        mentions = own.mentions[seed, choice - 1 : choice]
                    looks = document.role_scores[mentions, self.schema.role_ids[role]]
                    values.append((role, int(mentions[looks.round(2).argmax()]), sure))
                    key_score = float(looks.max()) if role == key else key_score
                found.append((score, key_score, values))
        found.sort(key=lambda record: -self.scored(record[0], record[1], present, False))
        return [
            Decoded(kind, self.scored(score, key_score, present, not i), values)
            for i, (score, key_score, values) in enumerate(found)
        ]

    def predict(self, vectors: Tensor, layout: Layout, items: Sequence[Report]) -> list[Reading]:
        vectors, readings = self.refined(vectors, layout), []
        for document in self._documents(vectors, self.extract(vectors), items):
            types = document.type_logits.sigmoid().cpu().numpy()
            kinds = np.flatnonzero(types >= 0.5).tolist() if document.candidates.ids else ()
            records = [
                r for kind in kinds for r in self._records(document, kind, float(types[kind]))
            ]
            readings.append(
                Reading(document.candidates, document.places, document.role_scores, types, records)
            )
        return readings


def _favour_near(pointers: Tensor, seeds_between: Tensor) -> Tensor:
    """Shift each role's probability towards the entities near its seed, but not to or from none.

    In a longer list than training had, the many far rows would otherwise outweigh the seed's own.
    """
    none, entities = pointers[..., :1], pointers[..., 1:]
    moved = entities - 2 * (seeds_between[:, None] - 1).clamp(min=0).log1p()
    return torch.cat([none, moved.log_softmax(2) + entities.logsumexp(2, keepdim=True)], dim=2)


@registry.architectures("eventx.RecordDecoder.v1")
def record_decoder(
    encoder: Encoder,
    decoder_width: int = 128,
    queries: int = 16,
    dropout: float = 0.2,
    empty_weight: float = 0.4,
) -> Model:
    """A query for each distinct key value. It reads a table as prose."""
    network = partial(
        RecordNetwork,
        decoder_width=decoder_width,
        queries=queries,
        dropout=dropout,
        empty_weight=empty_weight,
    )
    return on_encoder("record_decoder", encoder, network)
