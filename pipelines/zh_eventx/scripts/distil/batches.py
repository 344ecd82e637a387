"""Large batches of the components' own items, made in other processes while the GPU works."""

import os
import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.training import Example
from torch import Tensor
from torch.utils.data import DataLoader

from eventx_spacy import from_dict
from eventx_spacy.batching import by_size
from eventx_spacy.layers.ragged import Layout, gather
from eventx_spacy.models.pairs import PairPassage
from eventx_spacy.text import view_of
from eventx_spacy.text.view import share_view
from eventx_spacy.training.corpus import add_syntax

# The parser is slower than the GPU, and the components must work without it too.
PARSED_SHARE = 0.3


@dataclass
class Batch:
    numbers: list[int]  # of its documents
    texts: list[list[str]]  # for each document, what the encoder reads
    offsets: list[np.ndarray]  # for each document, those of its view
    owners: list[int]  # for each window, its document
    items: dict[str, list[Any]]  # by component
    rows: dict[str, np.ndarray]  # by component: where its items' characters are among all

    @property
    def flat_texts(self) -> list[str]:
        return [text for texts in self.texts for text in texts]

    def arguments(self, name: str, vectors: Tensor) -> tuple[Tensor, Layout, list[Any]]:
        """What that component's network is called with."""
        lengths = [len(text) for item in self.items[name] for text in item.texts]
        layout = Layout(lengths, device=vectors.device)
        return gather(vectors, layout.tensor(self.rows[name])), layout, self.items[name]


def _made(nlp: Language, syntax: Path, documents: list[dict], numbers: list[int]) -> Batch:
    gold = [from_dict(nlp, documents[number]) for number in numbers]
    labelled = "events" in documents[numbers[0]]
    parsed = add_syntax(gold[: int(PARSED_SHARE * len(gold))], str(syntax)) if labelled else []
    batch, places, size = Batch(numbers, [], [], [], {}, {}), {}, 0
    for doc, reference in zip(parsed + gold[len(parsed) :], gold, strict=True):
        share_view(reference, doc)
        starts: dict[str, int] = {}
        for name, pipe in nlp.pipeline if labelled else nlp.pipeline[:1]:
            example = Example(doc, reference)
            for item in pipe.gold_items(example, Counter()) if labelled else pipe.make_items(doc):
                if isinstance(item, PairPassage):
                    # Events belong to their Doc, and unlabelled text has no arguments to compare.
                    item.events, item.features[:, 2:5] = range(len(item.events)), 0
                batch.items.setdefault(name, []).append(item)
                for text in item.texts:
                    if text not in starts:
                        starts[text], size = size, size + len(text)
                    places.setdefault(name, []).append(np.arange(len(text)) + starts[text])
        batch.owners += [len(batch.texts)] * len(view_of(doc).windows)
        batch.texts.append(list(starts))
        batch.offsets.append(view_of(doc).offsets)
    batch.rows = {name: np.concatenate(found) for name, found in places.items()}
    return batch


def batches(
    nlp: Language, syntax: Path, documents: list[dict], size: int, passes: int
) -> Iterator[Batch]:
    """Of about `size` characters. Documents of like length go together, to spare padding."""
    lengths, plan = [len(data["text"]) for data in documents], []
    for _ in range(passes):
        order = sorted(range(len(lengths)), key=lambda i: lengths[i] * random.uniform(0.4, 1))
        parts = list(by_size(order, lengths.__getitem__, size))
        plan += [random.sample(part, len(part)) for part in random.sample(parts, len(parts))]
    make = partial(_made, nlp, syntax, documents)
    workers = (os.cpu_count() or 2) - 1
    return iter(DataLoader(plan, None, collate_fn=make, num_workers=workers, prefetch_factor=4))
