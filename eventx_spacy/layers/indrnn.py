"""Attention over features, then an independently recurrent network (Li et al. 2018)."""

import torch
from torch import Tensor, nn


class IndRNN(nn.Module):
    """h_t = ReLU(W x_t + u * h_(t-1) + b): each unit sees only its own past."""

    def __init__(self, *, input_width: int, width: int) -> None:
        super().__init__()
        self.inputs = nn.Linear(input_width, width)
        self.recurrent = nn.Parameter(torch.empty(width).uniform_(0.5, 1))

    def forward(self, steps: Tensor) -> Tensor:
        """(steps, batch, input_width) to (steps, batch, width)."""
        # Beyond 1 in size, the recurrent weight makes states and gradients explode.
        recurrent = self.recurrent.clamp(-1, 1)
        first, *rest = self.inputs(steps).float().unbind()
        states = [first.relu()]
        for step in rest:
            states.append(torch.addcmul(step, recurrent, states[-1]).relu())
        return torch.stack(states)


class AttentionIndRNN(nn.Module):
    """Weighs a row of features by a = softmax(tanh(w.h + b)), and reads it with IndRNN layers."""

    def __init__(self, *, input_width: int, width: int, depth: int) -> None:
        super().__init__()
        self.attend = nn.Linear(input_width, 1)
        self.layers = nn.Sequential(
            *(IndRNN(input_width=width if i else input_width, width=width) for i in range(depth))
        )
        self.norm = nn.LayerNorm(width)

    def forward(self, features: Tensor) -> Tensor:
        """(features, batch, input_width) to (batch, width)."""
        weights = self.attend(features).float().tanh().softmax(0) * len(features)
        return self.norm(self.layers(features * weights)[-1])
