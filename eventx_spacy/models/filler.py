"""The argument filler's network (Att-IndRNN-CapsNet): rules and meaning, read in parallel."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from spacy.util import registry
from thinc.api import Model
from torch import Tensor, nn

from ..annotations import Argument
from ..encoders import Encoder
from ..errors import EventxError
from ..layers.capsules import Capsules
from ..layers.choices import choice_loss, log_choices
from ..layers.gelu import GELU
from ..layers.indrnn import AttentionIndRNN
from ..layers.labels import LabelEmbedding
from ..layers.lstm import Dropout
from ..layers.ragged import Layout, gather, span_mean
from .bridge import Network, on_encoder
from .filler_features import FEATURES, VALUES
from .passages import Passage, shifted, split
from .schema import Schema

_CAPSULES_A_VECTOR, _CAPSULE_WIDTH, _OUTPUT_CAPSULES = 2, 16, 3
_PAIRS_AT_ONCE = 2048


@dataclass
class FillPassage(Passage):
    """The candidates are its mentions after the triggers."""

    candidates: list[Argument]
    slots: list[tuple[int, str]]  # an event and its empty role
    pairs: np.ndarray  # (pairs, 4): slot, event, lending event, candidate
    roles: np.ndarray  # (pairs, 2): the ids of the empty role and of the candidate's
    features: np.ndarray  # (pairs, 18)
    right: np.ndarray  # (pairs,): whether the candidate fills the slot
    weights: np.ndarray  # (slots,): how sure that gold is


class FillerNetwork(Network):
    """The paper judges balanced pairs one by one. Most real roles have no filler, so here a slot's
    candidates and "none" share one softmax.
    """

    def __init__(
        self, schema: Schema, *, width: int, rules: bool, capsules: bool, dropout: float
    ) -> None:
        super().__init__()
        self.use_rules, self.use_capsules = rules, capsules
        self.values = nn.Embedding(FEATURES * VALUES, 16)
        self.rules = AttentionIndRNN(input_width=16, width=32, depth=2)
        self.dropout = Dropout(dropout)
        primary = _CAPSULES_A_VECTOR * _CAPSULE_WIDTH
        self.primary = nn.Linear(width, 3 * primary)
        self.types = LabelEmbedding(labels=schema.type_names, width=3 * primary)
        self.roles = LabelEmbedding(labels=schema.roles, width=2 * primary)
        self.capsules = Capsules(
            inputs=3 * _CAPSULES_A_VECTOR,
            input_width=_CAPSULE_WIDTH,
            outputs=_OUTPUT_CAPSULES,
            width=_CAPSULE_WIDTH,
            iterations=3,
        )
        fused = 32 * rules + _OUTPUT_CAPSULES * _CAPSULE_WIDTH * capsules
        self.judge = nn.Sequential(nn.Linear(fused, 64), GELU(), nn.Linear(64, 1))

    def _pair_logits(
        self, primary: Tensor, ends: Tensor, roles: Tensor, features: Tensor
    ) -> Tensor:
        branches = []
        if self.use_rules:
            offsets = torch.arange(FEATURES, device=features.device) * VALUES
            branches.append(self.rules(self.values((features + offsets).T)))
        if self.use_capsules:
            event, lender, candidate = (gather(primary[:, i], ends[:, i]) for i in range(3))
            empty, held = (self.roles(roles[:, i]).chunk(2, dim=1)[i] for i in range(2))
            inputs = torch.cat([event + 3 * empty, lender, candidate + 3 * held], dim=1).relu()
            routed = self.capsules(inputs.unflatten(1, (-1, _CAPSULE_WIDTH)).transpose(0, 1))
            branches.append(6 * routed.flatten(1))
        return self.judge(torch.cat(branches, dim=1)).float()[:, 0] - 2

    def _log_probabilities(
        self, vectors: Tensor, layout: Layout, items: Sequence[FillPassage]
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Of each pair, and of "none" for each slot; and each pair's slot."""
        spans = shifted([item.spans for item in items], (item.size for item in items))
        types = layout.tensor(
            np.concatenate([np.pad(i.types, (0, len(i.candidates))) for i in items])
        )
        primary = self.primary(self.dropout(span_mean(vectors, spans))).float() + 3 * self.types(
            types
        )
        ends = [item.pairs[:, 1:] + [0, 0, len(item.events)] for item in items]
        parts = (
            layout.tensor(values).split(_PAIRS_AT_ONCE)
            for values in (
                shifted(ends, (len(item.spans) for item in items)),
                np.concatenate([item.roles for item in items]),
                np.concatenate([item.features for item in items]),
            )
        )
        logits = torch.cat(
            list(map(partial(self._pair_logits, primary.unflatten(1, (3, -1))), *parts))
        )
        slot = layout.tensor(shifted([i.pairs[:, 0] for i in items], (len(i.slots) for i in items)))
        slots = sum(len(item.slots) for item in items)
        return *log_choices(logits, slot, slots), slot

    def loss(self, vectors: Tensor, layout: Layout, items: Sequence[FillPassage]) -> Tensor:
        right = layout.tensor(np.concatenate([item.right for item in items]))
        losses = choice_loss(*self._log_probabilities(vectors, layout, items), right)
        weights = losses.new_tensor(np.concatenate([item.weights for item in items]))
        return (losses * weights).sum() / len(items)

    def predict(
        self, vectors: Tensor, layout: Layout, items: Sequence[FillPassage]
    ) -> list[np.ndarray]:
        scores = self._log_probabilities(vectors, layout, items)[0].exp().cpu().numpy()
        return split(scores, (len(item.pairs) for item in items))


@registry.architectures("eventx.ArgumentFiller.v1")
def argument_filler(
    encoder: Encoder, rules: bool = True, capsules: bool = True, dropout: float = 0.3
) -> Model:
    if not (rules or capsules):
        raise EventxError("The argument filler needs `rules`, `capsules`, or both.")
    network = partial(FillerNetwork, rules=rules, capsules=capsules, dropout=dropout)
    return on_encoder("argument_filler", encoder, network)
