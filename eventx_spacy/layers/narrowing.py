"""A narrow reading of each character that also knows which word it is in."""

import numpy as np
from torch import Tensor, nn

from .lstm import Dropout
from .ragged import Layout

_ROWS = 12_007


class Narrowing(nn.Module):
    """The shared encoder keeps too little of which word it read, so each character also looks up
    itself and the two pairs that it is in. Those learn `pace` times as fast, for rare words.
    """

    def __init__(self, *, width: int, own_width: int, dropout: float, pace: float = 1) -> None:
        super().__init__()
        self.dropout, self.pace = Dropout(dropout), pace
        self.narrow = nn.Linear(width, own_width)
        self.pairs = nn.EmbeddingBag(_ROWS, own_width, mode="sum")
        nn.init.normal_(self.pairs.weight, std=0.02 / pace)

    def forward(self, vectors: Tensor, layout: Layout, own: np.ndarray) -> Tensor:
        """vectors: (characters, width); own: their code points."""
        before, after = np.roll(own, 1), np.roll(own, -1)
        before[layout.starts] = after[layout.starts + layout.lengths - 1] = 0
        keys = np.stack([own, before * 7919 + own * 31 + 1, own * 6007 + after * 37 + 2], axis=1)
        pairs = self.pairs(layout.tensor(keys % _ROWS))
        return self.narrow(self.dropout(vectors)).add(pairs, alpha=self.pace)
