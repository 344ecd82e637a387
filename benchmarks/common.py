"""What the benchmarks share."""

import copy
import multiprocessing
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from spacy.language import Language

from eventx_spacy import corpora, from_dict, to_dict
from eventx_spacy.corpora.source import Json, Source
from eventx_spacy.scoring import Scores, event_types
from eventx_spacy.training.corpus import give
from eventx_spacy.training.edits import apply_edits

SYNTAX = ["sentencizer", "tagger", "parser"]


def corpus(folder: Path, name: str, split: str) -> list[Json]:
    if name == "news":
        return corpora.read_corpus(folder / "news" / f"{split}.jsonl")
    path = folder / name / (split if name == "cec" else f"{split}.json")
    return [data for _, data in corpora.read(name, Source(path))]


def run(
    nlp: Language, gold: list[Json], only: Iterable[str] | None = None, **options
) -> list[Json]:
    disable = [] if only is None else [name for name in nlp.pipe_names if name not in only]
    return [to_dict(doc) for doc in nlp.pipe((d["text"] for d in gold), disable=disable, **options)]


def score(gold: list[Json], found: Iterable[Json]) -> Scores:
    return Scores(zip(gold, found, strict=True), event_types(gold))


def rewritten(gold: list[Json], change: Callable[[str], str]) -> list[Json]:
    """`change` must keep the length, so that offsets hold."""
    return [apply_edits(copy.deepcopy(d) | {"text": change(d["text"])}, []) for d in gold]


def on_gold_events(nlp: Language, gold: list[Json]) -> list[Json]:
    """The pipeline's fills and links, given the gold events without theirs."""
    starts = (give(from_dict(nlp, d), nlp.make_doc(d["text"]), "arguments") for d in gold)
    return list(map(to_dict, nlp.pipe(starts, disable=["news_triggers", "news_arguments"])))


def memory(field: str, process: int | str = "self") -> float:
    """Megabytes that a Linux process holds now (VmRSS), or held at most (VmHWM)."""
    status = Path(f"/proc/{process}/status").read_text()
    # A process that has just ended has no such line.
    return sum(map(int, re.findall(rf"{field}:\s+(\d+)", status))) / 1024


def in_new_process(function: Callable, *arguments: object) -> Any:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


def report(title: str, scores: Scores, *measures: str) -> None:
    shown = ", ".join(f"{measure} {100 * scores.totals[measure].f:.1f}" for measure in measures)
    print(f"{title}: {shown}", flush=True)
