"""Calibrate each component's scores, and choose its threshold, on the dev splits."""

from pathlib import Path
from statistics import median_low

import numpy as np
import spacy
import srsly
import typer
from scipy.optimize import minimize
from scipy.special import log_expit, logit
from spacy.tokens import Doc

from eventx_spacy import define, from_dict, to_dict
from eventx_spacy.corpora import read_corpus
from eventx_spacy.files import replacing
from eventx_spacy.pipeline import TableTagger
from eventx_spacy.pipeline.base import EventPipe
from eventx_spacy.pipeline.calibration import Calibration
from eventx_spacy.scoring import Scores, event_types
from eventx_spacy.training.corpus import give
from eventx_spacy.training.judging import Judged, judged

# For each corpus and component: the measure to choose by, and the settings to choose.
PLAN = {
    "news/open/dev.jsonl": {
        "defined_triggers": ("trigger", ["calibration", "threshold"]),
        "defined_arguments": ("argument_any", ["argument_threshold"]),
    },
    "news/dev": {
        "news_triggers": ("trigger", ["calibration", "threshold"]),
        "news_arguments": ("argument_any", ["argument_threshold"]),
        "event_coreference": ("same_pair", ["calibration", "threshold"]),
        "argument_filler": ("filled", ["calibration"]),
        "temporal_linker": ("temporal", ["calibration", "threshold"]),
        "causal_tagger": ("causal_pair", ["calibration", "threshold"]),
    },
    # Only CEC marks many fills. Its types are not ours, so its gold events are given.
    "cec/dev": {"argument_filler": ("filled", ["threshold"])},
    "chfinann/dev": {
        "record_decoder": ("record", ["calibration", "threshold", "argument_threshold"])
    },
}
OPEN_TYPES = Path(__file__).resolve().parent.parent / "labels/open_types.jsonl"
THRESHOLDS = np.arange(0.3, 0.61, 0.05).round(2).tolist()
# Of the thresholds this near the best F1, the middle one is taken.
TOLERANCE = 0.006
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


def tuned(
    pipe: EventPipe, measure: str, names: list[str], gold: list[Doc], docs: list[Doc]
) -> dict:
    """The component's settings. It leaves its results, under those, on the Docs."""
    wanted, settings, predicted = list(map(to_dict, gold)), {}, pipe.predict(docs)

    def run(setting: str, threshold: float) -> float:
        setattr(pipe, setting, threshold)
        # Only the table tagger's network knows its threshold.
        pipe.set_annotations(
            docs, pipe.predict(docs) if isinstance(pipe, TableTagger) else predicted
        )
        pairs = zip(wanted, map(to_dict, docs), strict=True)
        return Scores(pairs, event_types(wanted)).totals[measure].f

    for name in names:
        if name == "calibration":
            kept = pipe.threshold
            run("threshold", EAGER)
            results = [r for pair in zip(gold, docs, strict=True) for r in judged(*pair, pipe.name)]
            settings["calibration"] = fitted(results)
            pipe.calibration = Calibration.of(settings["calibration"])
            run("threshold", kept)
            continue
        scores = {threshold: run(name, threshold) for threshold in THRESHOLDS}
        settings[name] = median_low(
            t for t, f in scores.items() if f >= max(scores.values()) - TOLERANCE
        )
        print(pipe.name, settings, f"{measure} {100 * run(name, settings[name]):.1f}", flush=True)
    return settings


def main(pipeline: Path, corpus: Path, output: Path) -> None:
    nlp, settings = spacy.load(pipeline), {}
    for name, plan in PLAN.items():
        documents = read_corpus(corpus / name)
        gold = [from_dict(nlp, data) for data in documents]
        later = [component for part in PLAN.values() for component in part]
        docs = list(nlp.pipe((data["text"] for data in documents), disable=later))
        if name.startswith("news/open"):
            types = {data["covers"]["events"][0] for data in documents}
            define(nlp, [entry for entry in srsly.read_jsonl(OPEN_TYPES) if entry["type"] in types])
        if name.startswith("cec"):
            docs = [give(wanted, doc, "arguments") for wanted, doc in zip(gold, docs, strict=True)]
        for own in plan:
            settings[own] = settings.get(own, {}) | tuned(nlp.get_pipe(own), *plan[own], gold, docs)
    with replacing(output) as temporary:
        spacy.load(pipeline, config={"components": settings}).to_disk(temporary)


if __name__ == "__main__":
    typer.run(main)
