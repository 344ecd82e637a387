"""Calibrate each component's scores, and choose its threshold, on the dev splits."""

from pathlib import Path

import numpy as np
import spacy
import typer
from scipy.optimize import minimize
from scipy.special import log_expit, logit
from spacy.language import Language
from spacy.tokens import Doc

from eventx_spacy import from_dict, to_dict
from eventx_spacy.corpora import read_corpus
from eventx_spacy.files import replacing
from eventx_spacy.pipeline.calibration import Calibration
from eventx_spacy.scoring import Scores, event_types
from eventx_spacy.training.judging import Judged, judged

# For each component: the threshold to choose, the measure that it is chosen by, and its least.
PLAN = {
    "news_triggers": ("threshold", "trigger", 0.2),
    "news_arguments": ("argument_threshold", "argument_any", 0.2),
    "event_coreference": ("threshold", "same_pair", 0.2),
    "argument_filler": ("threshold", "argument_any", 0.2),
    "temporal_linker": ("threshold", "temporal", 0.2),
    "causal_tagger": ("threshold", "causal_pair", 0.2),
}
# Of thresholds this near the best F1, the highest is taken: a false result costs users more.
TOLERANCE = 0.003
EAGER = 0.1


def fitted(results: list[Judged]) -> list[float]:
    """Logistic regression, held a little towards changing nothing."""
    doubts = [sum(np.log(event.score) for event in result.rests_on) for result in results]
    odds = logit(np.clip([result.score for result in results], 1e-3, 1 - 1e-3))
    features = np.stack([odds, np.ones_like(odds), doubts], axis=1)
    signs, plain = np.array([2 * result.right - 1 for result in results]), np.array([1.0, 0, 0])

    def loss(weights: np.ndarray) -> float:
        return -log_expit(signs * (features @ weights)).sum() + np.square(weights - plain).sum()

    return minimize(loss, plain, bounds=[(0.1, 5), (-5, 5), (0, 5)]).x.round(2).tolist()


def tuned(nlp: Language, name: str, gold: list[Doc], docs: list[Doc]) -> dict:
    """The component's settings. It leaves its results, under those, on the Docs."""
    (setting, measure, least), pipe = PLAN[name], nlp.get_pipe(name)
    wanted, settings = list(map(to_dict, gold)), {}

    def run(threshold: float) -> float:
        setattr(pipe, setting, threshold)
        pipe.set_annotations(docs, pipe.predict(docs))
        return (
            Scores(zip(wanted, map(to_dict, docs), strict=True), event_types(wanted))
            .totals[measure]
            .f
        )

    if setting == "threshold":
        run(EAGER)
        results = [r for pair in zip(gold, docs, strict=True) for r in judged(*pair, name)]
        settings["calibration"] = fitted(results)
        pipe.calibration = Calibration.of(settings["calibration"])
    scores = {
        threshold: run(threshold) for threshold in np.arange(least, 0.71, 0.05).round(2).tolist()
    }
    settings[setting] = max(t for t, f in scores.items() if f >= max(scores.values()) - TOLERANCE)
    print(name, settings, f"{measure} {100 * run(settings[setting]):.1f}", flush=True)
    return settings


def main(pipeline: Path, dev: Path, output: Path) -> None:
    nlp, documents = spacy.load(pipeline), read_corpus(dev)
    gold = [from_dict(nlp, data) for data in documents]
    docs = list(nlp.pipe((data["text"] for data in documents), disable=list(PLAN)))
    config = {"components": {name: tuned(nlp, name, gold, docs) for name in PLAN}}
    with replacing(output) as temporary:
        spacy.load(pipeline, config=config).to_disk(temporary)


if __name__ == "__main__":
    typer.run(main)
