"""How often events with a given score are right, in trigger and type, on the dev splits.

It also prints the `calibration` that fits best on top of the one in use: [1, 0] is no change.
"""

from pathlib import Path

import numpy as np
import spacy
import typer
from common import corpus, run
from scipy.optimize import minimize
from scipy.special import logit

from eventx_spacy.annotations.validate import Json

BANDS = (0.45, 0.6, 0.75, 0.9)
HALF_WIDTH = 0.075


def identity(event: Json) -> tuple[str, int, int]:
    return event["type"], event["trigger"]["start"], event["trigger"]["end"]


def best_fit(scores: np.ndarray, right: np.ndarray) -> np.ndarray:
    logits, signs = logit(scores.clip(1e-3, 1 - 1e-3)), np.where(right, -1, 1)
    return minimize(lambda p: np.logaddexp(0, signs * (p[0] * logits + p[1])).sum(), [1, 0]).x


def main(corpora: Path, model: str = "zh_eventx") -> None:
    nlp = spacy.load(model)
    for name, component in (("fewfc", "finance_events"), ("cec", "news_triggers")):
        gold = corpus(corpora, name, "dev")
        judged = [
            (event["score"], identity(event) in map(identity, data["events"]))
            for data, found in zip(gold, run(nlp, gold), strict=True)
            for event in found["events"]
            if event["by"] == component
        ]
        scores, right = map(np.array, zip(*judged, strict=True))
        print(f"{component}: best fit {best_fit(scores, right).round(2).tolist()}")
        for band in BANDS:
            if (near := abs(scores - band) <= HALF_WIDTH).any():
                print(f"  near {band}: {right[near].mean():.0%} of {near.sum()} are right")


if __name__ == "__main__":
    typer.run(main)
