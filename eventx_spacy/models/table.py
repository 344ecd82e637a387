"""The table tagger's network (Liu et al., ATCEE): tag features, a BiLSTM, a GAT and the table."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import torch
from spacy.util import registry
from thinc.api import Model
from torch import Tensor, nn

from ..batching import by_size
from ..encoders import Encoder
from ..layers.distances import DistanceEmbedding
from ..layers.gat import GraphAttention
from ..layers.gelu import gelu
from ..layers.labels import LabelEmbedding, LabelLinear
from ..layers.lstm import BiLSTM, Dropout
from ..layers.pointers import POINTERS, Scored, decode_spans, pointer_loss, pointer_targets
from ..layers.ragged import Layout, gather, segment_max, span_mean
from ..text import Window
from .bridge import Item, Network, on_encoder
from .parse_features import Parse
from .schema import Schema
from .status import UNJUDGED, StatusHead, Trigger, status_loss, with_status

# Rows are as long as their sentence, so one that is full of triggers is decoded a part at a time.
_MOST_CELLS = 8_000
# Two lists in a row mostly pair off, so there a lower logit is enough to tell several events.
_WITH_TWO_LISTS = -3
# How many characters from its trigger a row reaches into the sentence before, and the one after.
_REACH_BEFORE, _REACH_AFTER = 120, 70


@dataclass
class Row:
    """A trigger and its arguments. Offsets count from the start of the window."""

    trigger: Scored
    arguments: list[Scored] = field(default_factory=list)
    status: int = UNJUDGED
    several: bool = False  # whether it tells several events, which share out its arguments
    roles: list[bool] | None = None  # those to learn, where the gold does not cover all


@dataclass
class Table(Item):
    """Its texts follow each other in the view, and make up its window."""

    window: Window
    parse: Parse
    triggers: list[Scored] | None  # all in the window; None where the network is to find them
    rows: list[Row]  # of the triggers that the window owns
    thresholds: tuple[float, float]
    types: np.ndarray | None = None  # (types,): those whose triggers the gold has in full

    def owns(self, trigger: Scored) -> bool:
        return self.window.owns(self.window.start + trigger.start)

    @cached_property
    def _edges(self) -> list[int]:
        return np.cumsum([0, 0, *map(len, self.texts), 0]).tolist()

    def extent(self, trigger: Scored) -> tuple[int, int]:
        """Where a trigger's row begins and ends: its sentence, and the near part of each beside."""
        i = next(i for i, edge in enumerate(self._edges) if edge > trigger.start)
        before, start, end, after = self._edges[i - 2 : i + 2]
        return (
            min(start, max(before, trigger.start - _REACH_BEFORE)),
            max(end, min(after, trigger.end + _REACH_AFTER)),
        )


class Read(NamedTuple):
    """The text after the GAT. The tensors are (characters, a width)."""

    vectors: Tensor
    for_triggers: Tensor
    for_rows: Tensor
    tables: Sequence[Table]
    layout: Layout  # of the tables


class Cells(NamedTuple):
    """Some rows of the table, end to end."""

    logits: Tensor  # (cells, roles, 3)
    allowed: Tensor  # (cells, roles): whether the row has the role
    several: Tensor  # (rows,): logits
    along: Layout
    firsts: list[int]  # where each row begins in its window
    vectors: Tensor  # (cells, row_width): what the logits are read from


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
        own_width: int | None,
        row_width: int,
        gat_layers: int,
        gat_heads: int,
        dropout: float,
        parse_dropout: float,
        label_smoothing: float,
    ) -> None:
        super().__init__()
        self.schema, self.parse_dropout, self.smoothing = schema, parse_dropout, label_smoothing
        self.narrow = nn.Linear(width, own_width) if own_width else nn.Identity()
        width = own_width or width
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
            width=row_width, labels=schema.type_names or [""], each=POINTERS, bias=-5
        )
        self.types: nn.Module = LabelEmbedding(labels=schema.type_names, width=2 * row_width)
        self.condition = nn.Linear(width, 2 * row_width)
        self.distances = DistanceEmbedding(width=row_width)
        self.in_trigger = LabelEmbedding(labels=["trigger"], width=row_width)
        self.row_lstm = BiLSTM(width=row_width, dropout=dropout / 2)
        # A schema may have no roles at all, and a layer cannot be empty.
        self.roles = LabelLinear(
            width=row_width, labels=schema.roles or [""], each=POINTERS, bias=-5
        )
        self.status = StatusHead(width=width, statuses=schema.statuses) if schema.statuses else None
        self.several = None
        if schema.extra.get("several"):
            self.several = LabelLinear(width=row_width, labels=["several"], each=1, bias=-4)

    def read(self, vectors: Tensor, layout: Layout, tables: Sequence[Table]) -> Read:
        parses = [
            t.parse.dropped() if self.training and random.random() < self.parse_dropout else t.parse
            for t in tables
        ]
        tags, boundaries, heads = (
            layout.tensor(np.concatenate(p)) for p in zip(*parses, strict=True)
        )
        both = (self.tags.weight[:, None] + self.boundaries.weight).flatten(0, 1)
        rows = tags * self.boundaries.num_embeddings + boundaries
        vectors = gather(both, rows).add_(self.narrow(vectors))
        vectors = self.lstm(vectors, layout)
        children = heads.nonzero()[:, 0]
        parents = children + heads[children]
        senders, receivers = torch.cat([children, parents]), torch.cat([parents, children])
        for layer in self.graph:
            vectors = layer(vectors, senders=senders, receivers=receivers)
        vectors = self.dropout(vectors)
        for_triggers, for_rows = self.cell(vectors).chunk(2, dim=1)
        by_table = Layout([table.size for table in tables], device=layout.device)
        return Read(vectors, for_triggers, for_rows, tables, by_table)

    def trigger_logits(self, read: Read, layout: Layout) -> Tensor:
        """Pointer logits (characters, types, 3)."""
        gist = self.gist(segment_max(read.vectors, layout.owner, len(layout.lengths)))
        return self.triggers(gelu(read.for_triggers + gather(gist, layout.owner) / 4))

    def marked(self, read: Read) -> Read:
        """Each row also knows where the other triggers stand."""
        marks = np.zeros(len(read.vectors), dtype=np.int64)
        for offset, table in zip(read.layout.starts, read.tables, strict=True):
            for trigger in table.triggers or ():
                marks[offset + trigger.start : offset + trigger.end] = 1
        return read._replace(for_rows=read.for_rows + self.in_trigger(read.layout.tensor(marks)))

    def cells(self, read: Read, rows: Sequence[tuple[int, Row]]) -> Cells:
        offsets = read.layout.starts[[table for table, _ in rows]]
        spans = np.array([(row.trigger.start, row.trigger.end) for _, row in rows])
        firsts, ends = np.array([read.tables[i].extent(row.trigger) for i, row in rows]).T
        along = Layout(ends - firsts, device=read.layout.device)
        types = along.tensor([row.trigger.label for _, row in rows])
        condition = self.condition(span_mean(read.vectors, spans + offsets[:, None]))
        scale, shift = (condition + self.types(types + 1)).chunk(2, dim=1)
        start, end = along.tensor(spans - firsts[:, None])[along.owner].T
        distance = (along.position - start).clamp(max=0) + (along.position - end + 1).clamp(min=0)
        own = gather(read.for_rows, along.tensor(offsets + firsts)[along.owner] + along.position)
        table = torch.addcmul(
            gather(shift, along.owner), own, gather(2 * scale.sigmoid(), along.owner)
        )
        table = self.row_lstm(gelu(table + self.distances(distance)), along)
        allowed = [
            row.roles or self.schema.allowed[row.trigger.label] or [False] for _, row in rows
        ]
        at_triggers = gather(table, along.tensor(along.starts + spans[:, 0] - firsts))
        several = self.several(at_triggers).flatten() if self.several else at_triggers[:, 0] * 0
        by_cell = torch.tensor(allowed, device=along.device)[along.owner]
        return Cells(self.roles(table), by_cell, several, along, firsts.tolist(), table)

    def _trigger_loss(self, read: Read, layout: Layout) -> Tensor:
        logits, tables = self.trigger_logits(read, layout), read.tables
        targets = pointer_targets((t.triggers or () for t in tables), read.layout, logits.shape[1])
        covered = read.layout.tensor(np.array([t.types for t in tables]))[read.layout.owner]
        learn = covered.bool() | targets.any(2)
        judged = [[Trigger(row.trigger, row.status) for row in table.rows] for table in tables]
        loss = 2 * (pointer_loss(logits, targets, smoothing=self.smoothing) * learn).sum()
        return loss + status_loss(self.status, read.vectors, layout, judged, read.layout.starts)

    def _row_loss(self, read: Read, rows: Sequence[tuple[int, Row]]) -> Tensor:
        cells = self.cells(self.marked(read), rows)
        targets = row_targets(cells, rows)
        loss = (pointer_loss(cells.logits, targets, smoothing=self.smoothing) * cells.allowed).sum()
        if self.several:
            several = cells.several.new_tensor([row.several for _, row in rows])
            loss = loss + 2 * nn.functional.binary_cross_entropy_with_logits(
                cells.several, several, reduction="sum"
            )
        return loss

    def loss(self, vectors: Tensor, layout: Layout, items: Sequence[Table]) -> Tensor:
        read, rows = self.read(vectors, layout, items), rows_of(items)
        losses = [self._row_loss(read, rows)] if rows else []
        if items[0].types is not None:
            losses.append(self._trigger_loss(read, layout))
        return torch.stack(losses).sum() / len(items)

    def _with_triggers(self, read: Read, layout: Layout) -> Read:
        scores = self.trigger_logits(read, layout).sigmoid().cpu().numpy()
        spans = decode_spans(scores, read.layout, read.tables[0].thresholds[0])
        found = with_status(self.status, read.vectors, layout, spans, read.layout.starts)
        tables = [
            replace(
                table,
                triggers=[span for span, _ in triggers],
                rows=[Row(span, status=status) for span, status in triggers if table.owns(span)],
            )
            for table, triggers in zip(read.tables, found, strict=True)
        ]
        return read._replace(tables=tables)

    def predict(self, vectors: Tensor, layout: Layout, items: Sequence[Table]) -> list[list[Row]]:
        read = self.read(vectors, layout, items)
        read = self.marked(self._with_triggers(read, layout) if items[0].triggers is None else read)
        results: list[list[Row]] = [[] for _ in items]

        def length(placed: tuple[int, Row]) -> int:
            first, end = read.tables[placed[0]].extent(placed[1].trigger)
            return end - first

        for rows in by_size(rows_of(read.tables), length, _MOST_CELLS):
            cells = self.cells(read, rows)
            scores = (cells.logits.sigmoid() * cells.allowed[..., None]).cpu().numpy()
            found = decode_spans(scores, cells.along, items[0].thresholds[1])
            for (i, row), spans, first, logit in zip(
                rows, found, cells.firsts, cells.several.tolist(), strict=True
            ):
                lists = sum(count > 1 for count in Counter(span.label for span in spans).values())
                several = logit > _WITH_TWO_LISTS * (lists > 1)
                results[i].append(replace(row, arguments=_moved(spans, first), several=several))
        return results


def _moved(spans: list[Scored], by: int) -> list[Scored]:
    return [Scored(label, start + by, end + by, score) for label, start, end, score in spans]


def row_targets(cells: Cells, rows: Sequence[tuple[int, Row]]) -> Tensor:
    spans = (_moved(row.arguments, -i) for (_, row), i in zip(rows, cells.firsts, strict=True))
    return pointer_targets(spans, cells.along, cells.logits.shape[1])


def rows_of(tables: Sequence[Table]) -> list[tuple[int, Row]]:
    return [(i, row) for i, table in enumerate(tables) for row in table.rows]


@registry.architectures("eventx.TableTagger.v1")
def table_tagger(
    encoder: Encoder,
    own_width: int | None = None,
    row_width: int = 128,
    gat_layers: int = 1,
    gat_heads: int = 4,
    dropout: float = 0.2,
    parse_dropout: float = 0.2,
    label_smoothing: float = 0.0,
) -> Model:
    """With `own_width`, the BiLSTM and the GAT are that wide, and not as wide as the encoder."""
    network = partial(
        TableNetwork,
        own_width=own_width,
        row_width=row_width,
        gat_layers=gat_layers,
        gat_heads=gat_heads,
        dropout=dropout,
        parse_dropout=parse_dropout,
        label_smoothing=label_smoothing,
    )
    return on_encoder("table_tagger", encoder, network)
