"""Sentences, tags and heads that are judged from the view, so that line breaks change nothing.

The tagger and the parser are spaCy's own. They expect a token a character.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch
from spacy.language import Language
from spacy.pipeline import DependencyParser, Tagger
from spacy.tokens import Doc
from thinc.api import Model, NumpyOps

from ..batching import by_size
from ..errors import EventxError
from ..text import view_of
from ..text.tokenizer import CharacterTokenizer
from .streaming import in_batches


def _token_starts(doc: Doc) -> np.ndarray:
    return doc.to_array("IDX").astype(np.int64)


def _set(doc: Doc, **columns: np.ndarray) -> None:
    array: Any = np.stack([column.view(np.uint64) for column in columns.values()], axis=1)
    doc.from_array(list(columns), array)


def _sentence_tokens(doc: Doc) -> np.ndarray:
    """The first token of each sentence. What the view skips joins the sentence before it."""
    view = view_of(doc)
    starts = view.offsets[[start for start, _ in view.sentences[1:]]]
    return np.unique([0, *(_token_starts(doc).searchsorted(starts, side="right") - 1)])


@Language.component("eventx_sentencizer", assigns=["token.is_sent_start", "doc.sents"])
def sentencizer(doc: Doc) -> Doc:
    if len(doc) and not doc.has_annotation("DEP"):
        starts = np.full(len(doc), -1, dtype=np.int64)
        starts[_sentence_tokens(doc)] = 1
        _set(doc, SENT_START=starts)
    return doc


class _Sentence:
    """A sentence of the view as a Doc of its own, and the user's token for each of its tokens."""

    def __init__(self, doc: Doc, token_starts: np.ndarray, start: int, end: int) -> None:
        view = view_of(doc)
        self.doc = CharacterTokenizer(doc.vocab)(view.text[start:end])
        inside = np.full(len(self.doc), -1, dtype=np.int64)
        inside[0] = 1
        _set(self.doc, SENT_START=inside)
        offsets = view.offsets[start + _token_starts(self.doc)]
        self.tokens = token_starts.searchsorted(offsets)


def _sentences(doc: Doc) -> list[_Sentence]:
    view, starts = view_of(doc), _token_starts(doc)
    if any(len(doc[int(i)].text.strip()) > 1 for i in np.flatnonzero(doc.to_array("LENGTH") > 1)):
        raise EventxError(
            "This tagger and parser need a token a character. A pipeline with word tokens does not "
            "need them: the event components use its own tags and heads, or none."
        )
    return [_Sentence(doc, starts, start, end) for start, end in view.sentences]


# The sentences of the batch that was tagged last, which the parser then need not make again.
_tagged: WeakKeyDictionary[Doc, list[_Sentence]] = WeakKeyDictionary()


def _through_view(
    pipe: Any, copy_back: Callable[[Doc, list[_Sentence]], None], docs: list[Doc]
) -> list[Doc]:
    sentences = [_tagged.get(doc) or _sentences(doc) for doc in docs]
    # The parser steps through a batch until its longest sentence is done.
    by_length = sorted((s.doc for found in sentences for s in found), key=len)
    for similar in by_size(by_length, len, 8_000):
        pipe.set_annotations(similar, pipe.predict(similar))
    for doc, found in zip(docs, sentences, strict=True):
        if len(doc):
            copy_back(doc, found)
    _tagged.clear()
    if copy_back is _copy_tags:
        _tagged.update(zip(docs, sentences, strict=True))
    return docs


def _copy_tags(doc: Doc, sentences: list[_Sentence]) -> None:
    tags = np.full(len(doc), doc.vocab.strings.add("_SP"), dtype=np.uint64)
    for sentence in sentences:
        tags[sentence.tokens] = sentence.doc.to_array("TAG")
    _set(doc, TAG=tags)


def _copy_heads(doc: Doc, sentences: list[_Sentence]) -> None:
    # Skipped tokens hang on the token before them, and leading ones on the first that is read.
    read = np.concatenate([s.tokens for s in sentences] or [[0]])
    places = np.arange(len(doc))
    heads = read[np.maximum(read.searchsorted(places, side="right") - 1, 0)]
    deps = np.full(len(doc), doc.vocab.strings.add("dep"), dtype=np.uint64)
    deps[read[0]] = doc.vocab.strings.add("ROOT")
    for sentence in sentences:
        steps, labels = sentence.doc.to_array(["HEAD", "DEP"]).T
        heads[sentence.tokens] = sentence.tokens[np.arange(len(steps)) + steps.astype(np.int64)]
        deps[sentence.tokens] = labels
    _set(doc, HEAD=heads - places, DEP=deps)


class CharacterTagger(Tagger):
    def __call__(self, doc: Doc) -> Doc:
        return _through_view(self, _copy_tags, [doc])[0]

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 0) -> Iterator[Doc]:
        return in_batches(self, partial(_through_view, self, _copy_tags), stream, batch_size)


class CharacterParser(DependencyParser):
    def __call__(self, doc: Doc) -> Doc:
        return _through_view(self, _copy_heads, [doc])[0]

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 0) -> Iterator[Doc]:
        return in_batches(self, partial(_through_view, self, _copy_heads), docs, batch_size)


class _TorchProducts(NumpyOps):
    """Thinc's own matrix products use one thread, and no vector instructions on newer CPUs."""

    def gemm(
        self, x: Any, y: Any, out: Any = None, trans1: bool = False, trans2: bool = False
    ) -> Any:
        left, right = torch.from_numpy(x), torch.from_numpy(y)
        into = None if out is None else torch.from_numpy(out)
        return torch.mm(left.T if trans1 else left, right.T if trans2 else right, out=into).numpy()


def _with_torch_products(model: Model) -> Model:
    for node in model.walk():
        if type(node.ops) is NumpyOps:
            node.ops = _TorchProducts()
    return model


def _cnn() -> dict[str, Any]:
    return {
        "@architectures": "spacy.Tok2Vec.v2",
        "embed": {
            "@architectures": "spacy.MultiHashEmbed.v2",
            "width": 48,
            "attrs": ["ORTH"],
            "rows": [4000],
            "include_static_vectors": False,
        },
        "encode": {
            "@architectures": "spacy.MaxoutWindowEncoder.v2",
            "width": 48,
            "depth": 3,
            "window_size": 1,
            "maxout_pieces": 2,
        },
    }


@Language.factory(
    "eventx_character_tagger",
    assigns=["token.tag"],
    default_config={"model": {"@architectures": "spacy.Tagger.v2", "tok2vec": _cnn()}},
    default_score_weights={"tag_acc": 1.0},
)
def make_character_tagger(nlp: Language, name: str, model: Model) -> CharacterTagger:
    return CharacterTagger(nlp.vocab, _with_torch_products(model), name, overwrite=True)


@Language.factory(
    "eventx_character_parser",
    assigns=["token.dep", "token.head"],
    default_config={
        "min_action_freq": 200,
        "model": {
            "@architectures": "spacy.TransitionBasedParser.v2",
            "state_type": "parser",
            "extra_state_tokens": False,
            "hidden_width": 32,
            "maxout_pieces": 2,
            "use_upper": True,
            "tok2vec": _cnn(),
        },
    },
    default_score_weights={"dep_uas": 1.0, "dep_las": 0.0},
)
def make_character_parser(
    nlp: Language, name: str, model: Model, min_action_freq: int
) -> CharacterParser:
    model = _with_torch_products(model)
    return CharacterParser(nlp.vocab, model, name, min_action_freq=min_action_freq)
