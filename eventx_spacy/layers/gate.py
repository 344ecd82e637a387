"""A cheap first check on a text: a linear model over the character pairs of each sentence."""

import numpy as np
import torch
from torch import Tensor, nn

from .ragged import Layout

_ROWS = 32749  # a prime


class BigramGate(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.zeros(_ROWS))
        self.bias = nn.Parameter(torch.zeros(1))

    def forward(self, codes: np.ndarray, layout: Layout) -> Tensor:
        """Code points (characters,) to a logit for each sentence."""
        previous = np.roll(codes, 1)
        previous[layout.starts] = 0
        scores = self.weights.index_select(0, layout.tensor((previous * 7919 + codes) % _ROWS))
        totals = scores.new_zeros(len(layout.lengths)).index_add(0, layout.owner, scores)
        return 10 * (totals / layout.tensor(layout.lengths).sqrt() + self.bias)
