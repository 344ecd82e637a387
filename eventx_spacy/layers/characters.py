"""The compact encoder's network: character embeddings, then BiLSTM layers."""

from typing import Any

import torch
from torch import Tensor, nn

from .lstm import BiLSTM, Dropout
from .ragged import Layout
from .steady import steady_linear

HASH_ROWS = 2048


class CharacterEncoder(nn.Module):
    """Mixes given vectors with learned ones for the character's hash and its word's hash.

    The given vectors come from the shared character table or from a transformer. The hashes tell
    apart what those cannot: characters outside the table, or inside one wordpiece.
    """

    def __init__(
        self, *, given_width: int, width: int, depth: int, hash_width: int, dropout: float
    ) -> None:
        super().__init__()
        self.given_width = given_width
        self.hashed = nn.EmbeddingBag(HASH_ROWS, hash_width, mode="sum")
        nn.init.normal_(self.hashed.weight, std=0.1)
        self.dropout = Dropout(dropout / 2)
        self.mix = nn.Sequential(nn.Linear(given_width + hash_width, width), nn.LayerNorm(width))
        self.layers = nn.ModuleList(BiLSTM(width=width, dropout=dropout) for _ in range(depth))

    def embed(self, given: Tensor, hashes: Tensor) -> Tensor:
        """given: (characters, given_width); hashes: (characters, keys) to (characters, width)."""
        linear: Any
        linear, norm = self.mix
        joined = self.dropout(torch.cat([given, self.hashed(hashes)], dim=1))
        return norm(steady_linear(joined, linear.weight, linear.bias))

    def read(self, vectors: Tensor, layout: Layout) -> Tensor:
        for layer in self.layers:
            vectors = layer(vectors, layout)
        return vectors
