"""A graph convolution with weights for each relation."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from .labels import LabelLinear
from .ragged import gather, segment_mean


class RelationalGCN(nn.Module):
    """LayerNorm(h_v + ReLU(W h_v + mean over edges u→v of W_relation h_u + b_relation)).

    The paper's batch normalization would make a text's result depend on its batch. Relations start
    at zero, so one that never occurs in training changes nothing.
    """

    def __init__(self, *, width: int, relations: Sequence[str]) -> None:
        super().__init__()
        self.own = nn.Linear(width, width)
        self.relations = LabelLinear(width=width, labels=relations or [""], each=width)
        nn.init.zeros_(self.relations.weight)
        self.norm = nn.LayerNorm(width)

    def forward(self, vectors: Tensor, *, edges: Tensor) -> Tensor:
        """vectors: (nodes, width); edges: (edges, 3) of sender, receiver and relation."""
        senders, receivers, relations = edges.T
        sent = self.relations(vectors)
        messages = gather(sent.flatten(0, 1), senders * sent.shape[1] + relations)
        heard = segment_mean(messages, receivers, len(vectors))
        return self.norm(vectors + torch.relu(self.own(vectors) + heard))
