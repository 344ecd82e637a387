"""The table tagger's network (Liu et al., ATCEE): tag features, a BiLSTM, a GAT and the table."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from spacy.util import registry
from thinc.api import Model
from torch import Tensor, nn

from ..layers.distances import DistanceEmbedding
from ..layers.gat import GraphAttention
from ..layers.labels import LabelEmbedding, LabelLinear
from ..layers.lstm import BiLSTM, Dropout
from ..layers.pointers import POINTERS, Scored, decode_spans, pointer_loss, pointer_targets
from ..layers.ragged import Layout, gather, segment_max, span_mean
from ..text import Window
from .bridge import Encoder, Item, Network, on_encoder
from .parse_features import Parse
from .schema import Schema

# Rows are as long as their window, so a window full of triggers is decoded a part at a time.
_MOST_CELLS = 50_000


@dataclass
class Row:
    """A trigger and its arguments. Offsets count from the start of the window."""

    trigger: Scored
    arguments: list[Scored] = field(default_factory=list)


@dataclass
class Table(Item):
    window: Window
    parse: Parse
    triggers: list[Scored] | None  # all in the window; None where the network is to find them
    rows: list[Row]  # of the triggers that the window owns
    thresholds: tuple[float, float]
    learn_triggers: bool = True

    def owns(self, trigger: Scored) -> bool:
        return self.window.owns(self.window.start + trigger.start)


class Read(NamedTuple):
    """The text after the GAT. Each is (characters, a width)."""

    vectors: Tensor
    for_triggers: Tensor
    for_rows: Tensor


class TableNetwork(Network):
    """Only the rows of triggers are computed, so cost is triggers × length.

    Departures from the paper: triggers are pointer spans for each type, not a BIO diagonal, so
    that one can have two types; and a small BiLSTM reads each row before its pointers.
    """

    def __init__(
        self,
        schema: Schema,
        *,
        width: int,
        row_width: int,
        gat_layers: int,
        gat_heads: int,
        dropout: float,
        parse_dropout: float,
        label_smoothing: float,
    ) -> None:
        super().__init__()
        self.schema, self.parse_dropout, self.smoothing = schema, parse_dropout, label_smoothing
        self.tags = LabelEmbedding(labels=schema.tags, width=width)
        self.boundaries = LabelEmbedding(labels=["goes on", "ends"], width=width)
        self.lstm = BiLSTM(width=width, dropout=dropout)
        self.graph = nn.ModuleList(
            GraphAttention(width=width, heads=gat_heads, dropout=0.0) for _ in range(gat_layers)
        )
        self.dropout = Dropout(dropout)
        self.cell = nn.Linear(width, 2 * row_width)
        self.gist = nn.Linear(width, row_width)
        self.triggers = LabelLinear(
            width=row_width, labels=schema.type_names, each=POINTERS, bias=-5
        )
        self.types = LabelEmbedding(labels=schema.type_names, width=2 * row_width)
        self.condition = nn.Linear(width, 2 * row_width)
        self.distances = DistanceEmbedding(width=row_width)
        self.in_trigger = LabelEmbedding(labels=["trigger"], width=row_width)
        self.row_lstm = BiLSTM(width=row_width, dropout=dropout / 2)
        # A schema may have no roles at all, and a layer cannot be empty.
        self.roles = LabelLinear(
            width=row_width, labels=schema.roles or [""], each=POINTERS, bias=-5
        )

    def read(self, vectors: Tensor, layout: Layout, tables: Sequence[Table]) -> Read:
        parses = [
            t.parse.dropped() if self.training and random.random() < self.parse_dropout else t.parse
            for t in tables
        ]
        tags, boundaries, heads = (
            layout.tensor(np.concatenate(p)) for p in zip(*parses, strict=True)
        )
        vectors = self.lstm(vectors + self.tags(tags) + self.boundaries(boundaries), layout)
        children = heads.nonzero()[:, 0]
        parents = children + heads[children]
        senders, receivers = torch.cat([children, parents]), torch.cat([parents, children])
        for layer in self.graph:
            vectors = layer(vectors, senders=senders, receivers=receivers)
        vectors = self.dropout(vectors)
        return Read(vectors, *self.cell(vectors).chunk(2, dim=1))

    def trigger_logits(self, read: Read, layout: Layout) -> Tensor:
        """Pointer logits (characters, types, 3)."""
        gist = self.gist(segment_max(read.vectors, layout.owner, len(layout.lengths)))
        return self.triggers(nn.functional.gelu(read.for_triggers + gather(gist, layout.owner) / 4))

    def marked(self, read: Read, layout: Layout, tables: Sequence[Table]) -> Read:
        """Each row also knows where the other triggers stand."""
        marks = np.zeros(len(read.vectors), dtype=np.int64)
        for offset, table in zip(layout.starts, tables, strict=True):
            for trigger in table.triggers or ():
                marks[offset + trigger.start : offset + trigger.end] = 1
        return read._replace(for_rows=read.for_rows + self.in_trigger(layout.tensor(marks)))

    def row_logits(
        self, read: Read, layout: Layout, rows: Sequence[tuple[int, Row]]
    ) -> tuple[Tensor, Tensor, Layout]:
        """Pointer logits (cells, roles, 3), and whether each row's type has the role."""
        windows = np.array([window for window, _ in rows])
        spans = np.array([(row.trigger.start, row.trigger.end) for _, row in rows])
        types = layout.tensor([row.trigger.label for _, row in rows])
        along = Layout(layout.lengths[windows], device=layout.device)
        condition = self.condition(span_mean(read.vectors, spans + layout.starts[windows, None]))
        scale, shift = gather(condition + self.types(types + 1), along.owner).chunk(2, dim=1)
        start, end = along.tensor(spans)[along.owner].T
        distance = (along.position - start).clamp(max=0) + (along.position - end + 1).clamp(min=0)
        places = along.tensor(layout.starts[windows])[along.owner] + along.position
        own = gather(read.for_rows, places)
        table = own * 2 * scale.sigmoid() + shift + self.distances(distance)
        allowed = torch.tensor(
            [row or [False] for row in self.schema.allowed], device=layout.device
        )
        logits = self.roles(self.row_lstm(nn.functional.gelu(table), along))
        return logits, allowed[types][along.owner], along

    def loss(self, vectors: Tensor, layout: Layout, items: Sequence[Table]) -> Tensor:
        read = self.read(vectors, layout, items)
        logits = self.trigger_logits(read, layout)
        targets = pointer_targets((t.triggers or () for t in items), layout, logits.shape[1])
        learn = layout.tensor([table.learn_triggers for table in items])[layout.owner, None]
        loss = 2 * (pointer_loss(logits, targets, smoothing=self.smoothing) * learn).sum()
        if rows := rows_of(items):
            logits, allowed, along = self.row_logits(self.marked(read, layout, items), layout, rows)
            targets = pointer_targets((row.arguments for _, row in rows), along, logits.shape[1])
            loss = loss + (pointer_loss(logits, targets, smoothing=self.smoothing) * allowed).sum()
        return loss / len(items)

    def predict(self, vectors: Tensor, layout: Layout, items: Sequence[Table]) -> list[list[Row]]:
        trigger_threshold, argument_threshold = items[0].thresholds
        read = self.read(vectors, layout, items)
        if items[0].triggers is None:
            scores = self.trigger_logits(read, layout).sigmoid().cpu().numpy()
            found = decode_spans(scores, layout, trigger_threshold)
            items = list(map(with_triggers, items, found))
        read, rows = self.marked(read, layout, items), rows_of(items)
        results: list[list[Row]] = [[] for _ in items]
        step = max(_MOST_CELLS // int(layout.lengths.max()), 1)
        for part in (rows[first : first + step] for first in range(0, len(rows), step)):
            logits, allowed, along = self.row_logits(read, layout, part)
            scores = (logits.sigmoid() * allowed[..., None]).cpu().numpy()
            for (i, row), spans in zip(
                part, decode_spans(scores, along, argument_threshold), strict=True
            ):
                results[i].append(Row(row.trigger, spans))
        return results


def rows_of(tables: Sequence[Table]) -> list[tuple[int, Row]]:
    return [(i, row) for i, table in enumerate(tables) for row in table.rows]


def with_triggers(table: Table, triggers: list[Scored]) -> Table:
    return replace(table, triggers=triggers, rows=[Row(t) for t in triggers if table.owns(t)])


@registry.architectures("eventx.TableTagger.v1")
def table_tagger(
    encoder: Encoder,
    row_width: int = 128,
    gat_layers: int = 1,
    gat_heads: int = 4,
    dropout: float = 0.2,
    parse_dropout: float = 0.2,
    label_smoothing: float = 0.0,
) -> Model:
    network = partial(
        TableNetwork,
        row_width=row_width,
        gat_layers=gat_layers,
        gat_heads=gat_heads,
        dropout=dropout,
        parse_dropout=parse_dropout,
        label_smoothing=label_smoothing,
    )
    return on_encoder("table_tagger", encoder, network)
