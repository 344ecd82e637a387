"""GELU, without oneDNN, which would keep a compiled kernel for every size of batch."""

from torch import Tensor, nn


def gelu(vectors: Tensor) -> Tensor:
    # torch gives oneDNN only contiguous tensors.
    return nn.functional.gelu(vectors.mT).mT


class GELU(nn.Module):
    def forward(self, vectors: Tensor) -> Tensor:
        return gelu(vectors)
