"""Join the trained components as the ready pipeline."""

from pathlib import Path

import spacy
import typer

from eventx_spacy import __version__
from eventx_spacy.files import replacing
from eventx_spacy.models.bridge import module_of
from eventx_spacy.training.assemble import add_copy, event_pipes, new_pipeline

# In pipeline order, with the settings that were tuned on the dev splits.
COMPONENTS = {
    "finance_events": {},
    "news_triggers": {},
    "news_arguments": {},
    "argument_filler": {},
    "temporal_linker": {},
    "causal_tagger": {},
    "record_decoder": {},
}


def main(trained: Path, output: Path) -> None:
    syntax = spacy.load(trained / "syntax/model-last")
    nlp = new_pipeline(syntax)
    nlp.add_pipe("eventx_sentencizer", "sentencizer")
    for name in ("tagger", "parser"):
        nlp.add_pipe(name, source=syntax)
    for name, settings in COMPONENTS.items():
        source = spacy.load(trained / name / "model")
        add_copy(nlp, source, source.pipe_names[0], name, **settings)
    # Weights that fit half precision exactly are saved at half the size.
    for _, _, pipe in event_pipes(nlp):
        for layer in (node for node in pipe.model.walk() if node.shims):
            module_of(layer).half().float()
    nlp.meta |= {
        "name": "eventx",
        "version": __version__,
        "description": "Events, their links and document-level records in Chinese text.",
        "license": "See the model card",
    }
    with replacing(output) as temporary:
        nlp.to_disk(temporary)


if __name__ == "__main__":
    typer.run(main)
