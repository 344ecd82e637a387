"""DE-PPN's parallel decoder (Yang et al. 2021) and its Hungarian matching loss."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor, nn

from .labels import LabelEmbedding

UNKNOWN = -100  # a target that counts for nothing


def _layer(width: int, dropout: float) -> nn.TransformerDecoderLayer:
    return nn.TransformerDecoderLayer(
        width, 4, 2 * width, dropout, batch_first=True, norm_first=True
    )


class SetDecoder(nn.Module):
    """Event queries read the sentences, role queries read the entities, and each event's roles
    then attend to each other and to the events. Each role of each event points at an entity or
    at none: v.tanh(W h + U e).
    """

    def __init__(self, *, width: int, roles: Sequence[str], dropout: float) -> None:
        super().__init__()
        self.role_queries = LabelEmbedding(labels=roles, width=width)
        self.event_decoder = _layer(width, dropout)
        self.role_decoder = _layer(width, dropout)
        self.event_to_role = _layer(width, dropout)
        self.norm = nn.LayerNorm(width)
        self.exists = nn.Linear(width, 1)
        self.nothing = nn.Parameter(torch.zeros(1, width))
        self.asked, self.offered = nn.Linear(width, width), nn.Linear(width, width)
        self.point = nn.Linear(width, 1)
        self.match = nn.Linear(width, width)

    def forward(
        self,
        *,
        queries: Tensor,
        roles: Tensor,
        sentences: Tensor,
        entities: Tensor,
        nearness: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """queries, sentences, entities: (each, width); roles: (roles,) of ids from 1;
        nearness: (queries, entities, width), how each entity lies to each query.

        Gives logits: that each query is a record (queries,), and for its roles
        (queries, roles, 1 + entities), where 0 is none.
        """
        events = self.event_decoder(queries[None], sentences[None])
        asked = self.role_decoder(10 * self.role_queries(roles)[None], entities[None])
        slots = self.event_to_role(asked + events[0, :, None], events.expand(len(queries), -1, -1))
        slots = self.norm(slots)
        offered = self.offered(entities) + nearness
        offered = torch.cat([self.nothing.expand(len(queries), 1, -1), offered], dim=1)
        logits = 3 * self.point((self.asked(slots)[:, :, None] + offered[:, None]).tanh())[..., 0]
        # A product learns "this kind of entity for this role" much sooner than the sum does.
        logits = logits + self.match(slots) @ offered.transpose(1, 2) / slots.shape[-1] ** 0.5
        return self.exists(slots.mean(1))[:, 0], logits


def match(costs: Tensor) -> tuple[np.ndarray, np.ndarray]:
    """The cheapest pairing of (queries, records), as two lists of indices."""
    return linear_sum_assignment(costs.detach().cpu().numpy())


def matching_loss(
    exists: Tensor, pointers: Tensor, records: Tensor, *, prior: Tensor, empty_weight: float
) -> Tensor:
    """Pair queries with gold records (records, roles) at least cost, and score the pairs.

    A pair's cost is minus the probabilities of the record's values and of its being a record,
    minus `prior` (queries, records). Softmax is applied once.
    """
    known = records != UNKNOWN
    chosen = records.clamp(min=0).T.expand(len(pointers), -1, -1)
    logs = pointers.log_softmax(2).gather(2, chosen).transpose(1, 2)
    weights = torch.where(records == 0, empty_weight, 1.0) * known
    queries, matched = match(-(logs.exp() * weights).sum(2) - exists.sigmoid()[:, None] - prior)
    targets = torch.zeros_like(exists)
    targets[queries] = 1
    existence = nn.functional.binary_cross_entropy_with_logits(exists, targets, reduction="sum")
    return 2 * existence - (logs * weights)[queries, matched].sum()
