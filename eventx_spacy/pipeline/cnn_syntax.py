"""spaCy's own tagger and parser, run on the view. They need no shared encoder."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from spacy.language import Language
from spacy.pipeline import DependencyParser, Tagger
from spacy.tokens import Doc
from thinc.api import Model, NumpyOps

from ..batching import by_size
from ..text import view_of
from ..text.tokenizer import CharacterTokenizer
from .streaming import in_batches
from .syntax import require_characters, set_columns, set_tags, set_trees, token_starts


def _sentences(doc: Doc) -> list[tuple[Doc, np.ndarray]]:
    """Each sentence of the view as a Doc, and the user's token for each of its tokens."""
    require_characters(doc)
    view, starts, found = view_of(doc), token_starts(doc), []
    for start, end in view.sentences:
        own = CharacterTokenizer(doc.vocab)(view.text[start:end])
        set_columns(own, SENT_START=np.where(np.arange(len(own)), -1, 1))
        found.append((own, starts.searchsorted(view.offsets[start + token_starts(own)])))
    return found


def _through_view(pipe: Any, docs: list[Doc]) -> list[Doc]:
    sentences = list(map(_sentences, docs))
    # The parser steps through a batch until its longest sentence is done.
    by_length = sorted((own for found in sentences for own, _ in found), key=len)
    for similar in by_size(by_length, len, 8_000):
        pipe.set_annotations(similar, pipe.predict(similar))
    for doc, found in zip(docs, sentences, strict=True):
        parts = [np.zeros((4, 0), dtype=np.int64)]
        for own, tokens in found:
            tags, steps, deps = own.to_array(["TAG", "HEAD", "DEP"]).view(np.int64).T
            parts.append(np.stack([tokens, tags, tokens[np.arange(len(own)) + steps], deps]))
        tokens, tags, heads, deps = np.concatenate(parts, axis=1)
        if len(doc) and isinstance(pipe, Tagger):
            set_tags(doc, tokens, tags.view(np.uint64))
        elif len(doc):
            set_trees(doc, tokens, heads, deps.view(np.uint64))
    return docs


class CharacterTagger(Tagger):
    def __call__(self, doc: Doc) -> Doc:
        return _through_view(self, [doc])[0]

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 0) -> Iterator[Doc]:
        return in_batches(self, partial(_through_view, self), stream, batch_size)


class CharacterParser(DependencyParser):
    def __call__(self, doc: Doc) -> Doc:
        return _through_view(self, [doc])[0]

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 0) -> Iterator[Doc]:
        return in_batches(self, partial(_through_view, self), docs, batch_size)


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
