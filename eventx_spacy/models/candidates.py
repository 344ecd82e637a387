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
        self._by_entity = self.entity.argsort(kind="stable")
        self._firsts = self.entity[self._by_entity].searchsorted(np.arange(len(self.ids)))

    def mentions_of(self, entity: int) -> np.ndarray:
        last = self._firsts[entity + 1] if entity + 1 < len(self._firsts) else None
        return self._by_entity[self._firsts[entity] : last]

    def scales(self, marked: np.ndarray) -> np.ndarray:
        """(mentions, 3): each one's place among the mentions, the sentences and the marked ones."""
        places = np.arange(len(self.entity))
        return np.stack([places, self.sentence, marked.searchsorted(places, side="right")], axis=1)

    def nearest(self, mentions: np.ndarray) -> np.ndarray:
        """(those mentions, entities): the entity's nearest mention, by sentences first."""
        count, order = len(self.entity), self._by_entity
        apart = abs(self.sentence[order] - self.sentence[mentions, None]) * count
        costs = (apart + abs(order - mentions[:, None])) * count + order
        return np.minimum.reduceat(costs, self._firsts, axis=1) % count

    def distances(self, seeds: np.ndarray, all_seeds: np.ndarray) -> np.ndarray:
        """(seeds, entities, 3): from each seed to each entity, where their mentions are nearest.

        The three measures count mentions, sentences, and mentions of any seed.
        """
        count = len(self.entity)
        places = np.arange(count)
        scales = self.scales(np.flatnonzero(np.isin(self.entity, all_seeds)))
        found = np.zeros((len(seeds), len(self.ids), 3), dtype=np.int64)
        for row, seed in zip(found, seeds, strict=True):
            own = self.mentions_of(seed)
            nearest = own[((own[:-1] + own[1:]) / 2).searchsorted(places)]
            best = np.full(len(self.ids), count * count)
            np.minimum.at(best, self.entity, abs(places - nearest) * count + places)
            row[:] = scales[best % count] - scales[nearest[best % count]]
        return found
