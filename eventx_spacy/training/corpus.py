"""`eventx.Corpus.v1`: examples from JSON Lines or `.spacy` files. It never splits a document."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Literal

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import load_model, registry

from ..annotations import CAUSES, EVENTS, RELATIONS, from_dict, is_set, store
from ..annotations.links import TEMPORAL
from ..corpora import native
from ..corpora.source import Source, expecting
from ..documents.docbin import read_docs
from ..errors import EventxError
from ..text import text_of

Given = Literal["nothing", "triggers", "arguments", "predicted_links", "temporal_links"]


def give(gold: Doc, doc: Doc, given: Given) -> Doc:
    """Set on `doc` the part of the gold that a component is to start from. Never its fills."""
    if given == "nothing":
        return doc
    events = store.read_events(gold)
    store.write_events(
        doc, [replace(e, arguments=[] if given == "triggers" else e.stated) for e in events]
    )
    if given in ("predicted_links", "temporal_links") and is_set(gold, RELATIONS):
        links = (link for link in store.read_relations(gold) if link.type != CAUSES)
        kept = [r for r in links if r.by or (given == "temporal_links" and r.family == TEMPORAL)]
        store.write_relations(doc, kept)
    return doc


@cache
def _syntax_pipes(pipeline: str) -> Language:
    nlp = load_model(pipeline)
    for name in nlp.component_names:
        if not {"token.tag", "token.dep", "token.is_sent_start", "doc.tensor"}.intersection(
            nlp.get_pipe_meta(name).assigns
        ):
            nlp.remove_pipe(name)
    return nlp


def add_syntax(docs: list[Doc], pipeline: str) -> list[Doc]:
    """The same texts, as that pipeline tokenizes, tags and parses them."""
    texts = list(dict.fromkeys(map(text_of, docs)))
    parsed = dict(zip(texts, _syntax_pipes(pipeline).pipe(texts), strict=True))
    return [parsed[text_of(doc)] for doc in docs]


class Corpus:
    """Reads its files once: spaCy asks for the examples again at every evaluation."""

    def __init__(self, path: str | list[str] | None, given: Given, syntax: str | None) -> None:
        self.path, self.given, self.syntax = path, given, syntax
        self._pairs: list[tuple[Doc, Doc]] | None = None

    def _gold(self, nlp: Language) -> Iterator[Doc]:
        if self.path is None:
            raise EventxError("A corpus has no path. Set --paths.train and --paths.dev.")
        sources = [
            Source(Path(p)) for p in ([self.path] if isinstance(self.path, str) else self.path)
        ]
        for source, path in ((s, path) for s in sources for path in s.files(*native.SUFFIXES)):
            if path.suffix == ".spacy":
                yield from read_docs(path, nlp.vocab)
                continue
            for place, data in native.read_file(source, path):
                with expecting("eventx", place):
                    yield from_dict(nlp, data)

    def __call__(self, nlp: Language) -> Iterator[Example]:
        if self._pairs is None:
            gold = list(self._gold(nlp))
            if self.given != "nothing":
                gold = [doc for doc in gold if is_set(doc, EVENTS)]
            docs = [nlp.make_doc(text_of(doc)) for doc in gold]
            if self.syntax:
                docs = add_syntax(docs, self.syntax)
            self._pairs = list(zip(docs, gold, strict=True))
        for doc, reference in self._pairs:
            yield Example(give(reference, doc.copy(), self.given), reference)


@registry.readers("eventx.Corpus.v1")
def make_corpus(
    path: str | list[str] | None, given: Given = "nothing", syntax: str | None = None
) -> Callable[[Language], Iterable[Example]]:
    """`path` is a file, a folder, or a list of them, whose documents are all mixed.

    `given` is the gold that the pipeline starts from; `syntax` a pipeline for tags and heads.
    """
    return Corpus(path, given, syntax)
