"""Capsules with dynamic routing (Sabour et al. 2017)."""

import torch
from torch import Tensor, nn


def squash(vectors: Tensor) -> Tensor:
    """Keep each vector's direction, and bring its length below 1."""
    squared = vectors.square().sum(-1, keepdim=True)
    return vectors * (squared + 1e-9).sqrt() / (1 + squared)


class Capsules(nn.Module):
    """Each input capsule votes for each output, and agreement decides whose votes count."""

    def __init__(
        self, *, inputs: int, input_width: int, outputs: int, width: int, iterations: int
    ) -> None:
        super().__init__()
        self.outputs, self.iterations = outputs, iterations
        self.weights = nn.Parameter(torch.randn(inputs, input_width, outputs * width) * 0.4)

    def forward(self, capsules: Tensor) -> Tensor:
        """(inputs, batch, input_width) to (batch, outputs, width)."""
        votes = (squash(capsules) @ self.weights).float().unflatten(-1, (self.outputs, -1))
        agreement = votes.new_zeros(*votes.shape[:-1], 1)
        for _ in range(self.iterations - 1):
            result = squash((agreement.softmax(2) * votes.detach()).sum(0))
            agreement = agreement + (votes.detach() * result).sum(-1, keepdim=True)
        return squash((agreement.softmax(2) * votes).sum(0))
