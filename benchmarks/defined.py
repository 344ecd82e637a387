"""Types that the model was never trained on: by name, by entry, and with examples; and their cost.

`new_types` has six such types. `--split dev` takes the 24 of our own labels instead, in sixes, with
half of each one's passages as examples.
"""

import time
from pathlib import Path

import spacy
import srsly
import typer
from common import corpus, report, run, score
from spacy.language import Language

from eventx_spacy import define
from eventx_spacy.annotations.validate import Json
from eventx_spacy.corpora import read_corpus
from eventx_spacy.scoring import Scores

RECIPE = Path(__file__).parent.parent / "pipelines/zh_eventx"
OPEN_TYPES = list(srsly.read_jsonl(RECIPE / "labels/open_types.jsonl"))


def first_ten(documents: list[Json], kind: str) -> list[Json]:
    """Ten texts with an event of the type."""
    return [data for data in documents if any(e["type"] == kind for e in data["events"])][:10]


def tasks(corpora: Path, split: str) -> list[tuple[list[Json], list[Json], list[Json]]]:
    """Each is some types, their examples, and the gold."""
    if split == "test":
        folder = corpora / "new_types"
        types = list(srsly.read_jsonl(folder / "types.jsonl"))
        return [(types, read_corpus(folder / "examples.jsonl"), read_corpus(folder / "test.jsonl"))]
    documents, found = read_corpus(RECIPE / "corpus/news/open/dev.jsonl"), []
    names = sorted({data["covers"]["events"][0] for data in documents})
    for part in (names[i::4] for i in range(4)):
        own = [data for data in documents if data["covers"]["events"][0] in part]
        found.append(([t for t in OPEN_TYPES if t["type"] in part], own[::2], own[1::2]))
    return found


def seconds(work, *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def cost(model: str, corpora: Path, types: list[Json], examples: list[Json]) -> None:
    load = min(seconds(spacy.load, model) for _ in range(3))
    for title, given in {"entries": None, "examples": examples}.items():
        taken = min(seconds(define, spacy.load(model), types, given) for _ in range(2))
        print(f"define with {title}: {taken / load:.1f}× the time to load")
    news = corpus(corpora, "news", "dev")
    pipelines: list[Language] = [
        spacy.load(model),
        define(spacy.load(model), OPEN_TYPES[3::7][:20]),
    ]
    rounds = [[seconds(run, nlp, news) for nlp in pipelines] for _ in range(3)]
    plain, slowed = map(min, zip(*rounds, strict=True))
    print(f"Twenty types: {slowed / plain:.2f}× the time of extraction")
    for title, nlp in {
        "Alone": pipelines[0],
        "Beside the six": define(spacy.load(model), types),
    }.items():
        report(f"{title}, the ready types", score(news, run(nlp, news)), "trigger")


def main(corpora: Path, split: str = "test", model: str = "zh_eventx", timed: bool = True) -> None:
    pairs: dict[str, list[tuple[Json, Json]]] = {}
    for types, examples, gold in tasks(corpora, split):
        positive = [data for entry in types for data in first_ten(examples, entry["type"])]
        for title, given in {
            "Names": ([entry["type"] for entry in types], None),
            "Entries": (types, None),
            "Ten examples a type": (types, positive),
            "All examples, some with no event": (types, examples),
        }.items():
            found = run(define(spacy.load(model), *given), gold)
            pairs.setdefault(title, []).extend(zip(gold, found, strict=True))
    for title, own in pairs.items():
        totals = Scores(own, {e["type"] for gold, _ in own for e in gold["events"]}).totals
        shown = (
            f"{name} {100 * totals[name].f:.1f} (precision {100 * totals[name].p:.0f})"
            for name in ("trigger", "argument_any")
        )
        print(f"{title}: {', '.join(shown)}", flush=True)
    if timed:
        cost(model, corpora, types, positive)


if __name__ == "__main__":
    typer.run(main)
