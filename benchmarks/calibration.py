"""How often events, fills, links and records with a given score are right, on the dev splits."""

from pathlib import Path

import numpy as np
import spacy
import typer
from common import corpus
from spacy.language import Language

from eventx_spacy import from_dict
from eventx_spacy.annotations.validate import Json
from eventx_spacy.training.judging import judged

EDGES = (0, 0.5, 0.65, 0.8, 1.01)
ON_NEWS = [
    "news_triggers",
    "argument_filler",
    "event_coreference",
    "temporal_linker",
    "causal_tagger",
]


def check(nlp: Language, gold: list[Json], components: list[str]) -> None:
    references = (from_dict(nlp, data) for data in gold)
    pairs = list(zip(references, nlp.pipe(data["text"] for data in gold), strict=True))
    for name in components:
        results = np.array([r[:2] for pair in pairs for r in judged(*pair, name)]).reshape(-1, 2)
        bands = np.digitize(results[:, 0], EDGES)
        parts = (results[bands == band] for band in range(1, len(EDGES)))
        cells = (
            f"{part[:, 0].mean():.2f}: {part[:, 1].mean():.0%} of {len(part)}" if len(part) else ""
            for part in parts
        )
        print(f"| `{name}` | {' | '.join(cells)} |")


def main(corpora: Path, model: str = "zh_eventx") -> None:
    nlp = spacy.load(model)
    check(nlp, corpus(corpora, "news", "dev"), ON_NEWS)
    check(nlp, corpus(corpora, "chfinann", "dev"), ["record_decoder"])
    nlp.enable_pipe("finance_events")
    check(nlp, corpus(corpora, "fewfc", "dev"), ["finance_events"])


if __name__ == "__main__":
    typer.run(main)
