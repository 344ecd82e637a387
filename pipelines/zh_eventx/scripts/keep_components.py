"""Take the components with their own encoders from a built pipeline, to spare their training."""

from pathlib import Path

import spacy
import typer

from eventx_spacy.files import replacing
from eventx_spacy.training.assemble import new_pipeline

KEPT = {"syntax": ["tagger", "parser"], "finance_events": ["finance_events"]}


def main(pipeline: str, training: Path) -> None:
    source = spacy.load(pipeline)
    for folder, names in KEPT.items():
        nlp = new_pipeline(source)
        for name in names:
            nlp.add_pipe(name, source=source)
        with replacing(training / folder / "model") as temporary:
            nlp.to_disk(temporary)


if __name__ == "__main__":
    typer.run(main)
