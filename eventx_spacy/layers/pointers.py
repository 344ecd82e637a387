"""Spans as pointer tables: for each position and label, whether a span starts, ends or goes on.

Labels are independent, so one span can carry several. Spans of one label cannot overlap.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from .ragged import Layout

START, END, INSIDE = range(3)
POINTERS = 3


class Scored(NamedTuple):
    label: int
    start: int
    end: int
    score: float = 1.0


def pointer_targets(spans: Iterable[Iterable[Scored]], layout: Layout, labels: int) -> Tensor:
    """(positions, labels, 3) from the spans of each sequence.

    A span's score is its target. Those of a teacher's rival spans add up where they agree.
    """
    table = np.zeros((layout.lengths.sum(), labels, POINTERS), dtype=np.float32)
    for offset, found in zip(layout.starts.tolist(), spans, strict=True):
        for label, start, end, score in found:
            table[offset + start, label, START] += score
            table[offset + end - 1, label, END] += score
            table[offset + start : offset + end, label, INSIDE] += score
    return torch.as_tensor(table, device=layout.device).clamp_(max=1)


def pointer_loss(logits: Tensor, targets: Tensor, *, smoothing: float = 0.0) -> Tensor:
    """Binary cross-entropy of each cell. Smoothing lowers only the rare positive targets."""
    loss = nn.functional.binary_cross_entropy_with_logits(
        logits, targets * (1 - smoothing), reduction="none"
    )
    return loss[..., START] + loss[..., END] + loss[..., INSIDE] / 4


def decode_spans(probabilities: np.ndarray, layout: Layout, threshold: float) -> list[list[Scored]]:
    """Each sequence's spans, from (positions, labels, 3). A span scores its weakest pointer."""
    floor = max(threshold, 1e-3)
    above = probabilities >= floor
    firsts, labels = np.nonzero(above[..., START] & above[..., INSIDE])
    sequences = layout.starts.searchsorted(firsts, side="right") - 1
    offsets, limits = layout.starts.tolist(), (layout.starts + layout.lengths).tolist()
    candidates = defaultdict(list)
    cells: Any = probabilities.data  # whose items are plain numbers
    for first, label, sequence in zip(
        firsts.tolist(), labels.tolist(), sequences.tolist(), strict=True
    ):
        opening = weakest = cells[first, label, START]
        seam = closed = 0.0
        for last in range(first, limits[sequence]):
            if (inside := cells[last, label, INSIDE]) < floor:
                break
            start, end = cells[last, label, START], cells[last, label, END]
            weakest = min(weakest, inside)
            # An end and then a start within the span mean that it is really two.
            seam, closed = max(seam, min(closed, start)), end
            if end >= floor:
                offset = offsets[sequence]
                span = Scored(label, first - offset, last + 1 - offset, min(weakest, end))
                candidates[sequence].append((opening * weakest * end * (1 - seam), span))
    return [
        without_overlaps(span for _, span in sorted(candidates[sequence], reverse=True))
        for sequence in range(len(offsets))
    ]


def without_overlaps(spans: Iterable[Scored], *, across_labels: bool = False) -> list[Scored]:
    """Each span that overlaps no earlier one of its label, or of any, in text order."""
    kept: list[Scored] = []
    taken: dict[int, int] = defaultdict(int)  # a bit for each position
    for span in spans:
        label, bits = 0 if across_labels else span.label, (1 << span.end) - (1 << span.start)
        if not taken[label] & bits:
            kept.append(span)
            taken[label] |= bits
    return sorted(kept, key=lambda span: (span.start, span.end, span.label))
