"""Embeddings of signed distances: exact when near, coarser when far."""

import torch
from torch import Tensor, nn

from .ragged import gather

_EDGES = (1, 2, 3, 4, 5, 7, 9, 12, 16, 22, 30, 42, 60, 90, 140, 250)


class DistanceEmbedding(nn.Embedding):
    def __init__(self, *, width: int) -> None:
        super().__init__(2 * len(_EDGES) + 1, width)
        nn.init.normal_(self.weight, std=0.1)

    def forward(self, distances: Tensor) -> Tensor:
        edges = torch.tensor(_EDGES, device=distances.device)
        buckets = (
            torch.bucketize(distances.abs().contiguous(), edges, right=True) * distances.sign()
        )
        return gather(self.weight, buckets + len(_EDGES))
