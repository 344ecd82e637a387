"""Sequences of different lengths, stored end to end."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor


class Bucket(NamedTuple):
    """Sequences of similar length. The tensors are (sequences, longest)."""

    forward: Tensor  # flat indices, left to right; padding repeats the last
    backward: Tensor  # flat indices, right to left
    mask: Tensor


class Layout:
    """Where each sequence lies in a flat tensor, and how to pad them with little waste."""

    def __init__(self, lengths: Sequence[int] | np.ndarray, *, device: torch.device) -> None:
        self.lengths = np.asarray(lengths, dtype=np.int64)
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.device = device

    def tensor(self, values: ArrayLike) -> Tensor:
        return torch.as_tensor(np.asarray(values, dtype=np.int64), device=self.device)

    @cached_property
    def owner(self) -> Tensor:
        """For each flat position, its sequence."""
        return self.tensor(np.repeat(np.arange(len(self.lengths)), self.lengths))

    @cached_property
    def position(self) -> Tensor:
        """For each flat position, its place in its sequence."""
        return self.tensor(np.arange(self.lengths.sum()) - np.repeat(self.starts, self.lengths))

    def groups(self, *, waste: int, cells: int) -> list[list[int]]:
        """Groups of similar length: at most about `waste` padded cells each, and `cells` in all."""
        groups: list[list[int]] = []
        lengths = self.lengths.tolist()
        longest = wasted = 0
        for i in np.argsort(-self.lengths, kind="stable").tolist():
            wasted += longest - lengths[i]
            if not groups or wasted > waste or len(groups[-1]) * longest > cells:
                groups.append([])
                longest, wasted = lengths[i], 0
            groups[-1].append(i)
        return groups

    @cached_property
    def buckets(self) -> list[Bucket]:
        # One more call to an LSTM takes about as long as `waste` padded cells.
        waste, cells = (150, 8192) if self.device.type == "cpu" else (150_000, 2**19)
        return [self.padded(group) for group in self.groups(waste=waste, cells=cells)]

    def padded(self, members: list[int] | None = None) -> Bucket:
        """Those sequences, or all, as one bucket."""
        chosen = slice(None) if members is None else members
        starts, lengths = self.starts[chosen, None], self.lengths[chosen, None]
        # Few distinct shapes: the CPU backend compiles a kernel for each new one.
        steps = np.arange(-(-lengths.max() // 4) * 4)
        clipped = np.minimum(steps, lengths - 1)
        mask = torch.as_tensor(steps < lengths, device=self.device)
        backward = self.tensor(starts + lengths - 1 - clipped)
        return Bucket(self.tensor(starts + clipped), backward, mask)

    @cached_property
    def unpad(self) -> tuple[Tensor, Tensor]:
        """Indices that take the buckets' cells, joined step by step, to flat order: each way."""
        mask = torch.cat([bucket.mask.T.flatten() for bucket in self.buckets])
        cells = mask.nonzero()[:, 0]

        def inverse(padded: list[Tensor]) -> Tensor:
            flat = torch.cat([indices.T.flatten() for indices in padded])[cells]
            return torch.empty_like(cells).index_copy(0, flat, cells)

        forward = inverse([bucket.forward for bucket in self.buckets])
        return forward, inverse([bucket.backward for bucket in self.buckets])


def gather(vectors: Tensor, indices: Tensor) -> Tensor:
    """`vectors[indices]`, with a far cheaper backward pass."""
    return vectors.index_select(0, indices.flatten()).view(*indices.shape, *vectors.shape[1:])


def segment_max(vectors: Tensor, owner: Tensor, segments: int) -> Tensor:
    """The maximum of the rows of each segment: (rows, width) to (segments, width)."""
    empty = vectors.new_zeros(segments, vectors.shape[1])
    index = owner[:, None].expand_as(vectors)
    return empty.scatter_reduce(0, index, vectors, "amax", include_self=False)


def segment_mean(vectors: Tensor, owner: Tensor, segments: int) -> Tensor:
    """The mean of the rows of each segment, or zeros where it has none."""
    total = vectors.new_zeros(segments, vectors.shape[1]).index_add(0, owner, vectors)
    return total / torch.bincount(owner, minlength=segments).clamp(min=1)[:, None]


def span_mean(vectors: Tensor, spans: np.ndarray) -> Tensor:
    """The mean over each (start, end) of flat positions: (spans, width)."""
    inside = Layout(spans[:, 1] - spans[:, 0], device=vectors.device)
    rows = inside.tensor(spans[:, 0])[inside.owner] + inside.position
    return segment_mean(gather(vectors, rows), inside.owner, len(spans))
