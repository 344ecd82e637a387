"""A document's candidate values: mentions, pooled into entities by their folded text."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

Span = tuple[int, int]

# Amounts, ratios and dates. The network proposes its own spans, and judges these too.
_PATTERN = re.compile(
    r"\d{4}年\d{1,2}月\d{1,2}日"
    r"|(?<![\d.])(?:\d{1,3}(?:,\d{3}){1,5}(?!\d)|\d{1,20})(?:\.\d{1,20})?[万亿]?[股元%]"
)


def pattern_spans(text: str) -> list[Span]:
    return [match.span() for match in _PATTERN.finditer(text)]


class Candidates:
    """Mentions are in text order, and their spans count through the document's joined windows."""

    def __init__(self, texts: Sequence[str], spans: Iterable[Span]) -> None:
        joined = "".join(texts)
        ordered = sorted(set(spans))
        self.spans = np.array(ordered, dtype=np.int64).reshape(-1, 2)
        self.ids: dict[str, int] = {}
        self.entity = np.array(
            [self.ids.setdefault(joined[start:end], len(self.ids)) for start, end in ordered],
            dtype=np.int64,
        )
        self.sentence = np.cumsum([len(text) for text in texts]).searchsorted(
            self.spans[:, 0], side="right"
        )

    def distances(self, seeds: np.ndarray, all_seeds: np.ndarray) -> np.ndarray:
        """(seeds, entities, 3): from each seed to each entity, where their mentions are nearest.

        The three measures count mentions, sentences, and mentions of any seed.
        """
        count = len(self.entity)
        places = np.arange(count)
        scales = np.stack([places, self.sentence, np.isin(self.entity, all_seeds).cumsum()], axis=1)
        found = np.zeros((len(seeds), len(self.ids), 3), dtype=np.int64)
        for row, seed in zip(found, seeds, strict=True):
            own = np.flatnonzero(self.entity == seed)
            nearest = own[((own[:-1] + own[1:]) / 2).searchsorted(places)]
            best = np.full(len(self.ids), count * count)
            np.minimum.at(best, self.entity, abs(places - nearest) * count + places)
            row[:] = scales[best % count] - scales[nearest[best % count]]
        return found
