"""Sentences, tags and heads that are judged from the view, so that line breaks change nothing.

The tagger and the parser expect a token a character.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ..errors import EventxError
from ..models.parse_features import view_tokens
from ..models.schema import Schema
from ..models.syntax import UNKNOWN, Sentence
from ..text import view_of
from .base import EventPipe, default_model


def token_starts(doc: Doc) -> np.ndarray:
    return doc.to_array("IDX").astype(np.int64)


def set_columns(doc: Doc, **columns: np.ndarray) -> None:
    array: Any = np.stack([column.view(np.uint64) for column in columns.values()], axis=1)
    doc.from_array(list(columns), array)


def _tokens(doc: Doc) -> np.ndarray:
    return view_tokens(doc, token_starts(doc))


@Language.component("eventx_sentencizer", assigns=["token.is_sent_start", "doc.sents"])
def sentencizer(doc: Doc) -> Doc:
    """What the view skips joins the sentence before it."""
    if len(doc) and not doc.has_annotation("DEP"):
        starts = np.full(len(doc), -1, dtype=np.int64)
        starts[0] = starts[_tokens(doc)[[start for start, _ in view_of(doc).sentences[1:]]]] = 1
        set_columns(doc, SENT_START=starts)
    return doc


def require_characters(doc: Doc) -> None:
    if any(len(doc[int(i)].text.strip()) > 1 for i in np.flatnonzero(doc.to_array("LENGTH") > 1)):
        raise EventxError(
            "This tagger and parser need a token a character. A pipeline with word tokens does not "
            "need them: the event components use its own tags and heads, or none."
        )


def set_tags(doc: Doc, tokens: np.ndarray, tags: np.ndarray) -> None:
    """Tokens that the view skips are spaces."""
    every = np.full(len(doc), doc.vocab.strings.add("_SP"), dtype=np.uint64)
    every[tokens] = tags
    set_columns(doc, TAG=every)


def set_trees(doc: Doc, tokens: np.ndarray, heads: np.ndarray, labels: np.ndarray) -> None:
    """Skipped tokens hang on the token before them, and leading ones on the first that is read."""
    read, places = tokens if len(tokens) else np.array([0]), np.arange(len(doc))
    above = read[np.maximum(read.searchsorted(places, side="right") - 1, 0)]
    deps = np.full(len(doc), doc.vocab.strings.add("dep"), dtype=np.uint64)
    above[tokens], deps[tokens] = heads, labels
    root = doc.vocab.strings.add("ROOT")
    deps[deps == root] = doc.vocab.strings["dep"]
    deps[above == places] = root
    set_columns(doc, HEAD=above - places, DEP=deps)


class SyntaxPipe(EventPipe[Sentence]):
    """Its `gold_layer` is the attribute of tokens that holds its labels."""

    def __init__(self, nlp: Language, name: str, model: Model, scorer: Callable | None) -> None:
        super().__init__(nlp, name, model, 0.0, [], scorer)

    def is_annotated(self, gold: Doc) -> bool:
        return len(gold) > 0 and gold.has_annotation(self.gold_layer)

    def learn_labels(self, schema: Schema, examples: Sequence[Example]) -> None:
        ids = {
            i for example in examples for i in example.reference.to_array(self.gold_layer).tolist()
        }
        for label in sorted(examples[0].reference.vocab.strings[i] for i in ids - {0}):
            schema.add(label)

    def make_items(self, doc: Doc) -> list[Sentence]:
        require_characters(doc)
        view = view_of(doc)
        return [Sentence([view.read(window)], window) for window in view.windows]

    def gold_items(self, example: Example, lost: Counter[str]) -> list[Sentence]:
        gold = example.reference
        items, tokens = self.make_items(gold), _tokens(gold)
        ids = {gold.vocab.strings[label]: i for i, label in enumerate(self.labels)}
        labels = np.array([ids.get(i, UNKNOWN) for i in gold.to_array(self.gold_layer).tolist()])
        heads = tokens.searchsorted(np.arange(len(gold)) + gold.to_array("HEAD").astype(np.int64))
        for item in items:
            own = tokens[item.window.start : item.window.end]
            item.gold = np.stack([labels[own], heads[own] - item.window.start], axis=1)
            item.gold[(item.gold[:, 1] < 0) | (item.gold[:, 1] >= item.size), 1] = UNKNOWN
            item.gold[~item.nodes] = UNKNOWN
        return items

    def _read(self, doc: Doc, results: list[tuple[Sentence, np.ndarray]]) -> tuple[np.ndarray, ...]:
        """For each character of the view: its token, if it is judged, its label and its head."""
        rows = np.zeros((len(tokens := _tokens(doc)), 2), dtype=np.int64)
        judged = np.zeros(len(tokens), dtype=bool)
        for item, found in results:
            start, _, own_start, own_end = item.window
            own, there = slice(own_start - start, own_end - start), slice(own_start, own_end)
            rows[there], judged[there] = found[own], item.nodes[own]
            rows[there, 1] += start
        names = np.fromiter(map(doc.vocab.strings.add, self.labels), np.uint64)
        return tokens, judged, names[rows[:, 0]], rows[:, 1]


@Language.factory(
    "eventx_tagger",
    assigns=["token.tag"],
    default_config={
        "model": default_model("eventx.Tagger.v1"),
        "scorer": {"@scorers": "spacy.tagger_scorer.v1"},
    },
    default_score_weights={"tag_acc": 1.0},
)
class Tagger(SyntaxPipe):
    gold_layer = "TAG"

    def write(self, doc: Doc, results: list[tuple[Sentence, np.ndarray]]) -> None:
        if len(doc):
            tokens, judged, tags, _ = self._read(doc, results)
            set_tags(doc, tokens[judged], tags[judged])


@Language.factory(
    "eventx_parser",
    assigns=["token.dep", "token.head"],
    default_config={
        "model": default_model("eventx.Parser.v1"),
        "scorer": {"@scorers": "spacy.parser_scorer.v1"},
    },
    default_score_weights={"dep_uas": 1.0, "dep_las": 0.0},
)
class Parser(SyntaxPipe):
    gold_layer = "DEP"

    def write(self, doc: Doc, results: list[tuple[Sentence, np.ndarray]]) -> None:
        if not len(doc):
            return
        tokens, judged, labels, heads = self._read(doc, results)
        # Each window has a root. Those of one long sentence hang on its first.
        roots = np.flatnonzero(judged & (heads == np.arange(len(heads))))
        sentences = np.searchsorted([start for start, _ in view_of(doc).sentences], roots, "right")
        heads[roots] = roots[sentences.searchsorted(sentences)]
        set_trees(doc, tokens[judged], tokens[heads[judged]], labels[judged])
