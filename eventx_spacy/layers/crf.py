"""A linear-chain CRF over BIO tags, with the marginal probability of each decoded span.

Tag 0 is O; label i has the tags B = 2i + 1 and I = 2i + 2.
"""

from itertools import pairwise
from operator import itemgetter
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
        first, moves = self.chain()
        weights, steps = moves.exp(), emissions.unbind(1)
        sums = first + steps[0]
        for step, is_real in zip(steps[1:], mask[..., None].unbind(1)[1:], strict=True):
            top = sums.detach().amax(1, keepdim=True)
            moved = ((sums - top).exp() @ weights).clamp(min=1e-30).log() + top
            sums = torch.where(is_real, moved + step, sums)
        return sums.logsumexp(1)

    def _arrays(self, emissions: Tensor, mask: Tensor) -> tuple[np.ndarray, ...]:
        """Decoding takes many tiny steps, which are several times cheaper in numpy.

        Gives the moves, the emissions as (steps, sequences, tags), and the lengths.
        """
        first, moves, own, real = (
            t.detach().cpu().numpy() for t in (*self.chain(), emissions, mask)
        )
        own = own.transpose(1, 0, 2).astype(np.float64, order="C")
        own[0] += first
        return moves.astype(np.float64), own, real.sum(1)

    def viterbi(self, emissions: Tensor, mask: Tensor) -> np.ndarray:
        """The best tags, with O for padding."""
        moves, best, lengths = self._arrays(emissions, mask)
        for before, step in pairwise(best):
            step += (before[:, :, None] + moves).max(1)
        # A further tag stands for the end, into which every tag moves freely.
        into, end = np.pad(moves.T, ((0, 1), (0, 0))), len(moves)
        path = np.full((len(best) + 1, len(lengths)), end)
        for i, is_real in reversed(list(enumerate(np.arange(len(best))[:, None] < lengths))):
            np.copyto(path[i], (best[i] + into[path[i + 1]]).argmax(1), where=is_real)
        return path[:-1].T % end

    def spans(self, emissions: Tensor, mask: Tensor, tags: np.ndarray) -> list[list[Scored]]:
        """The spans of `tags`, each with the probability of exactly that span and label."""
        moves, own, lengths = self._arrays(emissions, mask)
        rows = np.arange(len(lengths))
        flipped = (lengths - 1 - np.arange(len(own))[:, None]).clip(min=0), rows
        before = (_log_sums(own, moves) + own).transpose(1, 0, 2)
        after = _log_sums(own[flipped], moves.T)[flipped].transpose(1, 0, 2)
        total, own = np.logaddexp.reduce(before[rows, lengths - 1], axis=1), own.transpose(1, 0, 2)
        found: list[list[Scored]] = []
        for row, (path, length) in enumerate(zip(tags.tolist(), lengths.tolist(), strict=True)):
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


def _log_sums(emissions: np.ndarray, moves: np.ndarray) -> np.ndarray:
    """For each step and tag, the log of the summed weights of the paths that lead to it."""
    tops = emissions.max(2, keepdims=True)
    weights, sums, scales = np.exp(moves), np.ones_like(emissions), np.ones_like(tops)
    for i, step in enumerate(np.exp(emissions[:-1] - tops[:-1]), 1):
        reached = sums[i - 1] * step
        scales[i] = reached.sum(1, keepdims=True)
        np.matmul(reached / scales[i], weights, out=sums[i])
    return np.log(sums.clip(min=1e-300)) + (np.log(scales).cumsum(0) + tops.cumsum(0) - tops)


def _runs(path: list[int]) -> list[tuple[int, int, int]]:
    runs: list[tuple[int, int, int]] = []
    for i, tag in filter(itemgetter(1), enumerate(path)):
        label = (tag - 1) // 2
        if tag % 2 == 0 and runs and runs[-1][0] == label and runs[-1][2] == i:
            runs[-1] = label, runs[-1][1], i + 1
        else:
            runs.append((label, i, i + 1))
    return runs
