"""Have teachers label some texts, as training data with soft labels."""

from pathlib import Path

import spacy
import srsly
import typer

from eventx_spacy.files import write_json_lines
from eventx_spacy.training.teaching import soft_labels

LEAST_SCORE = 0.1


def main(output: Path, texts: Path, teachers: list[str]) -> None:
    """Each teacher is PIPELINE=WEIGHT, a pipeline whose table tagger is called `events`."""
    low = {f"components.events.{name}": LEAST_SCORE for name in ("threshold", "argument_threshold")}
    named = (teacher.rpartition("=") for teacher in teachers)
    weighted = {spacy.load(name, config=low): float(weight) for name, _, weight in named}
    lines = srsly.read_jsonl(texts)
    write_json_lines(output, soft_labels(weighted, (line["text"] for line in lines)))


if __name__ == "__main__":
    typer.run(main)
