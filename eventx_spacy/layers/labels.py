"""Layers with weights for each label. They know the labels' names, so weights can move by name."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn


class LabelEmbedding(nn.Embedding):
    """Row 0 stands for any other label, and row i + 1 for `labels[i]`."""

    def __init__(self, *, labels: Sequence[str], width: int) -> None:
        super().__init__(len(labels) + 1, width)
        self.labels = ["", *labels]
        nn.init.normal_(self.weight, std=0.1)


class LabelLinear(nn.Linear):
    """(..., width) to (..., labels, each), in full precision."""

    def __init__(self, *, width: int, labels: Sequence[str], each: int, bias: float = 0) -> None:
        super().__init__(width, len(labels) * each)
        self.labels, self.each = list(labels), each
        nn.init.constant_(self.bias, bias)

    def forward(self, vectors: Tensor) -> Tensor:
        return super().forward(vectors).float().unflatten(-1, (len(self.labels), self.each))


@torch.no_grad()
def copy_weights(source: nn.Module, target: nn.Module) -> None:
    """Copy what fits: for label layers the rows of shared labels, elsewhere equal shapes."""
    sources = dict(source.named_modules())
    for path, module in target.named_modules():
        old = sources.get(path)
        for name, weights in module.named_parameters(recurse=False):
            given = getattr(old, name, None)
            if given is None or given.shape[1:] != weights.shape[1:]:
                continue
            if isinstance(module, LabelEmbedding | LabelLinear):
                assert isinstance(old, LabelEmbedding | LabelLinear)
                rows = dict(zip(old.labels, given.chunk(len(old.labels) or 1), strict=False))
                for label, row in zip(
                    module.labels, weights.chunk(len(module.labels) or 1), strict=False
                ):
                    row.copy_(rows.get(label, row))
            elif given.shape == weights.shape:
                weights.copy_(given)
