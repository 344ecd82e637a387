"""`eventx.AugmentingBatcher.v1`: batches in which names, dates and amounts are swapped about.

A batcher, not a corpus augmenter, because spaCy calls those only once unless the corpus is
streamed, and then learns labels from the first 100 examples alone.
"""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from ..annotations import annotate, to_dict
from ..batching import by_size
from ..pipeline.record_decoder import key_roles
from ..text import text_of
from ..text.tokenizer import CharacterTokenizer
from .corpus import add_syntax
from .edits import Edit, Pool, apply_edits, repeat_record, restyle_numbers, swap_values, values_of

_SORTED_TOGETHER = 400


@dataclass
class AugmentingBatcher:
    size: int
    swap: float
    run_on: float
    restyle: float
    repeat: float
    syntax: str | None

    def __post_init__(self) -> None:
        self._pool: Pool = defaultdict(list)
        self._quiet: list[str] = []
        self._key_roles: dict[str, str] = {}
        self._surveyed = 0

    def _survey(self, examples: list[Example]) -> None:
        for example in examples:
            data = to_dict(example.reference)
            for kind, value in values_of(data):
                self._pool[kind].append(value)
            if data.get("events") == [] and not data.get("records"):
                self._quiet.append(re.sub(r"[\W_]", "", data["text"]))
        self._key_roles = key_roles(examples)
        self._surveyed = len(examples)

    def _variant(self, example: Example) -> Doc | None:
        rates = self.run_on, self.swap, self.repeat, self.restyle
        run_on, swap, repeat, restyle = chosen = [random.random() < rate for rate in rates]
        if not any(chosen):
            return None
        edits: list[Edit] = []
        data = to_dict(example.reference)
        # Text that runs on with no punctuation is read in windows that start anywhere.
        if self._quiet and run_on:
            edits.append((0, 0, random.choice(self._quiet)[: random.randint(5, 150)]))
        if swap:
            edits += swap_values(data, self._pool, 0.6)
        data = apply_edits(data, edits)
        if repeat and data.get("records"):
            for _ in range(random.choice((1, 1, 2, 3, 8))):
                repeat_record(data, self._pool, self._key_roles)
        if restyle:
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
    repeat: float = 0.0,
    syntax: str | None = None,
) -> Callable[[Iterable[Example]], Iterator[list[Example]]]:
    """Batches of about `size` tokens. The rates are the shares of examples changed each way."""
    return AugmentingBatcher(size, swap, run_on, restyle, repeat, syntax)
