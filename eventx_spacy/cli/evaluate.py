"""`eventx evaluate`."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from spacy.language import Language
from tqdm import tqdm

from .. import corpora
from ..annotations import from_dict, to_dict
from ..annotations.validate import Json
from ..corpora.source import Located, Source
from ..documents.reading import text_problem
from ..errors import EventxError
from ..files import replacing
from ..loading import READY, load_pipeline, use_gpu
from ..pipeline.finding import FinderPipe
from ..scoring import Count, Scores, event_types
from ..training.corpus import give
from .common import Enable, Encoding, Exclude, GpuId, Model, print_table


class Given(StrEnum):
    nothing = "nothing"
    triggers = "triggers"
    arguments = "arguments"


def evaluate(
    gold: Annotated[Path, typer.Argument(help=".jsonl or .spacy, or a folder of them.")],
    model: Model = READY,
    predictions: Annotated[
        Path | None, typer.Option(help="Score this output of `extract`, and run no model.")
    ] = None,
    given: Annotated[
        Given,
        typer.Option(help="Start from the gold triggers, or those and their stated arguments."),
    ] = Given.nothing,
    gold_types_only: Annotated[
        bool,
        typer.Option(help="Also leave out the links and records of types that the gold lacks."),
    ] = False,
    by_label: Annotated[bool, typer.Option(help="Also score each type and role.")] = True,
    output: Annotated[Path | None, typer.Option(help="Also write the scores as JSON.")] = None,
    encoding: Encoding = None,
    exclude: Exclude = None,
    enable: Enable = None,
    gpu_id: GpuId = -1,
) -> None:
    """Score a pipeline against gold data."""
    outputs = [output] if output else []
    located = list(corpora.read("eventx", Source(gold, encoding, outputs=outputs)))
    documents = [data for _, data in located]
    if predictions:
        found = _saved(located, Source(predictions, encoding, outputs=outputs))
    else:
        use_gpu(gpu_id)
        found = predict(load_pipeline(model, exclude, enable), located, given)
    if gold_types_only:
        types = {
            item["type"]
            for d in documents
            for k in ("events", "records")
            for item in d.get(k) or ()
        }
        found = (_restricted(data, types) for data in found)
    scores = Scores(zip(documents, found, strict=True), event_types(documents))
    totals = {name: count for name, count in sorted(scores.totals.items()) if count.gold}
    if not totals:
        raise EventxError(f"{gold}: holds no event, link or record to score against")
    labels = {name: dict(sorted(scores.by_label[name].items())) for name in totals}
    for name in labels if by_label else ():
        _print(f"{name}, by label", labels[name])
    print_table(
        "Predicted types that the gold lacks (not scored)",
        ["type", "events"],
        scores.foreign.most_common(),
    )
    _print("All labels", totals)
    if output:
        report = {
            name: _json(count) | {"labels": {k: _json(c) for k, c in labels[name].items()}}
            for name, count in totals.items()
        }
        with replacing(output) as temporary:
            text = json.dumps(report | {"foreign": scores.foreign}, ensure_ascii=False, indent=2)
            temporary.write_text(text + "\n", encoding="utf-8")


def predict(nlp: Language, gold: list[Located], given: Given = Given.nothing) -> Iterator[Json]:
    for place, data in gold:
        if problem := text_problem(data["text"], nlp.max_length):
            raise EventxError(f"{place}: {problem}")
    replaced = [
        name
        for name, pipe in nlp.pipeline
        if isinstance(pipe, FinderPipe)
        and (given == Given.arguments or (given == Given.triggers and not pipe.needs_events))
    ]
    docs = (give(from_dict(nlp, data), nlp.make_doc(data["text"]), given.value) for _, data in gold)
    return map(to_dict, tqdm(nlp.pipe(docs, disable=replaced), total=len(gold), disable=None))


def _saved(gold: list[Located], source: Source) -> Iterator[Json]:
    saved = {
        (str(data.get("id")), data["text"]): data for _, data in corpora.read("eventx", source)
    }
    for place, data in gold:
        if (key := (str(data.get("id")), data["text"])) not in saved:
            raise EventxError(f"{place}: {source.path} has no document with this id and text")
        yield saved[key]


def _restricted(data: Json, types: set[str]) -> Json:
    known = {i for i, event in enumerate(data.get("events") or ()) if event["type"] in types}
    return data | {
        "relations": [
            r for r in data.get("relations") or () if {r["source"], r["target"]} <= known
        ],
        "records": [record for record in data.get("records") or () if record["type"] in types],
    }


def _json(count: Count) -> dict[str, Any]:
    return {measure: round(100 * getattr(count, measure), 2) for measure in "prf"} | asdict(count)


def _print(title: str, counts: dict[str, Count]) -> None:
    rows = (
        [name, *(f"{100 * value:.1f}" for value in (count.p, count.r, count.f)), count.gold]
        for name, count in counts.items()
    )
    print_table(title, ["", "P", "R", "F1", "gold"], rows)
