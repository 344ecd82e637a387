"""Embeddings of signed distances: exact when near, coarser when far."""

import torch
from torch import Tensor, nn

from .ragged import gather

_EDGES = (1, 2, 3, 4, 5, 7, 9, 12, 16, 22, 30, 42, 60, 90, 140, 250)
_ALL = torch.arange(-_EDGES[-1], _EDGES[-1] + 1)
_BUCKETS = torch.bucketize(_ALL.abs(), torch.tensor(_EDGES), right=True) * _ALL.sign() + len(_EDGES)


class DistanceEmbedding(nn.Embedding):
    def __init__(self, *, width: int) -> None:
        super().__init__(2 * len(_EDGES) + 1, width)
        nn.init.normal_(self.weight, std=0.1)

    def forward(self, distances: Tensor) -> Tensor:
        places = distances.clamp(-_EDGES[-1], _EDGES[-1]) + _EDGES[-1]
        return gather(self.weight, gather(_BUCKETS.to(distances.device), places))
