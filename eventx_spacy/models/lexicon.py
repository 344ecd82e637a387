"""The words that may be triggers of defined types: their cues, and words whose vectors are near."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from math import log1p
from typing import NamedTuple

import numpy as np
import torch

from ..encoders.characters import code_points
from ..encoders.reader import WordEncoder
from ..layers.pointers import Scored
from ..layers.ragged import Layout, span_mean
from ..text import TextView

NEAREST, LEAST_LIKENESS = 60, 0.45
FEATURES = 17
# What mostly makes a noun of the word before it, as in 培训机构.
NOUN_ENDS = re.compile(
    "会(?![议谈见有让使导被])|员(?!工)|者|网站|平台|信息|机构|市场|费|率|渠道|能力|条件|流程|规则|制度|标准|方式"
    "|系统|中心|基地|部门|行业|广告|经验|需求|成本|须知|指南|政策|名额|场所|设备"
)
# A cue is read in this sentence, to learn how the encoder sees it as a trigger.
_BEFORE, _AFTER = "昨日,他们在北京", "。"
_CPU = torch.device("cpu")


class Wording(NamedTuple):
    """How the user put a type. Its name is a cue too."""

    name: str
    cues: Sequence[str]
    labels: Sequence[str]


class Proposals(NamedTuple):
    """The possible triggers of a window. Each array has a row for each."""

    spans: list[Scored]
    features: np.ndarray
    words: np.ndarray  # its word vector
    prototypes: np.ndarray  # the encoder's vector for the cues of its type


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-6)


def _matches(encoder: WordEncoder, texts: Sequence[str]) -> list[np.ndarray]:
    """For each text, the start, the end and the row of each word that has a vector."""
    layout = Layout([len(text) for text in texts], device=_CPU)
    found = encoder.words.matches(code_points(texts), layout)
    every = np.concatenate([np.stack([at, at + size, rows], axis=1) for size, at, rows in found])
    every = every[every[:, 0].argsort(kind="stable")]
    parts = np.split(every, every[:, 0].searchsorted(layout.starts[1:]))
    return [part - [start, start, 0] for part, start in zip(parts, layout.starts, strict=True)]


def phrase_vectors(encoder: WordEncoder, phrases: Iterable[str]) -> np.ndarray:
    """Unit vectors. A phrase that is no known word has the mean of those in it, or else zeros."""
    texts, table = [TextView(phrase).text for phrase in phrases], encoder.words.table.cpu().numpy()
    vectors = np.zeros((len(texts), table.shape[1]), dtype=np.float32)
    for vector, text, found in zip(
        vectors, texts, _matches(encoder, texts) if texts else (), strict=True
    ):
        whole = found[found[:, 1] - found[:, 0] == len(text)]
        vector += table[(whole if len(whole) else found)[:, 2]].sum(0)
    return _unit(vectors)


def mean_vector(encoder: WordEncoder, phrases: Iterable[str]) -> np.ndarray:
    return _unit(phrase_vectors(encoder, phrases).sum(0))


class Lexicon:
    def __init__(self, encoder: WordEncoder, types: Sequence[Wording]) -> None:
        self.encoder, self.table = encoder, encoder.words.table.cpu().numpy()
        # The name comes first.
        self.cues = [
            list(dict.fromkeys(filter(None, (TextView(cue).text for cue in (t.name, *t.cues)))))
            for t in types
        ]
        self.vectors = [phrase_vectors(encoder, cues) for cues in self.cues]
        self.centres = np.array([_unit(vectors.sum(0)) for vectors in self.vectors])
        self.topics = np.array([mean_vector(encoder, t.labels) for t in types])
        self.prototypes = self._prototypes()
        self.near: dict[int, dict[int, int]] = defaultdict(dict)  # by row, its rank for some types
        table = torch.nn.functional.normalize(torch.from_numpy(self.table).float())
        for kind, vectors in enumerate(self.vectors):
            likeness = (torch.from_numpy(vectors) @ table.T).amax(0)
            best = likeness.topk(min(NEAREST, len(table)))
            for rank, row in enumerate(best.indices[best.values > LEAST_LIKENESS].tolist()):
                self.near[row][kind] = rank

    @torch.no_grad()
    def _prototypes(self) -> np.ndarray:
        texts = [_BEFORE + cue + _AFTER for cues in self.cues for cue in cues]
        layout = Layout([len(text) for text in texts], device=_CPU)
        edges = layout.starts + len(_BEFORE), layout.starts + layout.lengths - len(_AFTER)
        vectors = span_mean(self.encoder(texts), np.stack(edges, axis=1)).cpu()
        return np.array([part.mean(0) for part in vectors.split(list(map(len, self.cues)))])

    def _places(self, text: str, words: np.ndarray, types: Collection[int]) -> dict[Scored, int]:
        """Each proposal, with its rank among the near words."""
        found = {}
        for kind in types:
            for cue in self.cues[kind]:
                start = text.find(cue)
                while start >= 0:
                    found[Scored(kind, start, start + len(cue))] = 0
                    start = text.find(cue, start + 1)
        for start, end, row in words.tolist():
            for kind, rank in self.near[row].items() if row in self.near else ():
                if kind in types:
                    found.setdefault(Scored(kind, start, end), rank + 1)
        return found

    def _features(
        self,
        span: Scored,
        rank: int,
        text: str,
        words: np.ndarray,
        vector: np.ndarray,
        rest: np.ndarray,
    ) -> list[float]:
        kind, start, end, _ = span
        word, cues, (starts, ends, _) = text[start:end], self.cues[kind], words.T
        before, after = (starts < start) & (ends > start), (starts < end) & (ends > end)
        return [
            not rank,
            word == cues[0],
            log1p(rank) / 2,
            log1p(len(cues)),
            3 * ((self.vectors[kind] @ vector).max() if rank else 1) - 2,
            3 * self.centres[kind] @ vector - 2,
            4 * self.centres[kind] @ rest - 1,
            4 * self.topics[kind] @ rest - 1,
            len(set(word) & set("".join(cues))) / len(word),
            any(cue in word for cue in cues),
            any(word in cue for cue in cues),
            len(word) == 2,
            # Other words that hold it, as 招聘会 does 招聘, or that cut across its edges.
            (before & (ends >= end)).any(),
            (after & (starts <= start)).any(),
            before.any(),
            after.any(),
            3 * bool(NOUN_ENDS.match(text, end)),
        ]

    def propose(
        self, texts: Sequence[str], types: Collection[int]
    ) -> Iterator[tuple[int, Proposals]]:
        """The index and the proposals of each text that has some."""
        for i, (text, words) in enumerate(zip(texts, _matches(self.encoder, texts), strict=True)):
            if not (places := self._places(text, words, types)):
                continue
            spans, every = sorted(places), self.table[words[:, 2]].astype(np.float32)
            edges = np.array([span[1:3] for span in spans])
            inside = (words[:, 0] >= edges[:, :1]) & (words[:, 1] <= edges[:, 1:])
            whole = (words[:, :2] == edges[:, None]).all(2)
            vectors = _unit(np.where(whole.any(1, keepdims=True), whole, inside) @ every)
            features = [
                self._features(span, places[span], text, words, vector, rest)
                for span, vector, rest in zip(spans, vectors, _unit(~inside @ every), strict=True)
            ]
            prototypes = self.prototypes[[span.label for span in spans]]
            yield i, Proposals(spans, np.array(features, dtype=np.float32), vectors, prototypes)
