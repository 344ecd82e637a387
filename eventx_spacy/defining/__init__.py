"""Add types to a pipeline by naming them, with no training."""

from typing import Any

from spacy.language import Language
from spacy.training import Example

from ..annotations import from_dict
from ..errors import EventxError
from ..loading import READY, load_pipeline
from ..text import text_of
from .entries import Definitions, Given, read_definitions

__all__ = ["Definitions", "define", "read_definitions"]

COMPONENTS = ("defined_triggers", "defined_arguments")


def define(nlp: Language, types: Given | Definitions, examples: Given | None = None) -> Language:
    """Have `nlp` also find these types. One that it has been given before is replaced.

    `types` is a YAML or JSON Lines file, or a list of its entries: names, or dicts with `type` and
    any of `cues`, `meaning`, `roles` and `examples`. `examples` holds further labelled texts.
    """
    given = types if isinstance(types, Definitions) else read_definitions(types, examples)
    pipes = _components(nlp)
    gold = [from_dict(nlp, data) for data in given.documents]
    docs = [nlp.make_doc(text_of(doc)) for doc in gold]
    for name, pipe in nlp.pipeline:
        if {"token.tag", "token.dep"}.intersection(nlp.get_pipe_meta(name).assigns):
            docs = list(pipe.pipe(docs))  # type: ignore[attr-defined]
    labelled = [Example(doc, reference) for doc, reference in zip(docs, gold, strict=True)]
    for pipe in pipes:
        pipe.set_types(pipe.schema.about | given.types, labelled)
        # Training takes a defined type over, until it is defined again.
        pipe.skip_types -= given.types.keys()
        nlp.get_pipe_config(pipe.name)["skip_types"] = sorted(pipe.skip_types)
        nlp.enable_pipe(pipe.name)
    return nlp


def _components(nlp: Language) -> list[Any]:
    """They come before all other finders, and so win a trigger that both would take."""
    if missing := [name for name in COMPONENTS if name not in nlp.component_names]:
        if nlp.lang != "zh":
            raise EventxError(f"Types can be defined only for Chinese, not for {nlp.lang!r}.")
        ready = load_pipeline(READY)
        for name in missing:
            later = (
                other
                for other in nlp.component_names
                if nlp.get_pipe_meta(other).factory.startswith("eventx_")
                and not {"token.tag", "token.dep", "doc.sents"}
                & {*nlp.get_pipe_meta(other).assigns}
                and other != COMPONENTS[0]
            )
            nlp.add_pipe(name, source=ready, before=next(later, None))
    return [nlp.get_pipe(name) for name in COMPONENTS]
