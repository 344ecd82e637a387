"""The table tagger's network for defined types, which it knows only by how they are worded."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from spacy.util import registry
from thinc.api import Model
from torch import Tensor, nn

from ..encoders import Encoder
from ..layers.corrections import Corrections
from ..layers.labels import LabelEmbedding
from ..layers.lstm import Dropout
from ..layers.pointers import POINTERS
from ..layers.ragged import Layout, gather
from .bridge import on_encoder
from .schema import Schema
from .table import Cells, Read, Row, Table, TableNetwork, row_targets, rows_of

_STIFFNESS = 30.0
_WIDTH = 16
_WITHOUT_LABELS = 0.2  # of the rows in training, since a user need not give any


class DescribedTypes(nn.Module):
    """Stands in for an embedding of types. `words` has the word vector of each type's cues, and
    then that of its label for each role, or zeros.
    """

    def __init__(self, schema: Schema, *, word_width: int, width: int, dropout: float) -> None:
        super().__init__()
        self.parts = 1 + len(schema.roles)
        self.words = LabelEmbedding(labels=schema.type_names, width=self.parts * word_width)
        self.words.requires_grad_(False)
        self.dropout = Dropout(dropout)
        self.narrow = nn.Linear(word_width, _WIDTH, bias=False)
        self.widen = nn.Linear(self.parts * (_WIDTH + 1), width)

    def forward(self, types: Tensor) -> Tensor:
        words = self.words(types).unflatten(1, (self.parts, -1))
        if self.training:
            words[:, 1:] *= torch.rand_like(words[:, :1, :1]) > _WITHOUT_LABELS
        given = words.any(2, keepdim=True)
        return self.widen(torch.cat([self.narrow(8 * self.dropout(words)), given], 2).flatten(1))


class DescribedNetwork(TableNetwork):
    def __init__(self, schema: Schema, *, word_width: int, **settings: Any) -> None:
        super().__init__(schema, **settings)
        del self.triggers
        width, taught = settings["row_width"], schema.extra.get("taught", ())
        self.types: DescribedTypes = DescribedTypes(
            schema, word_width=word_width, width=2 * width, dropout=0.3
        )
        # A role's pointers also look for what suits its label, as a school does 学校.
        self.asked = nn.Linear(word_width, _WIDTH, bias=False)
        self.offered = nn.Linear(width, POINTERS * _WIDTH, bias=False)
        nn.init.zeros_(self.offered.weight)
        self.corrections = Corrections(
            width=width,
            types=schema.type_names,
            taught=taught,
            each=len(schema.roles) * POINTERS,
            stiffness=_STIFFNESS,
        )

    def _uncorrected(self, read: Read, rows: Sequence[tuple[int, Row]]) -> Cells:
        cells = super().cells(read, rows)
        labels = self.types.words(cells.along.tensor([row.trigger.label + 1 for _, row in rows]))
        asked = self.asked(4 * self.dropout(labels.unflatten(1, (self.types.parts, -1))[:, 1:]))
        offered = self.offered(cells.vectors).unflatten(1, (_WIDTH, POINTERS))
        return cells._replace(logits=cells.logits + gather(asked, cells.along.owner) @ offered)

    def cells(self, read: Read, rows: Sequence[tuple[int, Row]]) -> Cells:
        cells = self._uncorrected(read, rows)
        logits = self.corrections.corrected(cells.logits, cells.vectors, _types(cells, rows))
        return cells._replace(logits=logits)

    def fit(self, vectors: Tensor, layout: Layout, items: Sequence[Table]) -> None:
        rows = rows_of(items)
        cells = self._uncorrected(self.marked(self.read(vectors, layout, items)), rows)
        known = cells.allowed[..., None].expand_as(cells.logits).float()
        targets = row_targets(cells, rows)
        self.corrections.fit(cells.logits, cells.vectors, _types(cells, rows), targets, known)


def _types(cells: Cells, rows: Sequence[tuple[int, Row]]) -> Tensor:
    return cells.along.tensor([row.trigger.label for _, row in rows])[cells.along.owner]


@registry.architectures("eventx.DescribedTable.v1")
def described_table(
    encoder: Encoder, word_width: int = 128, own_width: int = 128, dropout: float = 0.2
) -> Model:
    """The encoder must be a shared one, whose word vectors are `word_width` wide."""
    network = partial(
        DescribedNetwork,
        word_width=word_width,
        own_width=own_width,
        row_width=128,
        gat_layers=1,
        gat_heads=4,
        dropout=dropout,
        parse_dropout=0.2,
        label_smoothing=0.0,
    )
    return on_encoder("table_tagger", encoder, network)
