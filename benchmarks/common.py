"""What the benchmarks share."""

from collections.abc import Iterable
from pathlib import Path

from spacy.language import Language

from eventx_spacy import formats, to_dict
from eventx_spacy.formats.source import Json, Source
from eventx_spacy.scoring import Scores, event_types

SYNTAX = ["sentencizer", "tagger", "parser"]


def corpus(folder: Path, name: str, split: str) -> list[Json]:
    path = folder / name / (split if name == "cec" else f"{split}.json")
    return [data for _, data in formats.read(name, Source(path))]


def run(
    nlp: Language, gold: list[Json], only: Iterable[str] | None = None, **options
) -> list[Json]:
    disable = [] if only is None else [name for name in nlp.pipe_names if name not in only]
    return [to_dict(doc) for doc in nlp.pipe((d["text"] for d in gold), disable=disable, **options)]


def score(gold: list[Json], found: Iterable[Json]) -> Scores:
    return Scores(zip(gold, found, strict=True), event_types(gold))


def report(title: str, scores: Scores, *measures: str) -> None:
    shown = ", ".join(f"{measure} {100 * scores.totals[measure].f:.1f}" for measure in measures)
    print(f"{title}: {shown}", flush=True)
