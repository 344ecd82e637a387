"""A linear-chain CRF over BIO tags, with the marginal probability of each decoded span.

Tag 0 is O; label i has the tags B = 2i + 1 and I = 2i + 2.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from .pointers import Scored

# Finite, so that a row of forbidden scores gives no NaN.
FORBIDDEN = -1e4


class _Chain(NamedTuple):
    first: Tensor  # (tags,)
    moves: Tensor  # (from, to)


class CRF(nn.Module):
    """With `linked=False` there are no transitions at all: a softmax at each position.

    Emissions are (sequences, steps, tags), and masks (sequences, steps), padded on the right.
    """

    def __init__(self, *, labels: int, linked: bool = True) -> None:
        super().__init__()
        tags = 2 * labels + 1
        self.linked = linked
        self.transitions = nn.Parameter(torch.zeros(tags, tags))

    def chain(self) -> _Chain:
        """I may follow only the B or the I of its own label."""
        tags = torch.arange(len(self.transitions), device=self.transitions.device)
        if not self.linked:
            return _Chain(torch.zeros_like(self.transitions[0]), torch.zeros_like(self.transitions))
        inside = (tags > 0) & (tags % 2 == 0)
        continues = (tags[:, None] == tags) | (tags[:, None] + 1 == tags)
        return _Chain(
            inside * FORBIDDEN, self.transitions.masked_fill(inside & ~continues, FORBIDDEN)
        )

    def log_sum(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """For each sequence, the log of the summed weights of all its paths."""
        if not self.linked:
            return (emissions.logsumexp(2) * mask).sum(1)
        return self._forward(emissions, mask)[:, -1].logsumexp(1)

    def _forward(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """Log sums over prefixes. Past a sequence's end, its last step is repeated."""
        first, moves = self.chain()
        weights = moves.exp()
        steps, real = emissions.unbind(1), mask[..., None].unbind(1)
        sums = [first + steps[0]]
        for step, is_real in zip(steps[1:], real[1:], strict=True):
            sums.append(torch.where(is_real, _log_product(sums[-1], weights) + step, sums[-1]))
        return torch.stack(sums, dim=1)

    def _backward(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """Log sums over what follows each step."""
        weights = self.chain().moves.exp().T
        sums = torch.zeros_like(emissions)
        for i in range(emissions.shape[1] - 1, 0, -1):
            sums[:, i - 1] = _log_product(sums[:, i] + emissions[:, i], weights) * mask[:, i, None]
        return sums

    def viterbi(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """The best tags, with O for padding."""
        first, moves = self.chain()
        stay = torch.arange(len(first), device=first.device)
        best, pointers = first + emissions[:, 0], []
        for i in range(1, emissions.shape[1]):
            scores, previous = (best[:, :, None] + moves).max(1)
            best = torch.where(mask[:, i, None], scores + emissions[:, i], best)
            pointers.append(torch.where(mask[:, i, None], previous, stay))
        path = [best.argmax(1, keepdim=True)]
        for previous in reversed(pointers):
            path.append(previous.gather(1, path[-1]))
        return torch.cat(path[::-1], dim=1) * mask

    def spans(self, emissions: Tensor, mask: Tensor, tags: Tensor) -> list[list[Scored]]:
        """The spans of `tags`, each with the probability of exactly that span and label."""
        forward, backward = self._forward(emissions, mask), self._backward(emissions, mask)
        total = forward[:, -1].logsumexp(1).tolist()
        moves, before, after, own = (
            tensor.detach().cpu().numpy()
            for tensor in (self.chain().moves, forward, backward, emissions)
        )
        found: list[list[Scored]] = []
        for row, (path, length) in enumerate(zip(tags.tolist(), mask.sum(1).tolist(), strict=True)):
            found.append([])
            for label, start, end in _runs(path):
                score = before[row, start, path[start]] - total[row]
                for i in range(start + 1, end):
                    score += moves[path[i - 1], path[i]] + own[row, i, path[i]]
                if end < length:
                    rest = moves[path[end - 1]] + own[row, end] + after[row, end]
                    rest[2 * label + 2] = FORBIDDEN
                    score += np.logaddexp.reduce(rest)
                found[-1].append(Scored(label, start, end, min(float(np.exp(score)), 1.0)))
        return found


def _log_product(scores: Tensor, weights: Tensor) -> Tensor:
    top = scores.detach().amax(1, keepdim=True)
    return ((scores - top).exp() @ weights).clamp(min=1e-30).log() + top


def _runs(path: list[int]) -> list[tuple[int, int, int]]:
    runs: list[tuple[int, int, int]] = []
    for i, tag in enumerate(path):
        label = (tag - 1) // 2
        if tag and tag % 2 == 0 and runs and runs[-1][0] == label and runs[-1][2] == i:
            runs[-1] = label, runs[-1][1], i + 1
        elif tag:
            runs.append((label, i, i + 1))
    return runs
