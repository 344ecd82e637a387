"""What a few examples change in a trained network: for each of their types, a linear layer that
is added to its logits. The fit is convex, takes a moment, and leaves other types as they were.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from .labels import LabelLinear

_STEPS = 30


class Corrections(LabelLinear):
    def __init__(
        self,
        *,
        width: int,
        types: Sequence[str],
        taught: Sequence[str],
        each: int,
        stiffness: float,
    ) -> None:
        super().__init__(width=width, labels=["", *taught], each=each)
        nn.init.zeros_(self.weight)
        self.requires_grad_(False)
        self.stiffness = stiffness
        self.slots = {list(types).index(name): slot for slot, name in enumerate(taught, 1)}

    def _weights(self, kind: int) -> Tensor:
        return self.weight.unflatten(0, (-1, self.each))[self.slots[kind]]

    def corrected(self, logits: Tensor, features: Tensor, types: Tensor) -> Tensor:
        """logits: `each` numbers a case; features: (cases, width); types: (cases,)."""
        for kind in self.slots.keys() & set(types.unique().tolist()):
            own = (types == kind).nonzero()[:, 0]
            change = features[own].float() @ self._weights(kind).T
            logits = logits.index_add(0, own, change.view(-1, *logits.shape[1:]))
        return logits

    def fit(
        self, logits: Tensor, features: Tensor, types: Tensor, targets: Tensor, known: Tensor
    ) -> None:
        """Logistic regression from the network's own logits. `known` weighs each target."""
        for kind in types.unique().tolist():
            self._fit(kind, *(part[types == kind] for part in (logits, features, targets, known)))

    def _fit(
        self, kind: int, logits: Tensor, features: Tensor, targets: Tensor, known: Tensor
    ) -> None:
        weights = torch.zeros_like(self._weights(kind), requires_grad=True)
        optimizer = torch.optim.LBFGS([weights], max_iter=_STEPS, line_search_fn="strong_wolfe")

        def loss() -> Tensor:
            optimizer.zero_grad()
            moved = logits + (features @ weights.T).view_as(logits)
            value = nn.functional.binary_cross_entropy_with_logits(
                moved, targets, known, reduction="sum"
            )
            (value := value + self.stiffness / 2 * weights.square().sum()).backward()
            return value

        with torch.enable_grad():
            optimizer.step(loss)
        self._weights(kind).copy_(weights.detach())
