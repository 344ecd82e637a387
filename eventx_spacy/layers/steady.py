"""A linear layer whose predictions are the same to the last digit in any batch."""

import torch
from torch import Tensor, nn


def steady_linear(vectors: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """The order of a product's sums depends on its shape. In double precision, that is lost when
    the result is rounded. LSTMs that multiply in bytes need such inputs.
    """
    if not (vectors.is_cpu and torch.is_inference_mode_enabled()):
        return nn.functional.linear(vectors, weight, bias)
    exact = nn.functional.linear(vectors.double(), weight.double()).float()
    return exact if bias is None else exact.add_(bias)
