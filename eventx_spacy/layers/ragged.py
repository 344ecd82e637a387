"""Sequences of different lengths, stored end to end."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor


class Slabs(NamedTuple):
    """Sequences side by side, longest first, cut into runs of steps. Ended ones drop out."""

    shapes: list[tuple[int, int]]  # steps and sequences, both padded
    cells: Tensor  # (2, cells): flat indices, left to right and right to left
    unpad: Tensor  # (2, positions): the cell of each flat position


def _slab_shape(sequences: int, device: torch.device) -> tuple[int, int]:
    """One of few shapes: oneDNN keeps a kernel for each, and thousands hold hundreds of MB."""
    if device.type != "cpu":
        return 128, sequences
    unit = max(2 ** (sequences.bit_length() - 3), 1)
    width = -(-sequences // unit) * unit
    # A call costs as much as forty cells.
    return (48 if width == 1 else 32 if width < 4 else 16 if width < 24 else 8), width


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

    def _side_by_side(self, widths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The cells of steps that are so wide, both ways; and the cell of each flat position."""
        order = np.argsort(-self.lengths, kind="stable")
        lengths, starts = self.lengths[order], self.starts[order]
        cells = Layout(widths, device=torch.device("cpu"))
        rows = cells.position.numpy().clip(max=len(order) - 1)
        steps = np.minimum(cells.owner.numpy(), lengths[rows] - 1)
        rank = np.repeat(order.argsort(), self.lengths)
        ahead = np.arange(len(rank)) - np.repeat(self.starts, self.lengths)
        behind = np.repeat(self.lengths, self.lengths) - 1 - ahead
        return (
            np.stack([starts[rows] + steps, (starts + lengths - 1)[rows] - steps]),
            np.stack([cells.starts[ahead] + rank, cells.starts[behind] + rank]),
        )

    @cached_property
    def slabs(self) -> Slabs:
        going_on = len(self.lengths) - np.bincount(self.lengths).cumsum()[:-1]
        shapes, step = [], 0
        while step < len(going_on):
            shapes.append(_slab_shape(int(going_on[step]), self.device))
            step += shapes[-1][0]
        heights, widths = zip(*shapes, strict=True)
        return Slabs(shapes, *map(self.tensor, self._side_by_side(np.repeat(widths, heights))))

    def padded(self, members: list[int] | None = None) -> tuple[Tensor, Tensor]:
        """Those sequences, or all, as (sequences, longest) flat indices, and a mask."""
        chosen = slice(None) if members is None else members
        starts, lengths = self.starts[chosen, None], self.lengths[chosen, None]
        steps = np.arange(lengths.max())
        mask = torch.as_tensor(steps < lengths, device=self.device)
        return self.tensor(starts + np.minimum(steps, lengths - 1)), mask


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
