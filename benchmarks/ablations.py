"""What the CRF and the GAT add to zh_eventx: the recipe's step `final`, run again without them.

Run it in pipelines/zh_eventx, after that step.
"""

from dataclasses import astuple
from pathlib import Path

import numpy as np
import spacy
import typer
from common import Json, run
from spacy.language import Language

from eventx_spacy.corpora import read_corpus
from eventx_spacy.scoring import Scores, event_types
from eventx_spacy.training.loop import train_component

WITHOUT = {
    "components.news_triggers.model.crf": False,
    "components.news_arguments.model.gat_layers": 0,
}


def counts(triggers: Language, arguments: Language, gold: list[Json], measure: str) -> np.ndarray:
    """(passages, 3): hits, found and gold."""
    nlp, types = spacy.load("training/shared_syntax/model"), event_types(gold)
    nlp.add_pipe("news_triggers", source=triggers)
    nlp.add_pipe("news_arguments", source=arguments)
    pairs = zip(gold, run(nlp, gold), strict=True)
    return np.array([astuple(Scores([pair], types).totals[measure]) for pair in pairs])


def f1(rows: np.ndarray) -> np.ndarray:
    hits, found, gold = rows.sum(-2).T
    return 200 * hits / (found + gold)


def main(output: Path = Path("training/ablated")) -> None:
    plain = train_component(spacy.util.load_config("configs/final.cfg", WITHOUT), output)
    whole = spacy.load("training/final/model")
    gold = [d for split in ("dev", "test") for d in read_corpus(f"corpus/news/{split}/news.jsonl")]
    samples = np.random.default_rng(0).integers(len(gold), size=(1000, len(gold)))
    for layer, measure, pipes in (
        ("CRF", "trigger", (plain, whole)),
        ("GAT", "argument_any", (whole, plain)),
    ):
        full, less = counts(whole, whole, gold, measure), counts(*pipes, gold, measure)
        low, high = np.percentile(f1(full[samples]) - f1(less[samples]), [2.5, 97.5])
        print(f"{measure} {f1(full):.1f} with the {layer}, and {f1(less):.1f} without: ", end="")
        print(f"it adds {low:+.1f} to {high:+.1f}, by a paired bootstrap")


if __name__ == "__main__":
    typer.run(main)
