"""`eventx.AugmentingBatcher.v1`: batches in which names, dates and amounts are swapped about.

A batcher, not a corpus augmenter, because spaCy calls those only once unless the corpus is
streamed, and then learns labels from the first 100 examples alone.
"""

import random
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal

from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from ..annotations import annotate, to_dict
from ..annotations.validate import Json, mentions
from ..pipeline.batching import by_size
from ..text import text_of
from ..text.tokenizer import CharacterTokenizer
from .corpus import add_syntax

Pool = dict[tuple[str, str], list[str]]
Edit = tuple[int, int, str]

_SORTED_TOGETHER = 400


def _values(data: Json) -> Iterator[tuple[tuple[str, str], str]]:
    for holder in (*data.get("events", ()), *data.get("records", ())):
        for argument in holder["arguments"]:
            if argument["start"] is not None and len(argument["text"]) > 1:
                yield (holder["type"], argument["role"]), argument["text"]


def swap_values(data: Json, pool: Pool, rate: float) -> list[Edit]:
    """Edits that replace some values, wherever they occur, with others of their type and role."""
    text, swaps = data["text"], dict[str, str]()
    for kind, value in _values(data):
        other = random.choice(pool[kind])
        if random.random() < rate and other not in text and other not in swaps.values():
            swaps.setdefault(value, other)
    if not swaps:
        return []
    pattern = "|".join(map(re.escape, sorted(swaps, key=len, reverse=True)))
    matches = list(re.finditer(rf"(?<![\d.])(?:{pattern})", text))
    edges = {mention[edge] for mention in mentions(data) for edge in ("start", "end")}
    edges |= {event["trigger"]["start"] + 0.5 for event in data.get("events", ())}
    # A value is kept whole if another label begins or ends inside any of its occurrences.
    cut = {
        match[0]
        for match in matches
        if any(i / 2 in edges for i in range(2 * match.start() + 1, 2 * match.end()))
    }
    return [(*match.span(), swaps[match[0]]) for match in matches if match[0] not in cut]


def restyle_numbers(data: Json) -> list[Edit]:
    """Edits that write 12780000股 as 12,780,000股 or 1,278万股: corpora often normalize them."""
    separator, in_wan = random.choice([",", ",", ""]), random.random() < 0.5
    edges = {mention[edge] for mention in mentions(data) for edge in ("start", "end")}
    edits = []
    for match in re.finditer(r"(?<![\d.,])([0-9]{4,15}(?:\.[0-9]+)?)([股元])", data["text"]):
        number, unit = Decimal(match[1]), match[2]
        if in_wan and number >= 100_000:
            number, unit = (number / 10_000).normalize(), f"万{unit}"
        if edges.isdisjoint(range(match.start() + 1, match.end())):
            edits.append((*match.span(), f"{number:{separator}f}{unit}"))
    return edits


def apply_edits(data: Json, edits: list[Edit]) -> Json:
    """Rewrite the text, and move every mention with it. The edits are in order and cut none."""
    old, pieces, shifts, done = data["text"], [], [0], 0
    for start, end, new in edits:
        pieces += [old[done:start], new]
        shifts.append(shifts[-1] + len(new) - (end - start))
        done = end
    data["text"] = "".join(pieces) + old[done:]
    ends = [end for _, end, _ in edits]
    for mention in mentions(data):
        for edge in ("start", "end"):
            mention[edge] += shifts[bisect_right(ends, mention[edge])]
        mention["text"] = data["text"][mention["start"] : mention["end"]]
    return data


@dataclass
class AugmentingBatcher:
    size: int
    swap: float
    run_on: float
    restyle: float
    syntax: str | None

    def __post_init__(self) -> None:
        self._pool: Pool = defaultdict(list)
        self._quiet: list[str] = []
        self._surveyed = 0

    def _survey(self, examples: list[Example]) -> None:
        for example in examples:
            data = to_dict(example.reference)
            for kind, value in _values(data):
                self._pool[kind].append(value)
            if data.get("events") == [] and not data.get("records"):
                self._quiet.append(re.sub(r"[\W_]", "", data["text"]))
        self._surveyed = len(examples)

    def _variant(self, example: Example) -> Doc | None:
        edits: list[Edit] = []
        data = to_dict(example.reference)
        # Text that runs on with no punctuation is read in windows that start anywhere.
        if self._quiet and random.random() < self.run_on:
            edits.append((0, 0, random.choice(self._quiet)[: random.randint(5, 150)]))
        if random.random() < self.swap:
            edits += swap_values(data, self._pool, 0.6)
        data = apply_edits(data, edits)
        if random.random() < self.restyle:
            data = apply_edits(data, restyle_numbers(data))
        if data["text"] == text_of(example.reference):
            return None
        return annotate(CharacterTokenizer(example.reference.vocab)(data["text"]), data)

    def _augment(self, examples: list[Example]) -> list[Example]:
        variants = [self._variant(example) for example in examples]
        changed = [variant for variant in variants if variant is not None]
        # Parsing takes half as long as learning, and components must work without it too.
        parsed = changed[: len(changed) // 2] if self.syntax else []
        docs = [*(add_syntax(parsed, self.syntax) if self.syntax else ()), *changed[len(parsed) :]]
        same = [e for e, variant in zip(examples, variants, strict=True) if variant is None]
        return same + [Example(doc, gold) for doc, gold in zip(docs, changed, strict=True)]

    def __call__(self, examples: Iterable[Example]) -> Iterator[list[Example]]:
        examples = list(examples)
        if len(examples) != self._surveyed:
            self._survey(examples)
        for first in range(0, len(examples), _SORTED_TOGETHER):
            part = sorted(self._augment(examples[first : first + _SORTED_TOGETHER]), key=len)
            batches = list(by_size(part, len, self.size))
            yield from random.sample(batches, len(batches))


@registry.batchers("eventx.AugmentingBatcher.v1")
def make_batcher(
    size: int = 2000,
    swap: float = 0.0,
    run_on: float = 0.0,
    restyle: float = 0.0,
    syntax: str | None = None,
) -> Callable[[Iterable[Example]], Iterator[list[Example]]]:
    """Batches of about `size` tokens. The rates are the shares of examples changed each way."""
    return AugmentingBatcher(size, swap, run_on, restyle, syntax)
