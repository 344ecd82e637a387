"""Word vectors that need no segmenter: each character looks up the words that touch it."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from .lstm import Dropout
from .ragged import Layout, gather
from .steady import steady_linear

LONGEST_WORD = 6
_SLOTS = 4


def prefix_keys(codes: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """For each length of word, a 64-bit key for the run of that length at each position."""
    codes = np.where((codes >= ord("0")) & (codes <= ord("9")), ord("0"), codes)
    keys = codes
    for length in range(2, LONGEST_WORD + 1):
        keys = keys[:-1] * 1_000_003 + codes[length - 1 :]
        yield length, keys


class WordVectors(nn.Module):
    """The two-character word and the longest word that start at a character, and those that end.

    The table is fixed, and kept as a byte a number. Only the projection learns, from zero.
    """

    keys: Tensor  # (words,), sorted
    table: Tensor  # (1 + words, word_width); row 0 is for no word

    def __init__(self, *, words: int, word_width: int, width: int, dropout: float) -> None:
        super().__init__()
        self.register_buffer("keys", torch.zeros(words, dtype=torch.int64))
        self.register_buffer("table", torch.zeros(1 + words, word_width, dtype=torch.int8))
        self.dropout = Dropout(dropout)
        self.project = nn.Linear(_SLOTS * word_width, width, bias=False)
        nn.init.zeros_(self.project.weight)

    def fill(self, words: list[np.ndarray], vectors: np.ndarray) -> None:
        """words: the code points of each; vectors: (words, word_width)."""
        keys = np.array([dict(prefix_keys(codes))[len(codes)][0] for codes in words])
        vectors = vectors - vectors.mean(0)
        vectors = vectors / np.sqrt(np.square(vectors).mean(1, keepdims=True))
        order = keys.argsort()
        self.keys[:] = torch.as_tensor(keys[order])
        self.table[1:] = torch.as_tensor((vectors[order] * 32).round().clip(-127, 127))

    def matches(
        self, codes: np.ndarray, layout: Layout
    ) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """For each length, where known words start, and their rows. None spans two sequences."""
        known = self.keys.cpu().numpy()
        room = np.repeat(layout.starts + layout.lengths, layout.lengths) - np.arange(len(codes))
        for length, keys in prefix_keys(codes):
            places = known.searchsorted(keys).clip(max=len(known) - 1)
            starts = np.flatnonzero((known[places] == keys) & (room[: len(keys)] >= length))
            yield length, starts, places[starts] + 1

    def rows(self, codes: np.ndarray, layout: Layout) -> np.ndarray:
        """(characters, 4) rows of the table."""
        rows = np.zeros((len(codes), _SLOTS), dtype=np.int64)
        for length, starts, found in self.matches(codes, layout):
            slot = 2 * (length > 2)
            rows[starts, slot] = rows[starts + length - 1, slot + 1] = found
        return rows

    def forward(self, codes: np.ndarray, layout: Layout) -> Tensor:
        """Code points (characters,) to (characters, width)."""
        rows = self.rows(codes, layout)
        # Whole words are dropped, so that a name that the table lacks is nothing new.
        rows *= self.dropout(torch.ones(rows.shape)).bool().numpy()
        # Words repeat, so each is projected once for a slot.
        projected: list[Tensor] = []
        for slot, weights in zip(rows.T, self.project.weight.chunk(_SLOTS, dim=1), strict=True):
            words, places = np.unique(slot, return_inverse=True)
            slot[:] = places + sum(map(len, projected))
            projected.append(steady_linear(gather(self.table, layout.tensor(words)) / 64, weights))
        return nn.functional.embedding_bag(
            layout.tensor(rows), torch.cat(projected).float(), mode="sum"
        )
