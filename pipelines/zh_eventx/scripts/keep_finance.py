"""Take finance_events, which has its own encoder, from a built pipeline, to spare its training."""

from pathlib import Path

import spacy
import typer

from eventx_spacy.files import replacing
from eventx_spacy.training.assemble import new_pipeline


def main(pipeline: str, output: Path) -> None:
    nlp = new_pipeline(source := spacy.load(pipeline))
    nlp.add_pipe("finance_events", source=source)
    with replacing(output) as temporary:
        nlp.to_disk(temporary)


if __name__ == "__main__":
    typer.run(main)
