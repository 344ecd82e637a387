"""Write the model card's table of types: each one's gold events and trigger F1, best first."""

from itertools import zip_longest
from pathlib import Path

import spacy
import typer

from eventx_spacy import to_dict
from eventx_spacy.corpora import read_corpus
from eventx_spacy.scoring import Scores, event_types

COLUMNS = 4


def main(model: Path, output: Path, gold: list[Path]) -> None:
    documents = [data for path in gold for data in read_corpus(path)]
    nlp = spacy.load(model, enable=["news_triggers"])
    found = map(to_dict, nlp.pipe(data["text"] for data in documents))
    counts = Scores(zip(documents, found, strict=True), event_types(documents)).by_label["trigger"]
    ranked = sorted(counts.items(), key=lambda pair: (-pair[1].f, pair[0]))
    cells = [f"{kind} | {count.gold} | {100 * count.f:.0f}" for kind, count in ranked]
    height = -(-len(cells) // COLUMNS)
    columns = (cells[first : first + height] for first in range(0, len(cells), height))
    rows = [["Type | Events | F1"] * COLUMNS, ["---"] * 3 * COLUMNS]
    rows += zip_longest(*columns, fillvalue=" | | ")
    output.write_text("".join(f"| {' | '.join(row)} |\n" for row in rows), "utf-8")


if __name__ == "__main__":
    typer.run(main)
