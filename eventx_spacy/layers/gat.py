"""Multi-head graph attention (Veličković et al. 2018) over a list of edges."""

import torch
from torch import Tensor, nn

from .lstm import Dropout
from .ragged import gather, segment_max


class GraphAttention(nn.Module):
    """h_i + gate * ELU(sum_j a_ij W h_j), a_ij = softmax_j LeakyReLU(u.W h_i + v.W h_j).

    The gate starts at zero: added ungated, a noisy parse makes the model worse.
    """

    def __init__(self, *, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Linear(width, width, bias=False)
        self.attend = nn.Parameter(torch.randn(2, heads, width // heads) * 0.1)
        self.gate = nn.Parameter(torch.zeros(width))
        self.dropout = Dropout(dropout)

    def forward(self, vectors: Tensor, *, senders: Tensor, receivers: Tensor) -> Tensor:
        """vectors: (nodes, width); senders, receivers: (edges,). Self loops are added here."""
        nodes = len(vectors)
        values = self.project(self.dropout(vectors)).float().unflatten(1, (self.heads, -1))
        own, other = torch.einsum("nhw,shw->snh", values, self.attend).float()
        loops = torch.arange(nodes, device=vectors.device)
        to, by = torch.cat([loops, receivers]), torch.cat([loops, senders])
        scores = nn.functional.leaky_relu(gather(own, to) + gather(other, by), 0.2)
        weights = (scores - gather(segment_max(scores.detach(), to, nodes), to)).exp()
        weights = weights / gather(torch.zeros_like(own).index_add(0, to, weights), to)
        # A bag for each node and head sums its messages without making a row for each edge.
        heads = torch.arange(self.heads, device=vectors.device)
        bags, order = (to[:, None] * self.heads + heads).flatten().sort(stable=True)
        sizes = bags.bincount()
        mixed = nn.functional.embedding_bag(
            (by[:, None] * self.heads + heads).flatten()[order],
            values.flatten(0, 1),
            sizes.cumsum(0) - sizes,
            mode="sum",
            per_sample_weights=weights.flatten()[order],
        )
        return torch.addcmul(vectors, self.gate, nn.functional.elu_(mixed).view(nodes, -1))
